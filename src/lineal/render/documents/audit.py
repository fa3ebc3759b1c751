"""An audit report as a document."""

from collections.abc import Iterator
from datetime import UTC, datetime

from lineal.governance.audit.records import AuditCheck, AuditReport, AuditRuns
from lineal.governance.trust.records import OriginKind
from lineal.graph.runs import RunRecord
from lineal.model.phrases import counted, dotted, some_of
from lineal.render.documents import audit_steps
from lineal.render.documents.gaps import gaps_section
from lineal.render.documents.parts import Cell, Document, Section, Tone, facts, listing

_SCOPE = (
    "Evidence from code, logs and people's records, as Lineal knew them then. It does not check "
    "the figure's amount, and is no opinion on compliance with SOX, BCBS 239 or any other rule."
)
_GIVES = {"values": "Values", "rows": "Rows only", "unknown": "Not known"}
_KINDS = {"test": "Test", "contract": "Contract", "sla": "SLA"}
_STATES = {
    "passed": Cell("Passed", "good"),
    "warned": Cell("Warning", "warn"),
    "failed": Cell("Failed", "bad"),
    "no-result": Cell("No result", "warn"),
}
_RUN_STATES = {"FAIL": "Failed", "ABORT": "Aborted", "RUNNING": "Running"}
_EFFECTS = {
    "breaking": Cell("Breaking", "bad"),
    "changes-values": Cell("Values", "warn"),
    "changes-rows": Cell("Rows", "warn"),
}
_UNLOGGED = {
    "no-query-log": "Not known: no query log covers it.",
    "short-query-log": "The query logs show none, but cover only a part: see Gaps.",
}
_MOST_NAMED = 8


def document(report: AuditReport) -> Document:
    has_exception = any(finding.exception for finding in report.findings)
    tone: Tone = "bad" if has_exception else "warn" if report.findings else "plain"
    figure = next(each for each in report.datasets if each.id == report.id)
    kind = figure.kind.replace("_", " ") or "dataset"
    what = f"Column {report.column} of the {kind}" if report.column else f"The {kind}"
    return Document(
        "Audit report",
        dotted(report.name, report.column),
        Cell(report.summary, tone),
        facts(
            ("Figure", Cell(f"{what} {report.name}", id=report.id)),
            ("Type", report.type),
            ("Description", report.description),
            ("Owners", _owners(figure.owners)),
            ("Marked", ", ".join(figure.marks.labels)),
            ("As of", f"{_time(report.as_of, '%H:%M:%S')} UTC, at revision {report.revision}"),
            ("Period", f"{_time(report.since)} to {_time(report.as_of)} UTC"),
            ("Made", f"{_time(report.made)} UTC"),
            ("Scope", Cell(_SCOPE, "dim")),
        ),
        [
            _findings(report),
            audit_steps.diagram_section(report),
            _sources(report),
            *audit_steps.value_sections(report),
            *audit_steps.row_sections(report),
            _ownership(report),
            _handling(report),
            _checks(report),
            _runs(report),
            *_happenings(report),
            gaps_section(report.gaps),
        ],
    )


def _time(time: datetime | None, clock: str = "%H:%M") -> str:
    return time.astimezone(UTC).strftime(f"%Y-%m-%d {clock}") if time else ""


def _owners(owners: list[str]) -> Cell:
    return Cell(", ".join(owners)) if owners else Cell("None recorded", "warn")


def _findings(report: AuditReport) -> Section:
    rows = [
        (
            Cell("Exception", "bad") if each.exception else Cell("Weakness", "warn"),
            *(each.message, some_of(each.names, _MOST_NAMED)),
        )
        for each in report.findings
    ]
    return listing("Findings", ("Kind", "Finding", "Where"), rows, "None, in what is known.")


def _sources(report: AuditReport) -> Section:
    answers = {OriginKind.AUTHORITATIVE: "Yes", OriginKind.CONSTANT: "Not needed"}
    rows = [
        (
            *(Cell(each.name, id=each.id), ", ".join(each.columns), _GIVES.get(each.effect)),
            Cell(answers.get(each.kind, "No"), audit_steps.ORIGIN_TONES.get(each.kind, "warn")),
            each.reason,
        )
        for each in sorted(report.origins, key=lambda o: (o.kind == "constant", o.effect == "rows"))
    ]
    headings = "Source", "Columns", "Gives", "Authoritative", "Why"
    intro = "A path ends at the first authoritative dataset, or where nothing more is known."
    return listing("Sources", headings, rows, "None is known.", intro)


