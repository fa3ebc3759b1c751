"""An exposure report: who received the data, who read it, who is able to, and what to do."""

from collections import defaultdict
from collections.abc import Iterator

from lineal.governance.exposure.notices import EFFECTS, subject_of
from lineal.governance.exposure.periods import in_words, minute
from lineal.governance.exposure.records import (
    ExposedPlace,
    ExposedReader,
    ExposedSystem,
    Exposure,
    ExposureAccess,
    ExposureEvidence,
    ExposureNotice,
    Revocation,
)
from lineal.model.phrases import counted, in_utc, some_of
from lineal.render.documents.exposed_record import record_name, record_sections, record_summary, who
from lineal.render.documents.gaps import gaps_section
from lineal.render.documents.parts import Cell, Document, Section, Tone, facts, listing

_TONES: dict[str, Tone] = {
    "confirmed": "bad",
    "possible": "warn",
    "unlikely": "dim",
    "everyone": "bad",
    "role": "dim",
}
_MOST_NAMED = 12
_NO_HISTORY = "That is not known: no query history covers these systems."
_CERTAINTY = (
    "Confirmed: a run or logged write read the data, or a view shows it. Possible: the lineage "
    "leads there. Unlikely: the writes of that time are known, and none read it. Times are in UTC."
)


def document(result: Exposure) -> Document:
    record = result.record
    about = facts(
        ("Record", record_name(record) if record else ""),
        ("Tracked in", (record and record.tracked) or ""),
        ("Period", in_words(result.since, result.until)),
        ("Personal data", ", ".join(sorted(_personal(result)))),
        ("Made", in_utc(result.made)),
        ("Revision", result.revision),
    )
    sections = [
        *(record_sections(record) if record else ()),
        Section("Which systems received it", paragraphs=[_CERTAINTY]),
        *map(_system, result.systems),
        *(() if record else _readers(result)),
        _able(result.able),
        *_revocations(result.revocations),
        *_notices(result.notices),
        gaps_section(result.gaps),
    ]
    summary = record_summary(record) if record else _summary(result)
    return Document("Exposure", subject_of(result), summary, about, sections)


def _places(result: Exposure) -> list[ExposedPlace]:
    return [place for system in result.systems for place in system.places]


def _personal(result: Exposure) -> set[str]:
    """A place with unknown columns may have its tags from another source."""
    places = _places(result)
    traced = (column for place in places for column in place.columns if column.effect != "rows")
    own = (place for place in places if not place.depth)
    return {*(tag for c in traced for tag in c.tags), *(tag for p in own for tag in p.tags)}


def _summary(result: Exposure) -> Cell:
    def receives(place: ExposedPlace) -> bool:
        return bool(place.depth) and place.effect != "rows"

    below = [each for each in _places(result) if each.depth]
    reached = list(filter(receives, below))
    systems = sum(any(map(receives, system.places)) for system in result.systems)
    sure = sum(each.certainty == "confirmed" for each in reached)
    first = (
        f"Its data may have reached {counted(len(reached), 'place')} in "
        f"{counted(systems, 'system')}, {sure:,} of them confirmed."
        if reached
        else "Its values reached no other known place."
    )
    if only_rows := len(below) - len(reached):
        first += f" It had a say in only the rows or counts of {counted(only_rows, 'place')}."
    readers = len({each.name for each in result.readers})
    now = {(each.kind, each.name) for each in result.able if not each.until}
    able, teams = (sum(kind == each for kind, _ in now) for each in ("account", "team"))
    doubted = readers - len({each.name for each in result.readers if each.confirmed})
    second = f"Query history shows {counted(readers, 'reader')}"
    second += f" ({doubted:,} unconfirmed)" if doubted else ""
    if not any(system.history_from for system in result.systems):
        second = "No query history says who read it"
    if any(each.kind == "everyone" for each in result.able):
        third = "a grant opens some of it to everyone who can sign in"
    elif any(each.origin == "share" and not each.until for each in result.able):
        some = [counted(n, noun) for n, noun in ((able, "account"), (teams, "team")) if n]
        third = f"grants and shares let {' and '.join(some)} read it"
    else:
        third = f"grants let {counted(able, 'account')} read it" if able else "no grant is known"
    gaps = f" {counted(len(result.gaps), 'gap')} could hide more." if result.gaps else ""
    return Cell(f"{first} {second}, and {third}.{gaps}", "bad" if sure or readers else "warn")


def _system(system: ExposedSystem) -> Section:
    rows = [
        (
            Cell(place.name, id=None if place.former else place.id),
            _kind(place),
            _arrived(place),
            Cell(place.certainty, _TONES[place.certainty])
            if place.depth
            else Cell("source", "bad"),
            _held(place),
            ", ".join(place.owners),
        )
        for place in system.places
    ]
    section = listing(
        system.name, ("Place", "Kind", "Received", "Certainty", "When", "Owners"), rows, ""
    )
    section.level = 2
    return section


def _kind(place: ExposedPlace) -> str:
    kind = place.kind.replace("_", " ")
    is_copy = place.stored and kind in ("view", "semantic model")
    if place.former and kind == "file" and place.received and place.received.shape:
        return "exported file"
    return ", ".join([kind, *["stored"] * is_copy, *["former"] * place.former])


def _arrived(place: ExposedPlace) -> str:
    groups = defaultdict(list)
    for column in place.columns:
        groups[column.effect].append(column.name)
    parts = [f"{EFFECTS[effect]}: {some_of(own, _MOST_NAMED)}" for effect, own in groups.items()]
    if place.whole and (place.whole != "rows" or not parts):
        parts.append(EFFECTS[place.whole])
    return "; ".join([*parts, *([f"tags: {', '.join(place.tags)}"] if place.tags else [])])


