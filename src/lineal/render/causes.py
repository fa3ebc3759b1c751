"""A dataset's metrics, and the suspects behind a wrong number, for a terminal."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from lineal.model.phrases import dotted
from lineal.monitoring.records import MetricHistory, MetricSeries, PathStep, Suspect, Why
from lineal.monitoring.wording import figure
from lineal.render.pieces import BLANK, heading, moment, more_in_json, name, table, text

_BARS = "▁▂▃▄▅▆▇█"
_PLOTTED, _MOST_HIT = 28, 12


def metrics_lines(found: MetricHistory) -> Iterator[RenderableType]:
    yield name(found.name)
    if not found.series:
        yield text("It has no figures yet. `lineal profile` measures them.")
        return
    headers = ["column", "metric", "lately", "last", "expected", "from"]
    yield table(headers, map(_metric_row, found.series))
    if found.anomalies:
        yield from heading("Anomalies", len(found.anomalies))
        rows = ((a.column, a.reason, f"since {moment(a.since)}") for a in found.anomalies)
        yield table([""] * 3, rows)


def _metric_row(series: MetricSeries) -> list[str | Text | None]:
    last, unit = series.points[-1], series.unit
    ends = [figure(each, unit) for each in (last.low, last.high) if each is not None]
    value = text((figure(last.value, unit), "bold red" if last.anomalous else ""))
    basis = None if series.basis == "profile" else series.basis
    return [series.column, series.metric, plot(series), value, " to ".join(ends), basis]


def plot(series: MetricSeries) -> Text:
    points = series.points[-_PLOTTED:]
    low, high = (pick(each.value for each in points) for pick in (min, max))
    scale = (len(_BARS) - 1) / (high - low) if high - low > abs(high) * 1e-9 else 0
    return text(*((_BARS[round((p.value - low) * scale)], "red" * p.anomalous) for p in points))


def why_lines(found: Why) -> Iterator[RenderableType]:
    yield text(name(found.name, found.column), (f"  since {moment(found.since)}", "dim"))
    yield from (text(f"  {each}") for each in found.symptoms)
    origins = [each for each in found.suspects if each.inherits is None]
    if not origins:
        yield from (
            BLANK,
            text("Nothing upstream looks wrong. To look further back, give --since."),
        )
    for number, suspect in enumerate(origins, 1):
        yield from _suspect(number, suspect, is_first=number == 1)
    if heirs := [each for each in found.suspects if each.inherits is not None]:
        yield from heading("Inherited on the way", len(heirs))
        yield table([""] * 2, ((name(each.name, each.column), each.reason) for each in heirs))
    yield from _aftermath(found)
    if found.gaps:
        yield from heading("What could hide the cause")
        yield from (text((f"  {each}", "yellow")) for each in found.gaps)


def _suspect(number: int, suspect: Suspect, is_first: bool) -> Iterator[Text]:
    yield BLANK
    yield text(
        *((f"{number}. ", "bold"), name(suspect.name, suspect.column)),
        (f"  {suspect.kind}", "bold red" if is_first else "yellow"),
        (f"  since {moment(suspect.since)}, score {suspect.score:.2f}", "dim"),
    )
    yield text(f"   {suspect.reason}")
    yield from (text((f"   {each}", "dim")) for each in suspect.evidence)
    if len(suspect.path) > 1:
        yield text(("   path   ", "dim"), " → ".join(map(_step, suspect.path)))
    if suspect.query:
        yield text(("   check  ", "dim"), suspect.query)


def _step(step: PathStep) -> str:
    return dotted(step.name if "/" in step.name else step.name.rpartition(".")[2], step.column)


def _aftermath(found: Why) -> Iterator[RenderableType]:
    if found.lost_rows:
        yield from heading("Rows went missing")
    for loss in found.lost_rows:
        counts = f": {loss.rows:,} rows, where {loss.expected:,} were expected"
        yield text("  ", name(loss.source), " → ", name(loss.target), counts)
        yield from (text((f"    {each}", "dim")) for each in loss.conditions)
    if hit := found.also_hit:
        yield from heading("The same cause reaches", len(hit))
        rows = (
            (name(e.name, e.column), e.kind, e.reason, ", ".join(e.owners)) for e in hit[:_MOST_HIT]
        )
        yield table([""] * 4, rows)
        yield from more_in_json(len(hit) - _MOST_HIT)
    if test := found.missing_test:
        yield from heading("The missing test")
        yield text("  ", name(test.name, test.column), f"  {test.message}")
        for title, body in (("As a contract", test.contract), ("In dbt", test.dbt)):
            if body:
                yield from (BLANK, text((f"  # {title}", "dim")))
                yield from (text(f"  {line}") for line in body.splitlines())
