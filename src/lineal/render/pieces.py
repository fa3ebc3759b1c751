"""Pieces of terminal output. All are built as Text, so a name is never read as markup."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from lineal.graph.records import EdgeRecord, ProblemRecord
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.queries import QUERIES_SOURCE

EFFECT_STYLES = {
    "values": "green",
    "rows": "yellow",
    "mention": "dim",
    "unknown": "magenta",
    "breaks": "bold red",
    "dropped": "red",
    "stale": "yellow",
}
_UNTYPED = {None: "table lineage", "UNKNOWN": "direct", "OTHER": "indirect"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]+")
BLANK = Text()

Lines = Iterator[RenderableType]


def text(*parts: str | tuple[str, str] | Text | None) -> Text:
    """Control characters in users' text would steer the terminal."""
    result = Text()
    for part in filter(None, parts):
        if isinstance(part, Text):
            result.append_text(part)
        else:
            words, style = part if isinstance(part, tuple) else (part, "")
            result.append(_CONTROL.sub(" ", words), style)
    return result


def heading(title: str, count: int | None = None) -> Iterator[Text]:
    yield BLANK
    yield text((title, "bold"), None if count is None else (f" ({count:,})", "dim"))


def name_lines(title: str, names: list[str]) -> Lines:
    if names:
        yield from heading(title, len(names))
    yield from (text(f"  {each}") for each in names)


def moment(time: datetime | None) -> str:
    """In the terminal's own time zone."""
    return f"{time.astimezone():%Y-%m-%d %H:%M:%S}" if time else ""


def exact_moment(time: datetime) -> str:
    """Given to `--as-of`, it names the revision that was made then, whatever came that second."""
    return time.astimezone().isoformat(" ", "milliseconds")


def pruned(what: str, before: datetime | None, remark: str = "") -> Iterator[Text]:
    if before:
        yield text((f"{what} from before {moment(before)} were pruned.{remark}", "yellow"))


def more_in_json(count: int) -> Iterator[Text]:
    if count > 0:
        yield text((f"  … and {count:,} more: --format json lists all.", "dim"))


def more(count: int) -> Iterator[Text]:
    if count > 0:
        yield text((f"… and {count:,} more: raise --limit.", "dim"))


def name(dataset: str, column: str | None = None, path: str | None = None) -> Text:
    return text((dataset, "cyan"), column and (f".{column}", "bold"), path and (f" {path}", "bold"))


def effect(value: str) -> tuple[str, str]:
    return str(value), EFFECT_STYLES.get(value, "")


def place(file: str | None, line: int | None = None, column: int | None = None) -> str:
    return ":".join(str(part) for part in (file, line, line and column) if part)


def evidence(edge: EdgeRecord) -> Text:
    """What the edge does, in whose words, and where."""
    is_dbt_file = (edge.job or "").startswith(("model.", "snapshot.")) and "." in (edge.file or "")
    notes = [
        edge.learnt if edge.learnt != "parsed" else None,
        "through a star" if edge.named is False else None,
        "hashed" if edge.reveals == "hashed" else None,
        "value not revealed" if edge.reveals == "nothing" and edge.type == "DIRECT" else None,
        edge.source_path and f"reads {edge.source_path}",
        edge.target_path and f"writes {edge.target_path}",
        edge.job and not is_dbt_file and f"in {edge.job}",
        edge.reason and f"because {edge.reason}",
    ]
    kind = _UNTYPED.get(edge.subtype) or str(edge.subtype).lower().replace("_", " ")
    remarks = ", ".join(note for note in notes if isinstance(note, str) and note)
    return text(
        (kind, "blue"),
        edge.expression and f"  {edge.expression}",
        edge.file and (f"  {place(edge.file, edge.line, edge.column)}", "dim"),
        remarks and (f"  ({remarks})", "italic dim"),
    )


def without_repeats(edges: Sequence[EdgeRecord]) -> list[EdgeRecord]:
    """An edge from events or logs is left out where code, or another job, has shown it."""
    shown, kept = set(), []
    for edge in sorted(edges, key=_is_reported):
        ends = edge.source, edge.source_column, edge.target, edge.target_column, edge.subtype
        if not _is_reported(edge) or ends not in shown:
            kept.append(edge)
        shown.add(ends)
    return kept


def _is_reported(edge: EdgeRecord) -> bool:
    return (edge.origin or "").startswith((EVENTS_SOURCE, QUERIES_SOURCE))


def steps(edge: EdgeRecord) -> Iterator[Text]:
    for step in edge.steps or ():
        yield text(
            ("  step ", "dim"),
            step.name and (f"{step.name}: ", "cyan"),
            step.expression,
            (f"  line {step.line}", "dim"),
        )


def table(headers: Sequence[str], rows: Iterable[Sequence[str | Text | None]]) -> Table:
    """Columns that are empty throughout are left out."""
    cells = [[cell if isinstance(cell, Text) else text(cell) for cell in row] for row in rows]
    kept = [index for index in range(len(headers)) if any(row[index].plain for row in cells)]
    grid = Table(box=None, show_header=any(headers), header_style="dim", padding=(0, 0, 0, 2))
    for index in kept:
        grid.add_column(headers[index], overflow="fold")
    for row in cells:
        grid.add_row(*(row[index] for index in kept))
    return grid


def problem_lines(
    problems: Sequence[ProblemRecord], most: int | None = None
) -> Iterator[RenderableType]:
    if problems:
        yield from heading("Problems", len(problems))
    for problem in problems[:most]:
        where = place(problem.file, problem.line, problem.column)
        yield text(
            "  ", where and (f"{where}  ", "bold"), (problem.code, "yellow"), f"  {problem.message}"
        )
        yield text((f"    {problem.hint}", "dim"))
    if most is not None and len(problems) > most:
        yield text((f"  … and {len(problems) - most:,} more: see `lineal problems`.", "dim"))
