"""SLAs and durations for a terminal."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from lineal.model.phrases import some_of
from lineal.monitoring.runs.records import DurationSeries, JobDurations, RunComparison, Slas
from lineal.monitoring.runs.steps import lasting
from lineal.render.causes import plot
from lineal.render.pieces import heading, moment, name, table, text

_STYLES = {"breached": "bold red", "at-risk": "yellow", "unknown": "magenta", "met": "green"}
_MOST_AT_RISK, _MOST_STEPS = 8, 60


def slas_lines(found: Slas) -> Iterator[RenderableType]:
    if not found.slas:
        yield text("There are no SLAs. List them under `slas:` in lineal.yml, and scan.")
    for each in found.slas:
        state = f"{'error' if each.error else each.state:<10}", _STYLES[each.state]
        yield text(state, name(each.name), (f"  {each.promise}", "dim"))
        yield text(" " * 10, each.reason)
        if each.at_risk:
            names = some_of([dataset.name for dataset in each.at_risk], _MOST_AT_RISK)
            yield text(" " * 10, ("At risk: ", "yellow"), names)


def comparison_lines(found: RunComparison) -> Iterator[RenderableType]:
    yield text((found.summary, "bold"))
    runs = filter(None, (found.run, found.baseline))
    sides = [f"run {run.run_id[-12:]} of {moment(run.time)}" for run in runs]
    sides += [f"the median of {found.compared} before it"] * (len(sides) < 2 and found.compared > 0)
    yield text((", against ".join(sides), "dim"))
    telling = sorted(found.steps, key=lambda step: (not step.slowed, -abs(step.change or 0)))
    shown = set(map(id, telling[:_MOST_STEPS]))
    rows: list[Sequence[str | Text]] = [
        (
            text("  " * min(step.depth - 1, 10), name(step.job)),
            *(_time(step.duration), _time(step.before)),
            text((_change(step.change), "bold red" if step.slowed else "")),
            *("" if count is None else f"{count:,}" for count in (step.rows_out, step.rows_before)),
            "slowed" if step.slowed else _remark(step.state, step.before),
        )
        for step in found.steps
        if id(step) in shown
    ]
    if rows:
        yield from heading("Steps", len(found.steps))
        yield table(["step", "took", "before", "change", "rows", "before", ""], rows)
    if len(found.steps) > len(rows):
        yield text(("  Those that changed least are left out: --format json lists all.", "dim"))


def _time(seconds: float | None) -> str:
    return "" if seconds is None else lasting(seconds)


def _change(seconds: float | None) -> str:
    return f"{'+' if seconds > 0 else '-'}{lasting(abs(seconds))}" if seconds else ""


def _remark(state: str | None, before: float | None) -> str:
    if state is None:
        return "" if before is None else "did not run"
    return {"FAIL": "failed", "ABORT": "aborted", "RUNNING": "running"}.get(state, "")


def durations_lines(found: JobDurations) -> Iterator[RenderableType]:
    if rows := [_row(each) for each in found.durations if each.series.points]:
        yield table(["job or step", "runs", "last", "expected", "slow above", ""], rows)
    else:
        yield text(f"No successful run of {found.job} has reported both its start and its end.")


def _row(timed: DurationSeries) -> list[str | Text]:
    last = timed.series.points[-1]
    return [
        *(text("  " * bool(timed.depth), name(timed.job)), plot(timed.series)),
        *(_time(last.value), _time(last.expected), _time(last.high)),
        text(("slow" * last.anomalous, "bold red")),
    ]
