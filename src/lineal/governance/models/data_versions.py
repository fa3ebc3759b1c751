"""Which state of its data a training saw."""

from lineal.governance.models.inflow import Inflow
from lineal.governance.models.inputs import Inputs, Read
from lineal.governance.models.records import TrainingData
from lineal.governance.models.versions import Training
from lineal.graph.reported import reported_as
from lineal.model.datasets import MODELS_NAMESPACE, Dataset
from lineal.model.edges import Effect
from lineal.model.runs import Role, Run, RunState, number_of, time_of
from lineal.monitoring.runs.jobs import end_of
from lineal.scan.projecting import folded
from lineal.sources.openlineage import facets, learning
from lineal.sources.openlineage.measures import volume_of
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

_ID_SHOWN = 12
# Enough to look past the runs that began before a training and ended after.
_WRITES_READ = 50


def training_data(
    snapshot: Snapshot, inputs: Inputs, inflow: Inflow, training: Training | None
) -> tuple[list[TrainingData], list[str]]:
    """And the names of those that were written while the training may have been reading."""
    found, overlapping = [], []
    known = snapshot.datasets(inputs.data)
    used = {spot[:2] for spot in inflow.walked.depths if spot.effect is Effect.VALUES}
    for key, read in inputs.data.items():
        dataset = inflow.namer.datasets[key]
        if _is_only_a_list(dataset, read):
            continue
        data = TrainingData(dataset.name, key.uuid if key in known else None, rows=read.rows)
        if training and key in known and _add_writes(data, snapshot, known[key], training):
            overlapping += [] if read.version else [data.name]
        if read.version:
            _take_stated(data, read)
        others = (p for p in inflow.personal_tags if p[0] == key and p[1] and p not in used)
        data.other_personal = sorted(inflow.namer.column(*place) or "" for place in others)
        found.append(data)
    return found, overlapping


def _is_only_a_list(dataset: Dataset, read: Read) -> bool:
    """A declared feature set holds no data. The tables behind it do."""
    is_declared = dataset.key.namespace == MODELS_NAMESPACE and dataset.kind == "feature_set"
    return is_declared and not read.version


def _take_stated(data: TrainingData, read: Read) -> None:
    """A training may read an older version than the last one written."""
    if data.version != read.version:
        data.rows = read.rows
        data.rows_written = data.job = data.run_id = data.written = None
    data.version, data.basis = read.version, "stated"


def _add_writes(data: TrainingData, snapshot: Snapshot, own: Dataset, training: Training) -> bool:
    """Returns whether a write overlaps the training."""
    began, ended = training.began, training.ended
    numbers = {each.id for each in reported_as(snapshot, own)}
    if began is None or ended is None or not numbers:
        return False

    def writes(limit: int, since: int | None, until: int | None) -> tuple[list[Run], int]:
        wanted = RunFilter(None, numbers, Role.OUTPUT, [RunState.COMPLETE], since, until)
        return snapshot.log.find_runs(wanted, limit)

    earlier, during = writes(_WRITES_READ, None, began + 1)[0], writes(2, began + 1, ended + 1)[0]
    others = [run for run in (*during, *earlier) if run.id != training.record.run_id]
    if before := [run for run in others if end_of(run) <= began]:
        _take_write(data, snapshot, before, numbers)
    data.writes_since = writes(1, ended + 1, None)[1]
    parent = training.run.parent_id if training.run else None
    return any(end_of(run) > began and run.id != parent for run in others)


def _take_write(data: TrainingData, snapshot: Snapshot, runs: list[Run], numbers: set[int]) -> None:
    """The job that made an Iceberg commit ends after it, and the snapshot is the better name."""
    runs = sorted(runs, key=end_of, reverse=True)
    last, opened = runs[0], folded(snapshot.log, runs[:2])
    run = opened[last.id]
    output = next(each for key, each in run.outputs.items() if number_of(*key) in numbers)
    data.job, data.run_id, data.written = run.job and run.job[1], run.id, time_of(end_of(last))
    data.rows_written = volume_of(output).rows
    data.version, data.basis = learning.version_in(output.facets) or run.id[-_ID_SHOWN:], "run"
    for commit in (opened[r.id] for r in runs[:2] if end_of(r) >= last.at or last.started is None):
        tags = dict(tag.partition(":")[::2] for tag in facets.tags_in(commit.facets))
        if commit.job and commit.job[0] == "iceberg" and "snapshot" in tags:
            data.version, data.basis = tags["snapshot"], "snapshot"
            total = tags.get("total-records", "")
            data.rows = int(total) if data.rows is None and total.isdecimal() else data.rows
            return
