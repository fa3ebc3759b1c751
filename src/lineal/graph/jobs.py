"""Jobs: those that events report, and the procedures and scripts that scans find."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from lineal.graph.editor import Edited, Editor
from lineal.graph.past_jobs import reported_jobs
from lineal.graph.records import Namer
from lineal.graph.reported import keys_of_reported, one_job
from lineal.graph.runs import RunRecord, run_records
from lineal.model.jobs import Job, Use, job_id
from lineal.model.names import DatasetKey
from lineal.model.runs import ReportedJob, Role, number_of
from lineal.scan.projecting import Projection, registers_of
from lineal.scan.updating import Update
from lineal.sources.openlineage import descriptions, facets, intake
from lineal.sources.openlineage.definitions import owners_in
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

NOT_YET_RUN = "NEW"
_RECENT_RUNS = 20


@dataclass(slots=True)
class JobSummary:
    """`state` is that of its newest run, or NEW where it has not yet run.

    One that a scan found has no namespace.
    """

    id: str
    name: str
    namespace: str | None
    kind: str
    state: str = NOT_YET_RUN
    last_run: RunRecord | None = None
    parent: str | None = None
    parent_id: str | None = None
    schedule: str | None = None
    streaming: bool = False
    description: str | None = None
    owners: list[str] = field(default_factory=list)
    tags: list[str] = field(default_factory=list)
    inputs: list[str] = field(default_factory=list)
    outputs: list[str] = field(default_factory=list)
    input_ids: list[str] = field(default_factory=list)
    output_ids: list[str] = field(default_factory=list)


@dataclass(slots=True)
class Jobs:
    jobs: list[JobSummary]


@dataclass(slots=True)
class JobDetails:
    """`lineage_run_id` is the run that gives its edges in the graph."""

    job: JobSummary
    children: list[JobSummary]
    runs: list[RunRecord]
    lineage_run_id: str | None
    sql: str | None
    code: str | None
    facets: dict[str, Any]


def jobs(snapshot: Snapshot, *, top_level: bool = False) -> Jobs:
    """Every job, with the state of its newest run and the datasets that it reads and writes."""
    listed = [job for job in reported_jobs(snapshot).values() if job.listed]
    found = _summaries(snapshot, listed, snapshot.jobs(), snapshot.uses(), with_scanned=True)
    if top_level:
        ids = {each.id for each in found}
        found = [each for each in found if each.parent_id not in ids]
    return Jobs(sorted(found, key=lambda each: (each.name, each.namespace or "")))


def job(snapshot: Snapshot, name: str) -> JobDetails:
    """One reported job, with its tasks, SQL and recent runs."""
    every = reported_jobs(snapshot)
    own = every[one_job(snapshot, name)]
    children = [
        each
        for each in every.values()
        if each.listed and descriptions.parent_job(_values(each)) == (own.namespace, own.name)
    ]
    family = [own, *sorted(children, key=lambda each: each.name)]
    summary, *below = _summaries(snapshot, family, snapshot.jobs(), snapshot.uses())
    values = _values(own)
    sql = facets.read(values, "sql", facets.Sql)
    code = facets.read(values, "sourceCodeLocation", facets.CodeLocation) or facets.CodeLocation()
    recent, _ = snapshot.log.find_runs(RunFilter(job_ids=[own.id]), _RECENT_RUNS)
    return JobDetails(
        *(summary, below, run_records(snapshot, recent), own.lineage_run_id),
        *(sql.query if sql else None, code.url or code.path),
        {name: value for name, value in values.items() if not name.startswith(" ")},
    )


def writers_of(snapshot: Snapshot, keys: Collection[DatasetKey]) -> list[JobSummary]:
    """The jobs that write these datasets, and their parents."""
    in_graph, uses = snapshot.writing(keys)
    ids = {number_of(each.namespace, each.name) for each in in_graph if each.namespace}
    reported = reported_jobs(snapshot, ids)
    parents = filter(None, (descriptions.parent_job(_values(each)) for each in reported.values()))
    reported |= reported_jobs(snapshot, {number_of(*each) for each in parents} - ids)
    return _summaries(snapshot, reported.values(), in_graph, uses, with_scanned=True)


def retire_job(editor: Editor, name: str) -> Edited:
    """Takes a job that has stopped out of the graph. Its runs stay, and a new one restores it."""
    snapshot = editor.writer.snapshot()
    number = one_job(snapshot, name)
    own = snapshot.log.job_names([number])[number]
    projection, message = Projection(editor.writer.log), f"Retired the job {own[1]}."
    projection.retire_job(own, intake.stamp_at(datetime.now(UTC)))
    applied = Update(editor.writer).apply(projection.finish(), editor.actor, message)
    return Edited(message, applied.revision)


def _values(reported: ReportedJob) -> dict[str, Any]:
    return descriptions.values_of(registers_of(reported.registers))


def _summaries(
    snapshot: Snapshot,
    reported: Collection[ReportedJob],
    in_graph: list[Job],
    uses: list[Use],
    with_scanned: bool = False,
) -> list[JobSummary]:
    newest = snapshot.log.runs([each.last_run_id for each in reported if each.last_run_id])
    runs = {each.run_id: each for each in run_records(snapshot, list(newest.values()))}
    found = [_summary(each, runs.get(each.last_run_id or "")) for each in reported]
    if with_scanned:
        kinds = {each.name: each.kind for each in in_graph if not each.namespace}
        found += [JobSummary(name, name, None, kind) for name, kind in kinds.items()]
    ids = {each.origin: job_id(each.namespace, each.name) for each in in_graph if each.namespace}
    touched = _touched_by_attempts(snapshot, reported)
    for use in uses:
        if use.user == "job":
            touched[ids.get(use.origin, use.name), use.writes].add(use.dataset)
    namer = Namer(snapshot.datasets({key for keys in touched.values() for key in keys}))
    for each in found:
        inputs, outputs = (sorted(touched[each.id, w], key=namer.dataset) for w in (False, True))
        each.inputs, each.input_ids = [*map(namer.dataset, inputs)], [k.uuid for k in inputs]
        each.outputs, each.output_ids = [*map(namer.dataset, outputs)], [k.uuid for k in outputs]
    return found


def _touched_by_attempts(
    snapshot: Snapshot, reported: Collection[ReportedJob]
) -> dict[tuple[str, bool], set[DatasetKey]]:
    """What the newest runs named, for jobs that give the graph no lineage."""
    jobs = {
        each.last_run_id: job_id(each.namespace, each.name)
        for each in reported
        if each.last_run_id and not each.lineage_run_id
    }
    moved = snapshot.log.transfers(jobs)
    rows = snapshot.log.datasets({each.dataset_id for each in moved})
    keys = keys_of_reported(snapshot, rows.values())
    found: dict[tuple[str, bool], set[DatasetKey]] = defaultdict(set)
    for each in moved:
        if (row := rows.get(each.dataset_id)) is not None:
            key = keys.get(row.id) or DatasetKey(row.namespace, row.name)
            found[jobs[each.run_id], each.role == Role.OUTPUT].add(key)
    return found


def _summary(reported: ReportedJob, last_run: RunRecord | None) -> JobSummary:
    values = _values(reported)
    job_type = facets.read(values, "jobType", facets.JobType) or facets.JobType()
    documentation = facets.read(values, "documentation", facets.Documentation)
    parent = descriptions.parent_job(values)
    return JobSummary(
        job_id(reported.namespace, reported.name),
        *(reported.name, reported.namespace, job_type.kind),
        state=last_run.state if last_run else NOT_YET_RUN,
        last_run=last_run,
        parent=parent[1] if parent else None,
        parent_id=job_id(*parent) if parent else None,
        schedule=values.get(descriptions.SCHEDULE),
        streaming=job_type.is_streaming,
        description=documentation.description if documentation else None,
        owners=owners_in(values),
        tags=facets.tags_in(values),
    )
