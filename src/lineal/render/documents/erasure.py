"""An erasure plan as a document."""

from collections.abc import Iterator, Sequence

from lineal.governance.erasure.records import ErasurePlace, ErasurePlan
from lineal.model.phrases import counted, in_utc, some_of
from lineal.render.documents.gaps import gaps_section
from lineal.render.documents.parts import Cell, Document, Section, facts, listing

_HOLDS = {
    "clear": Cell("clear values", "bad"),
    "unknown": Cell("unknown", "warn"),
    "hashed": Cell("hashed values", "warn"),
    "aggregates": Cell("only aggregates", "dim"),
}
_RELATIONS = {
    "subject": "the subject's table",
    "upstream": "upstream copy",
    "reference": "by reference",
    "derived": "derived",
}
_ACTIONS = {"delete": "delete rows"}
_ORDER = (
    "A source comes before what it would refill, and a row before the row that it refers to. "
    "Read a place's notes, below, before acting on it. Hashed values are still personal data. "
    "Lineal deletes nothing."
)
_COLUMNS_SHOWN = 12


def document(plan: ErasurePlan) -> Document:
    stored = [place for place in plan.places if place.step is not None]
    views = [place for place in plan.places if place.step is None]
    sections = [
        _steps(plan, stored),
        *_first(stored),
        *_past(plan.places),
        _views(plan, views),
        *_details(plan, stored, views),
        gaps_section(plan.gaps),
    ]
    about = facts(
        ("Key", plan.key),
        ("Subject", "given, and shown only in the SQL" if plan.has_subject else None),
        ("Revision", plan.revision),
        ("Made", in_utc(plan.made)),
    )
    return Document("Erasure plan", plan.key, _summary(plan, stored, len(views)), about, sections)


def _summary(plan: ErasurePlan, stored: Sequence[ErasurePlace], views: int) -> Cell:
    personal = [place for place in stored if place.holds != "aggregates"]
    text = (
        f"The subject's data may be stored in {counted(len(personal), 'place')}, and is part of "
        f"aggregates in {len(stored) - len(personal):,} more. "
        f"It is visible through {counted(views, 'view')}."
    )
    if plan.counted:
        counts = [p.rows.count for p in personal if p.rows and p.rows.count is not None]
        text += (
            f" Counting found {counted(sum(counts), 'row')} in {sum(map(bool, counts)):,} of those "
            f"places; {len(personal) - len(counts):,} could not be counted."
        )
    if gaps := sum(gap.on_path for gap in plan.gaps):
        text += f" {counted(gaps, 'gap')} on the path could hide more."
    return Cell(text, "warn" if gaps else "plain")


def _name(place: ErasurePlace) -> Cell:
    return Cell(place.name, id=None if place.fed_until else place.id)


def _owners(place: ErasurePlace) -> Cell:
    return Cell(", ".join(place.owners)) if place.owners else Cell("no owner", "warn")


def _rows(plan: ErasurePlan, place: ErasurePlace) -> Cell:
    if (rows := place.rows) is None:
        return Cell("" if place.holds == "aggregates" else "no SQL", "dim")
    if rows.count is not None:
        return Cell(f"{rows.count:,}") if rows.complete else Cell(f"{rows.count:,} or more", "warn")
    if plan.counted:
        return Cell("not counted", "warn")
    return Cell("SQL") if rows.complete else Cell("SQL for some", "warn")


def _steps(plan: ErasurePlan, stored: Sequence[ErasurePlace]) -> Section:
    rows = (
        (
            *(place.step, _name(place), _RELATIONS[place.relation], _HOLDS[place.holds]),
            *(_ACTIONS.get(place.action, place.action), _rows(plan, place), _owners(place)),
        )
        for place in stored
    )
    headings = ("Step", "Place", "Why", "Holds", "Do", "Rows", "Owners")
    return listing("Stored copies, in a safe order", headings, rows, "None is known.", _ORDER)


def _first(stored: Sequence[ErasurePlace]) -> Iterator[Section]:
    rows = [
        (_name(place), ", ".join(place.rows.through))
        for place in stored
        if place.rows and place.rows.through and place.action == "delete"
    ]
    intro = "These are found through other rows. Run their SQL and keep the keys before step 1."
    if rows:
        yield listing("Find first", ("Place", "Found through"), rows, "", intro)


def _past(places: Sequence[ErasurePlace]) -> Iterator[Section]:
    rows = [
        (_name(place), in_utc(place.fed_until), place.reason) for place in places if place.fed_until
    ]
    intro = "Today's lineage does not lead to these. A table keeps what it was once given."
    if rows:
        yield listing("Fed in the past", ("Place", "Until", "How"), rows, "", intro)


def _views(plan: ErasurePlan, views: Sequence[ErasurePlace]) -> Section:
    rows = ((_name(p), p.kind.replace("_", " "), _HOLDS[p.holds], _rows(plan, p)) for p in views)
    intro = "These keep no rows, and are clean once their sources are. A tool may cache results."
    return listing("Views", ("Place", "Kind", "Shows", "Rows"), rows, "None is known.", intro)


def _details(
    plan: ErasurePlan, stored: Sequence[ErasurePlace], views: Sequence[ErasurePlace]
) -> Iterator[Section]:
    intro = [] if plan.has_subject else ["In the SQL, :subject stands for the subject's value."]
    yield Section("Each place", paragraphs=intro)
    for place in (*stored, *(view for view in views if view.notes)):
        about = facts(
            ("Kind", f"{place.kind.replace('_', ' ')} in {place.namespace}"),
            ("Known from", place.reason),
            ("Columns", some_of(place.columns, _COLUMNS_SHOWN)),
            ("Personal tags", ", ".join(place.tags)),
        )
        title = place.name if place.step is None else f"Step {place.step}: {place.name}"
        yield Section(title, 2, place.notes, about, code=_sql(place))


def _sql(place: ErasurePlace) -> str | None:
    if place.rows is None:
        return None
    inputs = (
        f"-- {each.placeholder}, from its own system\n{each.sql};" for each in place.rows.inputs
    )
    return "\n".join([*inputs, f"{place.rows.sql};"])
