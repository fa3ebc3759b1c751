"""Runs and jobs for a terminal."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.text import Text

from lineal.render.pieces import Lines, heading, moment, more, name, pruned, table, text

if TYPE_CHECKING:
    from lineal.graph.ingest import BadMessages
    from lineal.graph.jobs import JobDetails, Jobs, JobSummary
    from lineal.graph.run_details import RunDataset, RunDetails, Step
    from lineal.graph.runs import RunRecord, Runs


_STATES = {
    "COMPLETE": ("succeeded", "green"),
    "RUNNING": ("running", "yellow"),
    "FAIL": ("failed", "bold red"),
    "ABORT": ("aborted", "red"),
    "NEW": ("not yet run", "blue"),
    "OTHER": ("unknown", "dim"),
}
_VERDICTS = {True: ("passed", "green"), False: ("failed", "red"), None: ("skipped", "dim")}
_BAR_WIDTH = 24
_ERROR_CHARS = 70
_NO_EVENTS = "Send events to `lineal serve`, or scan a file of them."


def _state(state: str) -> Text:
    return text(_STATES[state])


def _duration(seconds: float | None) -> str:
    if seconds is None:
        return ""
    if seconds < 60:
        return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes} min {rest:02} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60:02} min"
    )


def _number(count: int | None) -> str:
    return "" if count is None else f"{count:,}"


def _remark(run: RunRecord) -> Text:
    error = " ".join((run.error or "").split())
    if error:
        return text((error[:_ERROR_CHARS] + "…" * (len(error) > _ERROR_CHARS), "red"))
    if run.failed_checks:
        return text((f"{run.failed_checks} of {run.checks} checks failed", "yellow"))
    return text()


def runs_table(runs: Sequence[RunRecord]) -> RenderableType:
    """The end of an id is shown, since ids that are made from the time begin alike."""
    rows = [
        (
            *(text((run.run_id[-12:], "dim")), name(run.job), _state(run.state), moment(run.time)),
            *(_duration(run.duration), _number(run.rows_in), _number(run.rows_out), _remark(run)),
        )
        for run in runs
    ]
    return table(["run", "job", "state", "time", "took", "rows in", "rows out", ""], rows)


def runs_lines(found: Runs) -> Lines:
    yield runs_table(found.runs) if found.runs else text(f"No run matches. {_NO_EVENTS}")
    yield from more(found.total - len(found.runs))
    yield from pruned("Runs", found.pruned_before)


def _facts(facts: dict[str, str | None]) -> RenderableType:
    return table(["", ""], [(text((key, "dim")), value) for key, value in facts.items() if value])


def run_lines(details: RunDetails) -> Lines:
    run, parent = details.run, details.parent
    yield text(
        name(run.job),
        "  ",
        _state(run.state),
        (details.streaming and ("  streaming", "dim")) or None,
    )
    yield _facts(
        {
            "run": run.run_id,
            "namespace": run.namespace,
            "part of": f"{parent.job} ({parent.run_id[-12:]})" if parent else None,
            "started": moment(run.started) or "not reported",
            "ended": moment(run.ended),
            "took": _duration(run.duration),
            "schedule": details.schedule,
            "scheduled for": details.scheduled_for,
            "waits for": ", ".join(details.waits_for),
            "query": details.external_query,
            "tags": ", ".join(details.tags),
        }
    )
    yield from _records(details)
    yield from _text_block("Error", details.error, "red")
    if details.steps:
        yield from heading("Steps", len(details.steps))
        yield _steps_table(details.steps, run.duration)
    yield from _datasets("Read", details.inputs)
    yield from _datasets("Wrote" if run.state == "COMPLETE" else "Outputs", details.outputs)
    if details.checks:
        yield from heading("Checks", len(details.checks))
        rows = [
            (
                *(text(_VERDICTS[c.passed]), c.name, name(c.dataset or "", c.column)),
                *(c.severity, c.expected, c.actual),
            )
            for c in details.checks
        ]
        yield table(["", "check", "on", "severity", "expected", "actual"], rows)
    if details.windows:
        yield from heading("Windows", len(details.windows))
        windows = [
            (moment(w.end), _duration(w.seconds), _number(w.rows_in), _number(w.rows_out))
            for w in details.windows[:20]
        ]
        yield table(["end", "length", "rows in", "rows out"], windows)
    yield from _text_block("SQL", details.sql)
    yield from _text_block("Warnings", "\n".join(details.warnings), "yellow")


def _records(details: RunDetails) -> Lines:
    run, records = details.run, details.records
    counts = (run.rows_in, run.rows_out, records.added, records.removed, records.rejected)
    if any(count is not None for count in counts):
        yield from heading("Records")
        rate = "" if records.error_rate is None else f"{records.error_rate * 100:.3g}%"
        row = [cell or text(("unknown", "dim")) for cell in (*map(_number, counts), rate)]
        yield table(["in", "out", "added", "removed", "rejected", "error rate"], [row])


def _steps_table(steps: list[Step], whole: float | None) -> RenderableType:
    span = max(whole or 0, *((s.offset or 0) + (s.run.duration or 0) for s in steps)) or 1
    rows = [
        (
            text("  " * min(step.depth - 1, 10), name(step.run.job)),
            *(_state(step.run.state), _duration(step.run.duration), _bar(step, span)),
            *(_number(step.run.rows_out), text((step.run.run_id[-12:], "dim"))),
            _remark(step.run) or text(("slowest", "bold yellow") if step.slowest else None),
        )
        for step in steps
    ]
    return table(["step", "state", "took", "when", "rows out", "run", ""], rows)


def _bar(step: Step, span: float) -> Text:
    start = min(max(int((step.offset or 0) / span * _BAR_WIDTH), 0), _BAR_WIDTH - 1)
    length = min(max(round((step.run.duration or 0) / span * _BAR_WIDTH), 1), _BAR_WIDTH - start)
    after = _BAR_WIDTH - start - length
    return text(
        ("·" * start, "dim"), ("█" * length, _STATES[step.run.state][1]), ("·" * after, "dim")
    )


def _datasets(title: str, datasets: list[RunDataset]) -> Lines:
    if datasets:
        yield from heading(title, len(datasets))
        rows = [
            (name(d.name), _number(d.rows), _number(d.bytes), text((d.namespace, "dim")))
            for d in datasets
        ]
        yield table(["dataset", "rows", "bytes", "namespace"], rows)


def _text_block(title: str, block: str | None, style: str = "") -> Lines:
    if block:
        yield from heading(title)
        yield from (text("  ", (line, style)) for line in block.strip().expandtabs(4).splitlines())


def _jobs_table(jobs: Sequence[JobSummary]) -> RenderableType:
    rows = [
        (
            *(name(job.name), job.kind, _state(job.state)),
            *(
                moment(job.last_run.time if job.last_run else None),
                _duration(job.last_run.duration if job.last_run else None),
            ),
            *(job.schedule or "streaming" * job.streaming, text((job.namespace or "", "dim"))),
        )
        for job in jobs
    ]
    return table(["job", "kind", "state", "last run", "took", "schedule", "namespace"], rows)


def jobs_lines(found: Jobs) -> Lines:
    yield _jobs_table(found.jobs) if found.jobs else text(f"There is no job. {_NO_EVENTS}")


def job_lines(details: JobDetails) -> Lines:
    job = details.job
    yield text(name(job.name), "  ", _state(job.state), (f"  {job.kind}", "dim"))
    yield _facts(
        {
            "description": job.description,
            "namespace": job.namespace,
            "part of": job.parent,
            "schedule": job.schedule or "streaming" * job.streaming,
            "owners": ", ".join(job.owners),
            "tags": ", ".join(job.tags),
            "code": details.code,
            "reads": ", ".join(job.inputs),
            "writes": ", ".join(job.outputs),
        }
    )
    if details.children:
        yield from heading("Tasks", len(details.children))
        yield _jobs_table(details.children)
    if details.runs:
        yield from heading("Recent runs")
        yield runs_table(details.runs)
    yield from _text_block("SQL", details.sql)


def set_aside_lines(found: BadMessages) -> Lines:
    if not found.messages:
        yield text("No message was set aside.")
    for message in found.messages:
        yield text(
            (moment(message.received), "dim"), f"  {message.source}  ", (message.reason, "yellow")
        )
        yield text((f"  {message.body[:200]}", "dim"))
    yield from more(found.total - len(found.messages))
