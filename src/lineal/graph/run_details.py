"""One run, step by step, with all that its events state."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from lineal.graph.past_jobs import reported_jobs
from lineal.graph.record_counts import RecordCounts, record_counts
from lineal.graph.reported import graph_keys
from lineal.graph.runs import RunRecord, run_records
from lineal.model.edges import DIRECT_SUBTYPES
from lineal.model.errors import NameLookupError
from lineal.model.runs import Run, RunKind, time_of
from lineal.scan.projecting import folded, registers_of
from lineal.sources.openlineage import descriptions, facets, intake
from lineal.sources.openlineage.definitions import JobLineage, lineage_of
from lineal.sources.openlineage.folding import FoldedRun, Touched, decoded
from lineal.sources.openlineage.measures import checks_of, run_rows, volume_of
from lineal.sources.openlineage.naming import RawName
from lineal.sources.openlineage.stated import Names, stated_by
from lineal.store.snapshot import Snapshot

MAX_STEPS = 20_000
MAX_WINDOWS = 1_000
_SHORTEST_ID = 6


@dataclass(slots=True)
class Step:
    """A run below another, in order of time. `offset` is in seconds from that one's start."""

    run: RunRecord
    depth: int
    offset: float | None
    slowest: bool = False


@dataclass(slots=True)
class RunDataset:
    """Named as the event names it. `dataset` is its id in the graph, if it is there."""

    namespace: str
    name: str
    dataset: str | None
    rows: int | None
    bytes: int | None
    files: int | None
    facets: dict[str, Any]


@dataclass(slots=True)
class StatedEdge:
    """With no columns it is between datasets. A null `target_column` is the whole dataset."""

    source: str
    source_column: str | None
    target: str
    target_column: str | None
    type: str | None = None
    subtype: str | None = None
    inferred: bool = False


@dataclass(slots=True)
class CheckRecord:
    """`passed` is null for one that was skipped."""

    name: str
    dataset: str | None
    column: str | None
    passed: bool | None
    severity: str | None
    expected: str | None
    actual: str | None


@dataclass(slots=True)
class Window:
    """What a stream reported for the `seconds` up to `end`."""

    end: datetime
    seconds: float | None
    rows_in: int | None
    rows_out: int | None


@dataclass(slots=True)
class RunDetails:
    """`edges` are what the events state, whether or not the run succeeded."""

    run: RunRecord
    parent: RunRecord | None
    records: RecordCounts
    steps: list[Step]
    inputs: list[RunDataset]
    outputs: list[RunDataset]
    edges: list[StatedEdge]
    checks: list[CheckRecord]
    windows: list[Window]
    streaming: bool
    sql: str | None
    error: str | None
    stack_trace: str | None
    schedule: str | None
    scheduled_for: str | None
    waits_for: list[str]
    external_query: str | None
    tags: list[str]
    facets: dict[str, Any]
    job_facets: dict[str, Any]
    warnings: list[str]


def run(snapshot: Snapshot, run_id: str) -> RunDetails:
    """One run with its steps, datasets and checks, by its id or a unique start or end of that."""
    row = find_run(snapshot, run_id)
    whole = folded(snapshot.log, [row])[row.id]
    view, own, of_job = whole.view, whole.facets, whole.job_facets
    parent = snapshot.log.runs([row.parent_id or ""]).values()
    record, *above = run_records(snapshot, [row, *parent])
    lineage = lineage_of(whole, attempts=True)
    touched = (*view.inputs.values(), *view.outputs.values())
    ids = {raw: key.uuid for raw, key in graph_keys(snapshot, [t.raw for t in touched]).items()}
    error = facets.read(own, "errorMessage", facets.ErrorMessage)
    nominal = facets.read(own, "nominalTime", facets.NominalTime) or facets.NominalTime()
    waits = facets.read(own, "jobDependencies", facets.JobDependencies) or facets.JobDependencies()
    query = facets.read(own, "externalQuery", facets.ExternalQuery)
    job = descriptions.values_of(
        registers_of(reported_jobs(snapshot, [row.job_id])[row.job_id].registers)
    )
    every = (own, of_job, *(each.facets for each in touched))
    return RunDetails(
        run=record,
        parent=above[0] if above else None,
        records=record_counts(own, [each.facets for each in touched], record.rows_in),
        steps=_steps(snapshot, record),
        inputs=[_dataset(each, ids) for each in view.inputs.values()],
        outputs=[_dataset(each, ids) for each in view.outputs.values()],
        edges=list(_edges(snapshot, lineage)),
        checks=[CheckRecord(c.name, c.dataset and c.dataset[1], *c[2:]) for c in checks_of(whole)],
        windows=list(_windows(snapshot, whole)) if whole.job_type.sends_snapshots else [],
        streaming=whole.job_type.is_streaming,
        sql="\n".join(lineage.sql) or None,
        error=error.message if error else None,
        stack_trace=error.stack_trace if error else None,
        schedule=job.get(descriptions.SCHEDULE),
        scheduled_for=nominal.nominal_start_time,
        waits_for=[each.job.name for each in waits.upstream or ()],
        external_query=query.external_query_id if query else None,
        tags=[tag for tag in facets.tags_in(own) if not tag.startswith("openlineage_client")],
        facets=own.present(),
        job_facets=of_job.present(),
        warnings=sorted({warning for each in every for warning in facets.warnings_about(each)}),
    )


