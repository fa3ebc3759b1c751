"""A model's versions, from the runs that wrote it and from YAML."""

from dataclasses import dataclass, field

from lineal.governance.models.records import ModelRun, ModelVersion
from lineal.graph.reported import reported_as
from lineal.model.datasets import Dataset
from lineal.model.errors import NameLookupError
from lineal.model.runs import Role, Run, RunState, microseconds, number_of, time_of
from lineal.monitoring.forecasts import DAY
from lineal.monitoring.runs.jobs import FAILURES, end_of
from lineal.scan.projecting import folded
from lineal.sources.curated_models import CuratedVersion
from lineal.sources.model_declarations import MODEL_KEY, Declaration, declaration_of
from lineal.sources.openlineage import learning
from lineal.sources.openlineage.descriptions import is_drop
from lineal.sources.openlineage.folding import FoldedRun, Touched
from lineal.sources.openlineage.secrets import scrubbed
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

MOST_LISTED = 20
_ID_SHOWN, _SHORTEST_ID = 12, 6


@dataclass(slots=True)
class Training:
    """Times are microseconds. Of a training whose day alone is known, they are its two ends."""

    record: ModelVersion
    began: int | None = None
    ended: int | None = None
    run: FoldedRun | None = None
    output: Touched | None = None
    declared: CuratedVersion | None = None

    @property
    def in_path(self) -> str:
        return learning.version_in_path(self.output.raw[1]) if self.output else ""


@dataclass(slots=True)
class Trainings:
    """Newest first. `numbers` are the model's ids in runs."""

    versions: list[Training] = field(default_factory=list)
    failed: list[ModelRun] = field(default_factory=list)
    numbers: set[int] = field(default_factory=set)

    @property
    def records(self) -> list[ModelVersion]:
        return [each.record for each in self.versions[:MOST_LISTED]]

    def chosen(self, model: str, version: str | None) -> Training | None:
        """By its number, with or without a `v`, or by a start or end of its run's id."""
        if version is None:
            return next(iter(self.versions), None)
        typed = version.strip()
        exact = (each for each in self.versions if each.record.version == typed)
        alike = (each for each in self.versions if _is_called(each.record, typed.lower()))
        if found := next(exact, None) or next(alike, None):
            return found
        hint = "Its newest versions are:" if self.versions else "None is recorded: leave it out."
        known = [each.version for each in self.records]
        raise NameLookupError(f"{model} has no version {version}.", hint, known)


def _is_called(record: ModelVersion, typed: str) -> bool:
    run = (record.run_id or "") if len(typed) >= _SHORTEST_ID else ""
    is_run = bool(run) and (run.startswith(typed) or run.endswith(typed))
    return is_run or record.version.lower().removeprefix("v") == typed.removeprefix("v")


def declarations_of(snapshot: Snapshot, model: Dataset) -> list[Declaration]:
    keys = snapshot.goes_by([model.key]).values()
    origins = [o for _, o, claim in snapshot.claims(keys) if claim.kind == "model"]
    stored = (d for o in origins if MODEL_KEY in o.key for d in snapshot.definitions(*o))
    return list(filter(None, map(declaration_of, stored)))


def trainings_of(snapshot: Snapshot, model: Dataset) -> Trainings:
    found = Trainings(numbers={each.id for each in reported_as(snapshot, model)})
    runs, _ = snapshot.log.find_runs(RunFilter(dataset_ids=found.numbers, role=Role.OUTPUT), 0)
    # A pipeline and its step may both report the model.
    parents = {run.parent_id for run in runs}
    runs = [run for run in runs if run.id not in parents]
    found.failed = run_records(snapshot, [run for run in runs if run.state in FAILURES])
    done = [run for run in runs if run.state == RunState.COMPLETE]
    opened = folded(snapshot.log, done)
    found.versions = list(filter(None, (_of_run(r, opened[r.id], found.numbers) for r in done)))
    for declaration in declarations_of(snapshot, model):
        for declared in declaration.model.versions if declaration.model else ():
            _add_declared(found.versions, declared)
    # Where a time is missing, only the order in YAML tells which is the newest.
    if all(each.began is not None for each in found.versions):
        found.versions.sort(key=lambda each: -(each.began or 0))
    else:
        found.versions.sort(key=lambda each: each.run is None)
    return found


def run_records(snapshot: Snapshot, runs: list[Run]) -> list[ModelRun]:
    jobs = snapshot.log.job_names({run.job_id for run in runs})
    return [ModelRun(jobs[run.job_id][1], run.id, run.state, time_of(run.at)) for run in runs]


def _of_run(row: Run, run: FoldedRun, numbers: set[int]) -> Training | None:
    outputs = [each for key, each in run.outputs.items() if number_of(*key) in numbers]
    if not outputs or all(map(is_drop, outputs)):
        return None
    output = max(outputs, key=lambda each: bool(learning.version_in(each.facets)))
    stated = learning.version_in(output.facets) or learning.version_in_path(output.raw[1])
    record = ModelVersion(
        stated or run.id[-_ID_SHOWN:],
        *(time_of(end_of(row)), run.job[1] if run.job else None, run.id),
        learning.parameters_in(run.facets) | learning.parameters_in(output.facets),
        learning.metrics_in(run.facets) | learning.metrics_in(output.facets),
    )
    return Training(record, row.at, end_of(row), run, output)


def _add_declared(versions: list[Training], declared: CuratedVersion) -> None:
    """YAML fills in what the run of the same version left out."""
    bare = declared.version.removeprefix("v")
    training = next((v for v in versions if v.record.version.removeprefix("v") == bare), None)
    if training is None:
        training = Training(ModelVersion(declared.version, declared.trained, None, None, {}, {}))
        if declared.trained:
            is_day = len(declared.trained_at) <= len("2026-01-31")
            training.began = microseconds(declared.trained)
            training.ended = training.began + (DAY - 1) * is_day
        versions.insert(0, training)
    training.declared, record = declared, training.record
    given = {name: learning.as_text(value) for name, value in declared.parameters.items()}
    record.parameters = scrubbed(given) | record.parameters
    record.metrics = declared.metrics | record.metrics
