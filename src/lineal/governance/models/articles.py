"""Articles 12 to 14 of Regulation (EU) 2024/1689 in paraphrase, with evidence for each point."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from lineal.governance.models.records import ActPoint, ModelReport, TrainingData
from lineal.model.phrases import in_utc, some_of

NOTICE = (
    "This report is evidence from recorded lineage and from what people have declared. It makes "
    "no claim of compliance with the EU AI Act, and is no legal advice. Articles 12 to 14 bind "
    "high-risk AI systems, of which a model is only a part. They are paraphrased here."
)
TITLES = {
    12: "Record-keeping",
    13: "Transparency and information to deployers",
    14: "Human oversight",
}
_NAMES_SHOWN = 6

_Evidence = Callable[[ModelReport], Iterable[str | None]]


def _when(time: datetime | None) -> str:
    return in_utc(time) if time else "an unknown time"


def data_version(data: TrainingData) -> str:
    known = {"stated": "version {}", "snapshot": "snapshot {}", "run": "version {}"}
    is_unnamed = data.basis == "run" and (data.run_id or "").endswith(data.version or "")
    return ("run {}" if is_unnamed else known.get(data.basis, "unknown")).format(data.version)


def _logs(report: ModelReport) -> Iterator[str]:
    """What YAML declares was not logged automatically."""
    if (version := report.version) and version.run_id:
        yield f"Training: run {version.run_id} of {version.job}, ended {_when(version.trained)}."
    if failed := report.failed_trainings:
        yield f"Failed trainings are kept too, the last from {_when(failed[0].at)}."


def _risks(report: ModelReport) -> Iterator[str]:
    if report.checks:
        failed = sum(not each.passed for each in report.checks)
        yield f"Checks at the training: {len(report.checks):,}, of which {failed:,} failed."
    if report.faults_at_training:
        yield f"Faults upstream at the training: {len(report.faults_at_training):,}."
    if report.changes:
        yield f"Changes upstream since the training: {len(report.changes):,}."


def _monitoring(report: ModelReport) -> Iterator[str]:
    if lasting := [each for each in report.risks if each.ongoing]:
        yield f"Faults upstream now: {len(lasting):,}."
    if written := [each.name for each in report.data if each.writes_since]:
        yield f"Runs have written the data since: {some_of(written, _NAMES_SHOWN)}."


def _uses(report: ModelReport) -> Iterator[str]:
    if report.uses:
        last = report.uses[0]
        yield f"Runs that read it: {report.use_count:,}, last {last.job} at {_when(last.at)}."


def _owners(report: ModelReport) -> Iterator[str]:
    if report.owners:
        yield f"Owner: {', '.join(report.owners)}."


def _metrics(report: ModelReport) -> Iterator[str]:
    if report.version and report.version.metrics:
        yield some_of(
            [f"{name} {value:g}" for name, value in sorted(report.version.metrics.items())],
            _NAMES_SHOWN,
        )


def _data(report: ModelReport) -> Iterator[str]:
    if report.data:
        names = [f"{each.name} ({data_version(each)})" for each in report.data]
        yield f"Data: {some_of(names, _NAMES_SHOWN)}."
    if count := sum(each.role == "feature" for each in report.features):
        yield f"Features: {count:,}, each with its source columns."
    if report.personal_data:
        columns = dict.fromkeys(each.column or each.name for each in report.personal_data)
        yield f"Personal data: {some_of(list(columns), _NAMES_SHOWN)}."


def _consumers(report: ModelReport) -> Iterator[str]:
    if report.human_oversight:
        yield "Only as far as the declared measures say so."
    if report.human_oversight and report.consumers:
        names = [each.name for each in report.consumers]
        yield f"A stop would concern: {some_of(names, _NAMES_SHOWN)}."


def _nothing(_: ModelReport) -> Iterable[str]:
    return ()


_POINTS: list[tuple[str, str, _Evidence]] = [
    ("12(1)", "Events are logged automatically over the system's lifetime.", _logs),
    ("12(2)(a)", "Logs help to spot risks and substantial modifications.", _risks),
    ("12(2)(b)", "Logs support monitoring once it is on the market.", _monitoring),
    ("12(2)(c)", "Logs let deployers monitor its operation.", _uses),
    ("12(3)", "Remote biometric identification logs each use and who verified it.", _nothing),
    ("13(3)(a)", "Who the provider is, and how to reach them.", _owners),
    ("13(3)(b)", "Its intended purpose.", lambda r: [r.purpose]),
    ("13(3)(b)", "Its accuracy, with the metrics.", _metrics),
    ("13(3)(b)", "Its robustness and cybersecurity.", _nothing),
    (
        "13(3)(b)",
        "Its limitations, and circumstances that lead to risks.",
        lambda r: [r.limitations],
    ),
    ("13(3)(b)", "How it performs for particular groups, and how to read its output.", _nothing),
    ("13(3)(b)", "Its input data, and the data that it was trained and tested on.", _data),
    ("13(3)(c)", "Changes that the provider has determined in advance.", _nothing),
    ("13(3)(d)", "The measures for human oversight.", lambda r: [r.human_oversight]),
    (
        "13(3)(e)",
        "The resources that it needs, its lifetime and its maintenance.",
        lambda r: [r.update_frequency and f"Update frequency: {r.update_frequency}."],
    ),
    ("13(3)(f)", "How deployers collect, store and read its logs.", _nothing),
    ("14(1)-(3)", "People can oversee it, as its risks require.", lambda r: [r.human_oversight]),
    (
        "14(4)(a)",
        "They understand its abilities and limits, and can notice anomalies.",
        lambda r: [r.limitations, *_monitoring(r)],
    ),
    ("14(4)(b)-(c)", "They stay aware of automation bias, and read its output rightly.", _nothing),
    ("14(4)(d)-(e)", "They can disregard or override its output, and stop it.", _consumers),
    ("14(5)", "Two people confirm each remote biometric identification.", _nothing),
]


def articles(report: ModelReport) -> list[ActPoint]:
    return [
        ActPoint(int(point[:2]), point, asks, [each for each in evidence(report) if each])
        for point, asks, evidence in _POINTS
    ]
