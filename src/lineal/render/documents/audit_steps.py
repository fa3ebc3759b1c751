"""The sections of an audit report that show how the figure is made."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from lineal.governance.audit.records import AuditDataset, AuditReport, AuditTransformation
from lineal.governance.trust.records import OriginKind
from lineal.render.documents.parts import Arrow, Box, Cell, Diagram, Section, Table, Tone, facts
from lineal.render.pieces import place

_KINDS = {None: "Reads", "IDENTITY": "Copy", "UNKNOWN": "Value", "OTHER": "Rows"} | {
    "TRANSFORMATION": "Calculation",
    "CONDITIONAL": "Condition",
    "GROUP_BY": "Grouping",
}
_KNOWN = {
    "parsed": "Read from code",
    "logged": "Read from a query log",
    "reported": "Reported by a run",
    "declared": "Declared",
    "inferred": "Inferred",
}
_ORDER = (
    "Each step comes after those that feed it. Dots mark the stages of one statement. "
    "Keys are columns that a later step joins, filters or groups by."
)
_MOST_PURPOSES, _MOST_DRAWN_WHOLE = 8, 16
ORIGIN_TONES: dict[OriginKind, Tone] = {
    OriginKind.AUTHORITATIVE: "good",
    OriginKind.CONSTANT: "plain",
}


def diagram_section(report: AuditReport) -> Section:
    """Where all of it would be too much to read, it keeps to the way of the value."""
    carriers = [each for each in report.datasets if each.effect != "rows"]
    is_whole = len(report.datasets) <= max(len(carriers), _MOST_DRAWN_WHOLE)
    shown = report.datasets if is_whole else carriers
    tones = {o.id: ORIGIN_TONES.get(o.kind, "warn") for o in reversed(report.origins)}
    tones[report.id] = "code"
    boxes = [_box(each, tones) for each in reversed(shown)]
    arrows = [
        Arrow(source, each.id, effect != "values")
        for each in shown
        for source, effect in each.inputs.items()
        if is_whole or effect != "rows"
    ]
    legend = (
        "Data flows downwards to the figure, which is blue. An authoritative source is green; any "
        "other source, and a manual step, is amber."
    )
    if any(arrow.dashed for arrow in arrows):
        legend += " A dashed arrow decides rows only, or its columns are not known."
    if not is_whole:
        rest = len(report.datasets) - len(shown)
        legend += f" Datasets that only decide rows are not drawn: {rest:,}."
    return Section("Diagram", paragraphs=[legend], diagram=Diagram(boxes, arrows))


def _box(dataset: AuditDataset, tones: dict[str, Tone]) -> Box:
    is_rows = dataset.effect == "rows"
    tone: Tone = "warn" if dataset.manual else "dim" if is_rows else "plain"
    detail = ", ".join([] if is_rows else dataset.columns) or dataset.kind.replace("_", " ")
    return Box(dataset.id, dataset.name, detail, tones.get(dataset.id, tone))


def value_sections(report: AuditReport) -> Iterator[Section]:
    steps = [d for d in report.datasets if d.transformations and d.effect != "rows"]
    intro = _ORDER if steps else "Nothing known feeds it."
    yield Section("Transformations", paragraphs=[intro])
    for number, dataset in enumerate(steps, 1):
        yield _step(f"Step {number}: {dataset.name}", dataset)


def row_sections(report: AuditReport) -> Iterator[Section]:
    if steps := [d for d in report.datasets if d.transformations and d.effect == "rows"]:
        intro = "These give the figure no value, but feed the joins, filters and groupings above."
        yield Section("Steps that decide which rows count", paragraphs=[intro])
        yield from (_step(dataset.name, dataset) for dataset in steps)


def _step(title: str, dataset: AuditDataset) -> Section:
    """Evidence that most of its rows share is said once. Keys that are only copied are a list."""
    made = dataset.transformations
    keys = [each for each in made if each.effect == "rows" and each.kind == "IDENTITY"]
    shown = [each for each in made if each.effect != "rows" or each.kind != "IDENTITY"]
    usual = Counter(map(_evidence, made)).most_common(1)[0][0]
    manual = Cell("Done by hand, or known only from a person's word", "warn")
    told = facts(
        *_purposes(dataset, shown),
        ("Manual step", manual if dataset.manual else None),
        ("Made by", _listed(each.job for each in made)),
        ("Evidence", ": ".join(filter(None, usual))),
        ("Also shown by", _listed(other for each in made for other in each.also)),
        ("Keys copied", _listed(map(_copy, keys))),
    )
    alike = defaultdict(list)
    for each in shown:
        said = _stages(each) or (each.kind, each.column)
        alike[said, each.column is None and each.kind, each.line, _evidence(each)].append(each)
    rows = [_row(own, _evidence(own[0]) == usual) for own in alike.values()]
    table = Table(["Kind", "Expression", "Makes", "From", "Line"], rows)
    return Section(title, 2, facts=told, table=table if rows else None)


def _purposes(
    dataset: AuditDataset, shown: list[AuditTransformation]
) -> list[tuple[str, Cell | str | None]]:
    """Of many columns, those that are only copied are left to the JSON."""
    told = [each for each in shown if each.purpose]
    told = [t for t in told if t.kind != "IDENTITY"] if len(told) > _MOST_PURPOSES else told
    own = [(f"… of {each.column or 'the link'}", each.purpose) for each in told]
    lacking = Cell("Not documented for every calculation" if own else "Not documented", "warn")
    fallback = "Documented for each column" if dataset.documented else lacking
    return [("Purpose", dataset.purpose or fallback), *dict.fromkeys(own)]


def _listed(names: Iterable[str | None]) -> str:
    return ", ".join(dict.fromkeys(filter(None, names)))


def _copy(made: AuditTransformation) -> str:
    source = made.inputs[0]
    is_same = source.lower().endswith(f".{made.column}".lower())
    return f"{made.column}" if is_same else f"{made.column} (from {source})"


def _evidence(made: AuditTransformation) -> tuple[str, str | None]:
    return "Stated by a person" if made.stated else _KNOWN.get(made.learnt, made.learnt), made.file


def _stages(made: AuditTransformation) -> str:
    own = (made.expression or "").rstrip("; ")
    others = [(step.line, step.expression) for step in made.steps if step.expression not in own]
    if own.isdigit():
        own = "" if others else f"(output column {own})"
    stages = [*dict.fromkeys(text for _, text in sorted([*others, (made.line or 0, own)]) if text)]
    return "\n".join(f"· {each}" for each in stages) if stages[1:] else "".join(stages)


def _row(alike: list[AuditTransformation], is_usual: bool) -> list[Cell]:
    """One expression can make many columns, as a star does, and be of two kinds, as a CASE is."""
    made = alike[0]
    inputs = dict.fromkeys(name for each in alike for name in each.inputs)
    where = ": ".join(filter(None, (_evidence(made)[0], place(made.file, made.line))))
    kind = _listed(_KINDS.get(each.kind) or str(each.kind).capitalize() for each in alike)
    return [
        Cell("Link" if made.stated else kind),
        Cell(_stages(made), "code"),
        Cell(_listed(each.column for each in alike) or ("Rows" if made.effect == "rows" else "")),
        Cell("\n".join(inputs)),
        Cell(str(made.line or "") if is_usual else where, "dim"),
    ]
