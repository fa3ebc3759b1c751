"""The checks before a training, and the changes, consumers and uses after it."""

from collections.abc import Iterator

from lineal.governance.models.inflow import Inflow
from lineal.governance.models.inputs import Inputs
from lineal.governance.models.records import ModelConsumer, ModelRun, TrainingCheck, UpstreamChange
from lineal.governance.models.versions import Training, Trainings, run_records
from lineal.graph.reach import impact
from lineal.graph.reported import graph_keys, keys_of_reported
from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.model.runs import Role, Run, number_of, time_of
from lineal.monitoring.code_changes import changes_above
from lineal.monitoring.runs.checks import verdicts_of
from lineal.monitoring.runs.jobs import end_of
from lineal.scan.projecting import folded
from lineal.sources.openlineage import learning
from lineal.sources.openlineage.folding import FoldedRun
from lineal.store.contract_checks import Checks
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

MOST_RUNS_READ = 5_000


def checks_before(snapshot: Snapshot, inflow: Inflow, training: Training) -> list[TrainingCheck]:
    """Only those of what reaches the model. Failures come first."""
    found: dict[tuple[object, ...], TrainingCheck] = {}
    if training.began is None or training.ended is None:
        return []
    runs = [*_last_checks(snapshot, inflow, training.began)]
    for run, at in (*runs, *[(training.run, training.ended)] * bool(training.run)):
        assert run is not None
        for key, check in _results(snapshot, run, at):
            column = _column_key(inflow, key, check.column)
            if run is training.run or inflow.spot(key, column):
                found[key, column, check.check] = check
    results = [*found.values(), *_contract_checks(snapshot, inflow, training.began)]
    return sorted(results, key=lambda c: (c.passed, c.name or "", c.column or "", c.check))


def _last_checks(snapshot: Snapshot, inflow: Inflow, at: int) -> Iterator[tuple[FoldedRun, int]]:
    """Each job's last run with checks, oldest first."""
    names = [
        name for key in inflow.datasets for name in (key, *(n[0] for n in snapshot.links(key)))
    ]
    reported = keys_of_reported(snapshot, snapshot.log.datasets_with_leaf({n.leaf for n in names}))
    numbers = [number for number, key in reported.items() if inflow.spot(key, "")]
    runs, _ = snapshot.log.find_runs(RunFilter(dataset_ids=numbers, until=at), MOST_RUNS_READ)
    last = {run.job_id: run for run in reversed(runs) if run.checks and end_of(run) <= at}
    opened = folded(snapshot.log, last.values())
    yield from ((opened[run.id], end_of(run)) for run in sorted(last.values(), key=end_of))


def _results(
    snapshot: Snapshot, run: FoldedRun, at: int
) -> Iterator[tuple[DatasetKey | None, TrainingCheck]]:
    checks = verdicts_of(run)
    keys = graph_keys(snapshot, {check.dataset for check in checks if check.dataset})
    datasets = snapshot.datasets(set(keys.values()))
    for check in sorted(checks, key=lambda each: not each.passed):
        key = keys.get(check.dataset or ("", ""))
        name = datasets[key].name if key else None
        yield key, TrainingCheck(check.name, name, check.column, bool(check.passed), time_of(at))


def _column_key(inflow: Inflow, key: DatasetKey | None, name: str | None) -> str:
    dataset, lower = inflow.namer.datasets.get(key) if key else None, (name or "").lower()
    columns = dataset.columns if dataset else ()
    return next((each.key for each in columns if each.name.lower() == lower), lower)


def _contract_checks(snapshot: Snapshot, inflow: Inflow, at: int) -> Iterator[TrainingCheck]:
    for (key, contract), outcomes in Checks(snapshot).of(set(inflow.datasets)).items():
        if outcome := next((each for each in outcomes if each.at <= at), None):
            name, time = inflow.namer.dataset(key), time_of(outcome.at)
            if not outcome.breaches:
                yield TrainingCheck(f"contract {contract}", name, None, True, time)
            for each in outcome.breaches:
                if inflow.spot(key, _column_key(inflow, key, each.column)):
                    check = f"contract {contract}: {each.rule}"
                    yield TrainingCheck(check, name, each.column, False, time)


def changes_since(
    snapshot: Snapshot, inputs: Inputs, ways: tuple[Inflow, Inflow], since: int
) -> list[UpstreamChange]:
    """To code and schemas on the way that the data took then, or takes now. Newest first."""
    found = {}
    roots = snapshot.datasets(inputs.data) if inputs.revision != snapshot.revision else {}
    for root in roots:
        for signal, revision in changes_above(snapshot, root.uuid, since):
            key, way = signal.dataset, next((w for w in ways if w.spot(*signal.place)), None)
            if key and way:
                place = way.namer.dataset(key), way.namer.column(key, signal.column)
                change = UpstreamChange(*place, signal.reason, time_of(signal.at), revision)
                found[revision, place, signal.reason] = change
    return sorted(found.values(), key=lambda each: (-each.revision, each.name, each.column or ""))


def consumers_of(snapshot: Snapshot, model: Dataset) -> list[ModelConsumer]:
    """Nearest first."""
    below = impact(snapshot, model.key.uuid)
    keys = [key for node in below.nodes for key in snapshot.with_uuid(node.id)]
    datasets = snapshot.datasets(keys)
    uses = [use for use in snapshot.uses([model.key, *keys]) if use.user == "job"]
    trainers = {use.name for use in uses if use.writes and use.dataset == model.key}
    jobs = {use.name for use in uses if not use.writes} - trainers
    owners = {job.name: list(job.owners) for job in snapshot.jobs(jobs)}
    return [
        *(
            ModelConsumer(d.name, d.kind, d.key.uuid, [*d.owners])
            for d in map(datasets.get, keys)
            if d
        ),
        *(ModelConsumer(job, "job", None, owners.get(job, [])) for job in sorted(jobs)),
        *(ModelConsumer(each.name, "reader") for each in below.readers),
    ]


def uses_of(snapshot: Snapshot, trainings: Trainings, training: Training | None) -> list[ModelRun]:
    """Runs that read the model and name this version, or name none while it was the newest."""
    wanted = RunFilter(dataset_ids=trainings.numbers, role=Role.INPUT)
    own = {each.record.run_id for each in trainings.versions}
    runs = [run for run in snapshot.log.find_runs(wanted, MOST_RUNS_READ)[0] if run.id not in own]
    opened = folded(snapshot.log, runs if training else [])

    def is_use(run: Run) -> bool:
        inputs = opened[run.id].inputs.items()
        read = [each for key, each in inputs if number_of(*key) in trainings.numbers]
        if stated := next(filter(None, (learning.version_in(each.facets) for each in read)), ""):
            return training is not None and stated == training.record.version
        paths = {learning.version_in_path(each.raw[1]) for each in read} - {""}
        earlier = (v for v in trainings.versions if (v.ended or 0) <= run.at)
        return next((v for v in earlier if not paths or v.in_path in paths), None) is training

    return run_records(snapshot, [run for run in runs if training is None or is_use(run)])