def _ownership(report: AuditReport) -> Section:
    rows = [
        (
            *(Cell(each.name, id=each.id), each.kind.replace("_", " "), _GIVES.get(each.effect)),
            *(_owners(each.owners), ", ".join(each.marks.labels)),
        )
        for each in report.datasets
    ]
    return listing("Owners", ("Dataset", "Kind", "Gives", "Owners", "Marked"), rows, "")


def _handling(report: AuditReport) -> Section:
    rows = [
        (
            Cell(dotted(dataset.name, each.column), id=dataset.id),
            each.classification,
            ", ".join(f"{tag} (masked)" if tag in each.masked else tag for tag in each.tags),
            *(each.handling, each.update_frequency),
        )
        for dataset in report.datasets
        for each in dataset.handling
    ]
    headings = "Data", "Classification", "Tags", "Handling", "Updated"
    empty = "No classification, tag, handling or update frequency is recorded on the path."
    rest = sum(not dataset.handling for dataset in report.datasets)
    intro = f"Nothing is recorded for {counted(rest, 'other dataset')} on the path." if rest else ""
    return listing("Data handling", headings, rows, empty, intro)


def _checks(report: AuditReport) -> Section:
    def remarks(check: AuditCheck) -> str:
        failures = f"Failed {counted(check.failures, 'time')} in the period."
        return " ".join(filter(None, (check.detail, failures if check.failures else None)))

    rows = [
        (
            *(Cell(each.dataset, id=each.id), ", ".join(each.columns)),
            *(f"{_KINDS[each.kind]} {each.name}", _STATES[each.state], _time(each.at)),
            remarks(each),
        )
        for each in report.checks
    ]
    headings = "Dataset", "Columns", "Check", "Result", "At (UTC)", "Remarks"
    intro = "The last result of each. Tests of columns with no say in the figure are left out."
    return listing("Checks", headings, rows, "No test, contract or SLA covers the path.", intro)


def _runs(report: AuditReport) -> Section:
    def told(run: RunRecord) -> str:
        return f"{_time(run.ended or run.time)}\nrun {run.run_id[-12:]}"

    def later(runs: AuditRuns) -> Cell | None:
        if (run := runs.later) is None:
            return None
        state = _RUN_STATES.get(run.state, "Reported")
        return Cell(f"{state} {told(run)}", "bad" if run.state in ("FAIL", "ABORT") else "warn")

    rows = [
        (
            *(Cell(each.dataset, id=each.id), each.job),
            told(each.succeeded) if each.succeeded else Cell("None", "warn"),
            *(each.succeeded.rows_out if each.succeeded else None, later(each)),
            f"{each.runs:,}" + (f", {each.failures:,} failed" if each.failures else ""),
        )
        for each in report.runs
    ]
    headings = "Dataset", "Job", "Last success (UTC)", "Rows", "Since then", "Runs in the period"
    return listing("Runs", headings, rows, "No run that wrote a dataset on the path is recorded.")


def _happenings(report: AuditReport) -> Iterator[Section]:
    changes = [
        (_time(c.learnt), c.revision, c.actor, c.place, c.message, _EFFECTS.get(c.severity))
        for c in report.changes
    ]
    headings = ["Learnt (UTC)", "Revision", "By", "Where", "Change", "Effect"]
    intro = "A change to code is dated by the scan that found it, and is by whoever scanned."
    yield listing("Changes in the period", headings, changes, "None is recorded.", intro)
    writes = [
        (
            _time(each.time),
            f"{each.user or 'Unknown'}{f' ({each.application})' if each.application else ''}",
            *(", ".join(each.datasets), each.rows, Cell(each.text, "code")),
        )
        for each in report.manual_writes
    ]
    headings = ["Time (UTC)", "User", "Dataset", "Rows", "Statement"]
    unseen = (_UNLOGGED[gap.kind] for gap in report.gaps if gap.kind in _UNLOGGED)
    empty = next(unseen, "The query logs show none.")
    intro = "Logged writes that belong to no known job. Their values are masked."
    yield listing("Manual writes in the period", headings, writes, empty, intro)
    incidents = [
        (
            *(each.id, each.place, each.title or each.kind.capitalize(), _time(each.opened)),
            _time(each.resolved) or Cell("Not resolved", "bad"),
        )
        for each in report.incidents
    ]
    headings = ["Number", "Where", "What", "Opened (UTC)", "Resolved"]
    empty = "None is recorded. They are only opened while Lineal monitors the data."
    yield listing("Incidents in the period", headings, incidents, empty)