def find_run(snapshot: Snapshot, typed: str) -> Run:
    text = intake.run_id_of(typed) or typed.strip().lower()
    found = list(snapshot.log.runs([text]).values())
    if not found and len(text) >= _SHORTEST_ID:
        found = snapshot.log.runs_ending_or_starting_with(text, 20)
    if len(found) > 1:
        ids = sorted(each.id for each in found)
        raise NameLookupError(f"Several runs have {typed} in their id.", "Give one:", ids)
    if not found or found[0].kind == RunKind.DECLARED:
        raise NameLookupError(f"No run has the id {typed}.", "`lineal runs` lists them.")
    return found[0]


def _steps(snapshot: Snapshot, top: RunRecord) -> list[Step]:
    below: dict[str | None, list[RunRecord]] = defaultdict(list)
    seen, frontier = {top.run_id}, [top.run_id]
    while frontier and len(seen) <= MAX_STEPS:
        children = [child for child in snapshot.log.children(frontier) if child.id not in seen]
        children.sort(key=lambda child: (child.at, child.id))
        for record in run_records(snapshot, children[: MAX_STEPS + 1 - len(seen)]):
            below[record.parent_run_id].append(record)
        frontier = [child.id for child in children]
        seen.update(frontier)
    times = [each.time for each in (top, *below[top.run_id]) if each.time]
    steps, stack = [], [(each, 1) for each in reversed(below[top.run_id])]
    while stack:
        record, depth = stack.pop()
        offset = (record.time - min(times)).total_seconds() if record.time and times else None
        steps.append(Step(record, depth, offset))
        stack += [(each, depth + 1) for each in reversed(below[record.run_id])]
    _mark_slowest(steps)
    return steps


def _mark_slowest(steps: list[Step]) -> None:
    """The longest step at the top, the longest inside that, and so on down."""
    below: dict[str | None, list[Step]] = defaultdict(list)
    for step in steps:
        if step.run.duration:
            below[step.run.parent_run_id].append(step)
    level = below[steps[0].run.parent_run_id] if steps else []
    while level:
        longest = max(level, key=lambda step: step.run.duration or 0)
        longest.slowest = len(level) > 1
        level = below[longest.run.run_id]


def _dataset(touched: Touched, ids: Mapping[RawName, str]) -> RunDataset:
    volume = volume_of(touched)
    return RunDataset(*touched.raw, ids.get(touched.raw), *volume, touched.facets.present())


def _edges(snapshot: Snapshot, lineage: JobLineage) -> Iterator[StatedEdge]:
    names = Names([*lineage.inputs, *lineage.outputs], snapshot.namespace_rules().get)
    stated = stated_by(lineage, names)
    for (source, target), is_guess in stated.pairs.items():
        yield StatedEdge(source.name, None, target.name, None, inferred=is_guess)
    for flow in dict.fromkeys(each._replace(expression="") for each in stated.flows):
        yield StatedEdge(
            *(flow.source.name, flow.source_column, flow.target.name, flow.target_column or None),
            *("DIRECT" if flow.subtype in DIRECT_SUBTYPES else "INDIRECT", flow.subtype),
        )


def _windows(snapshot: Snapshot, whole: FoldedRun) -> Iterator[Window]:
    """Newest first. Two reports of one window count once."""
    pattern = whole.job_type.emission_pattern
    reported = set()
    for event in snapshot.log.events_of(whole.id, MAX_WINDOWS):
        row, moved = run_rows(FoldedRun(whole.id, [decoded(event)]))
        if moved and row.at not in reported:
            reported.add(row.at)
            seconds = pattern.window_duration if pattern else None
            yield Window(time_of(row.at), seconds, row.rows_in, row.rows_out)
