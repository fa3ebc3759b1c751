"""Profiles as terminal text."""

from collections.abc import Iterator

from rich.console import RenderableType

from lineal.model.phrases import counted
from lineal.model.profiles import ValueKind
from lineal.monitoring.profiling.records import (
    MeasuredColumn,
    MeasuredDataset,
    ProfileReport,
    moment_of,
)
from lineal.render import pieces
from lineal.render.pieces import BLANK, text

_HEADERS = ("column", "kind", "nulls", "distinct", "blanks", "range", "mean", "deviation")


def profile_lines(report: ProfileReport, in_full: bool) -> Iterator[RenderableType]:
    for each in report.profiles if in_full else ():
        yield text(pieces.name(each.name), "  ", _size(each), _newest(each, "  newest "))
        if each.rows:
            yield pieces.table(
                _HEADERS, (_cells(c, each.sample or each.rows) for c in each.columns)
            )
        yield BLANK
    if report.profiles and not in_full:
        rows = (
            (
                pieces.name(each.name),
                _size(each),
                str(len(each.columns)),
                _newest(each),
                _nulls(each),
            )
            for each in report.profiles
        )
        yield pieces.table(("dataset", "size", "columns", "newest", "most nulls"), rows)
    yield text(f"Profiled {counted(len(report.profiles), 'dataset')}.")
    yield from (text((each, "yellow")) for each in report.notes)
    yield from _problem_lines(report)
    if report.anomalies:
        yield from pieces.heading("Anomalies", len(report.anomalies))
        found = ((pieces.name(each.name, each.column), each.reason) for each in report.anomalies)
        yield pieces.table(("", ""), found)
        yield text(("  `lineal why NAME` looks for the cause.", "dim"))


def _problem_lines(report: ProfileReport) -> Iterator[RenderableType]:
    """A database that is down is told once."""
    alike: dict[tuple[str, str], list[str]] = {}
    for problem in report.problems:
        alike.setdefault((problem.message, problem.hint), []).append(problem.dataset or "")
    if alike:
        yield from pieces.heading("Problems", len(report.problems))
    for (message, hint), names in alike.items():
        others = f" and {len(names) - 1:,} more" if names[1:] else ""
        yield text("  ", pieces.name(names[0]), others, "  ", message.removeprefix(f"{names[0]} "))
        yield text((f"    {hint}", "dim"))


def _size(dataset: MeasuredDataset) -> str:
    sample = f" ({dataset.sample:,} sampled)" if dataset.sample else ""
    return counted(dataset.rows or 0, "row") + sample


def _newest(dataset: MeasuredDataset, label: str = "") -> str:
    return f"{label}{dataset.newest:%Y-%m-%d %H:%M:%S}" if dataset.newest else ""


def _nulls(dataset: MeasuredDataset) -> str:
    worst = max(dataset.columns, key=lambda column: column.nulls or 0, default=None)
    if not (worst and worst.nulls and dataset.rows):
        return ""
    return f"{worst.name} {_share(worst.nulls, dataset.sample or dataset.rows)}"


def _share(count: int, rows: int) -> str:
    return f"{count / rows:.1%}" if count * 1000 >= rows else "<0.1%"


def _cells(column: MeasuredColumn, rows: int) -> list[str]:
    nulls = (
        f"{column.nulls:,} ({_share(column.nulls, rows)})"
        if column.nulls
        else _figure(column.nulls)
    )
    counts = [
        column.name,
        column.kind,
        nulls,
        _figure(column.distinct),
        _figure(column.blanks or None),
    ]
    if column.low is None or column.high is None:
        return [*counts, "", "", ""]
    if column.kind is ValueKind.TIME:
        return [*counts, f"{_time(column.low)} to {_time(column.high)}", "", ""]
    if column.kind is ValueKind.TRUTH:
        return [*counts, "", f"{column.mean or 0:.1%} true", ""]
    span = f"{_figure(column.low)} to {_figure(column.high)}"
    if column.kind is ValueKind.TEXT:
        return [*counts, f"length {span}", "", ""]
    return [*counts, span, _figure(column.mean), _figure(column.deviation)]


def _figure(value: float | None) -> str:
    if value is None:
        return ""
    if 1 <= abs(value) < 1e15:
        return f"{value:,.2f}".removesuffix(".00")
    return f"{value:.3g}"


def _time(seconds: float) -> str:
    time = moment_of(seconds * 1e6)
    return f"{time:%Y-%m-%d %H:%M}".removesuffix(" 00:00") if time else "?"
