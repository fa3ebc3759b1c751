"""What an auditor should look at first."""

from collections import Counter
from collections.abc import Iterable, Iterator

from lineal.governance.audit.records import AuditReport, CheckState, FigureFinding
from lineal.governance.trust.records import OriginKind, PathOrigin
from lineal.model.edges import Effect
from lineal.monitoring.runs.jobs import FAILURES

_KNOWN = (OriginKind.AUTHORITATIVE, OriginKind.CONSTANT, OriginKind.SYSTEM)
_NOT_RUN = ("view", "metric", "semantic_model", "chart", "report", "dashboard", "query")
_RESULTS: dict[CheckState, str] = {
    "passed": "passed",
    "failed": "failed",
    "warned": "warned",
    "no-result": "without a result",
}
_Found = tuple[str, str, Iterable[str]]


def findings_of(report: AuditReport) -> list[FigureFinding]:
    return [
        FigureFinding(kind, is_exception, message, names)
        for is_exception, found in ((True, _exceptions(report)), (False, _lacks(report)))
        for kind, message, given in found
        if (names := list(dict.fromkeys(given)))
    ]


def _exceptions(report: AuditReport) -> Iterator[_Found]:
    failed = (f"{c.name} on {c.dataset}" for c in report.checks if c.state == "failed")
    yield "failed-check", "The last result of a check is a failure.", failed
    earlier = (c for c in report.checks if c.failures and c.state == "passed")
    message = "A check failed during the period, and passed later."
    yield "earlier-failure", message, (f"{c.name} on {c.dataset}" for c in earlier)
    stopped = (r.dataset for r in report.runs if r.later and r.later.state in FAILURES)
    yield "failed-run", "The last run that was to write it did not succeed.", stopped
    written = (name for write in report.manual_writes for name in write.datasets)
    yield "manual-write", "It was written outside any known job during the period.", written
    ongoing = (each.place for each in report.incidents if each.resolved is None)
    yield "open-incident", "An incident was not resolved.", ongoing
    deprecated = (d.name for d in report.datasets if d.marks.deprecated)
    yield "deprecated", "It is marked deprecated, and still feeds the figure.", deprecated


def _lacks(report: AuditReport) -> Iterator[_Found]:
    unknown = (o.name for o in report.origins if o.kind not in _KNOWN)
    yield "unknown-origin", "A path ends in data of unknown origin, or kept by hand.", unknown
    unvouched = (o.name for o in report.origins if o.kind is OriginKind.SYSTEM)
    yield "not-authoritative", "A path ends at a source not marked authoritative.", unvouched
    manual = (d.name for d in report.datasets if d.manual and d.inputs)
    yield "manual-step", "The step is done by hand, or known only from a person's word.", manual
    steps = [d for d in report.datasets if d.transformations]
    yield "no-purpose", "No purpose is documented.", (d.name for d in steps if not d.documented)
    holders = [d for d in report.datasets if d.kind != "parameter"]
    yield "no-owner", "No owner is recorded.", (d.name for d in holders if not d.owners)
    carriers = [d for d in holders if d.effect != Effect.ROWS]
    checked, run = _checked(report), {each.id for each in report.runs}
    message = "No test or contract covers what it gives to the figure's value."
    yield "no-check", message, (d.name for d in carriers if d.id not in checked)
    warned = (f"{c.name} on {c.dataset}" for c in report.checks if c.state == "warned")
    yield "warning", "The last result of a check is a warning.", warned
    silent = (c.dataset for c in report.checks if c.state == "no-result")
    yield "no-result", "One of its checks has no recorded result.", silent
    made = (d for d in carriers if d.inputs and not d.manual and d.kind not in _NOT_RUN)
    yield "no-run", "No run that wrote it is recorded.", (d.name for d in made if d.id not in run)


def _checked(report: AuditReport) -> set[str]:
    """A test of a key says nothing of the amount beside it."""
    giving = {each.id: set(each.columns) for each in report.datasets}
    return {
        c.id
        for c in report.checks
        if c.kind != "sla" and (not (c.columns and giving[c.id]) or giving[c.id] & {*c.columns})
    }


def summary_of(report: AuditReport) -> str:
    exceptions = sum(each.exception for each in report.findings)
    lacks, gaps = len(report.findings) - exceptions, sum(gap.on_path for gap in report.gaps)
    found = (
        f"Found: {_counted(exceptions, 'exception')}, {_counted(lacks, 'weakness', 'es')} and "
        f"{_counted(gaps, 'gap')} in what is known of its path."
    )
    return " ".join((_steps(report), _sources(report.origins), _checks(report), found))


def _steps(report: AuditReport) -> str:
    steps = [d for d in report.datasets if d.transformations and d.effect != Effect.ROWS]
    if not steps:
        return "Nothing that is known feeds it."
    documented = sum(d.documented for d in steps) or "none"
    return f"It is made in {_counted(len(steps), 'step')}, {documented} with a documented purpose."


def _sources(origins: list[PathOrigin]) -> str:
    every = {each.id for each in origins if each.kind is not OriginKind.CONSTANT}
    vouched = len({each.id for each in origins if each.kind is OriginKind.AUTHORITATIVE}) or "none"
    if not every:
        return "It reads no source of data."
    return f"Its paths end at {_counted(len(every), 'source')}, {vouched} marked authoritative."


def _checks(report: AuditReport) -> str:
    counts = Counter(check.state for check in report.checks)
    told = [f"{counts[state]:,} {words}" for state, words in _RESULTS.items() if counts[state]]
    return f"Checks: {', '.join(told)}." if told else "No check covers it."


def _counted(count: int, noun: str, plural: str = "s") -> str:
    return f"{f'{count:,}' if count else 'no'} {noun}{'' if count == 1 else plural}"