def _held(place: ExposedPlace) -> str:
    def told(verb: str, evidence: ExposureEvidence) -> str:
        state = "" if evidence.state in ("COMPLETE", "succeeded") else f", {evidence.state.lower()}"
        record = f"run …{evidence.run_id[-8:]}" if evidence.run_id else "logged"
        return f"{verb} {minute(evidence.time)} by {evidence.by} ({record}{state})"

    if not (place.received or place.rebuilt):
        is_never = place.certainty == "unlikely"
        return "" if is_never else in_words(place.since, place.until).removesuffix(" UTC")
    events = ("written", place.received), ("rebuilt", place.rebuilt)
    return "; ".join(told(verb, each) for verb, each in events if each)


def _readers(result: Exposure) -> Iterator[Section]:
    intro = "Confirmed reads fell in a time when the place is known to have held the data."
    is_logged = any(system.history_from for system in result.systems)
    none = "The query history shows no person who read its values. The gaps say what it misses."
    yield _reading("Who read it", result.readers, intro, none if is_logged else _NO_HISTORY)
    for title, readers in (
        ("Read only what it filtered, joined or counted", result.indirect),
        ("Jobs", result.jobs),
        ("Failed attempts", result.failed),
    ):
        if readers:
            section = _reading(title, readers)
            section.level = 2
            yield section


def _reading(title: str, readers: list[ExposedReader], intro: str = "", empty: str = "") -> Section:
    def what(reader: ExposedReader) -> str:
        names = [
            f"{each.name} ({some_of(each.columns)})" if each.columns else each.name
            for each in reader.datasets
        ]
        effect = f"{EFFECTS[reader.effect]}: " if reader.effect in ("hashed", "unknown") else ""
        return effect + some_of(names, _MOST_NAMED)

    rows = [
        (who(r), r.system, r.reads, r.confirmed, minute(r.first), minute(r.last), what(r))
        for r in readers
    ]
    headings = "Who", "System", "Reads", "Confirmed", "First", "Last", "What"
    return listing(title, headings, rows, empty, intro)


def _able(able: list[ExposureAccess]) -> Section:
    def how(access: ExposureAccess) -> str:
        own = f"{access.privilege} on {access.on}" if access.on else access.privilege
        notes = ["after SET ROLE"] * access.set_role + [f"lacks {access.lacks}"] * bool(
            access.lacks
        )
        when = f" {in_words(access.since, access.until)}" if access.since else ""
        return ", ".join([own + when, *notes])

    alike = defaultdict(list)
    for e in able:
        name = e.name if e.kind == "account" else f"{e.name} ({e.kind})"
        alike[e.kind, (e.system, " → ".join(e.through), how(e)), tuple(e.datasets)].append(name)
    rows = [
        (Cell(", ".join(names), _TONES.get(kind, "plain")), *way, some_of([*what], _MOST_NAMED))
        for (kind, way, what), names in alike.items()
    ]
    return listing(
        "Who is able to read it",
        ("Who", "System", "Through roles", "Privilege", "What"),
        rows,
        "No grant on these places is known. That does not mean that there is none: see the gaps.",
        "By the grants of each system's last scan, and the shares of virtual datasets.",
    )


def _revocations(every: list[Revocation]) -> Iterator[Section]:
    if not every:
        return
    advice = "Lineal runs none of these. Run them in this order, as an administrator."
    yield Section("Statements that would limit access", paragraphs=[advice])
    grouped = defaultdict(list)
    for each in every:
        grouped[each.system, bool(each.sql), each.database].append(each)
    for (system, has_sql, database), own in grouped.items():
        title = f"{system}, in {database}" if database else system
        if not has_sql:
            warnings = [f"{_with_members(each)}: {' '.join(each.warnings)}" for each in own]
            yield Section(f"{title}: what no REVOKE can do", 2, warnings)
            continue
        yield Section(title, 2, code="\n".join(each.sql or "" for each in own))
        rows = [
            (Cell(e.sql or "", "code"), Cell(" ".join(e.warnings), "warn"))
            for e in own
            if e.warnings
        ]
        if rows:
            yield listing("", ("Statement", "Warning"), rows, "")
        undo = "\n".join(each.undo or "" for each in reversed(own))
        yield Section(paragraphs=["To undo them:"], code=undo)


def _with_members(revocation: Revocation) -> str:
    members = [each for each in revocation.affects if each != revocation.grantee]
    return revocation.grantee + (f", whose role {some_of(members)} can use" if members else "")


def _notices(notices: list[ExposureNotice]) -> Iterator[Section]:
    is_sent = any(notice.deliveries for notice in notices)
    intro = "Each says how it was delivered." if is_sent else "This report sent none of these."
    yield Section("Notices", paragraphs=[intro if notices else "No owner or reader is known."])
    for notice in notices:
        states = [
            f"{'Sent' if e.sent else 'Not sent'} to {e.to or e.channel}. {e.error or ''}".strip()
            for e in notice.deliveries
        ] or [f"It would go to {each}." for each in notice.channels]
        if is_sent and not notice.channels:
            states = ["Not sent: no channel reaches this recipient, so tell them yourself."]
        title = f"To {notice.to}, as {' and '.join(notice.roles)}"
        yield Section(title, 2, states, code=f"{notice.title}\n\n{notice.body}")
