"""The runs and logged statements that touched the exposed places."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from lineal.governance.exposure.periods import LATEST, Period
from lineal.governance.exposure.records import ExposureEvidence
from lineal.governance.exposure.spreading import Places
from lineal.graph.readership import UNKNOWN, shape_of
from lineal.graph.reported import keys_of_reported
from lineal.model.names import DatasetKey
from lineal.model.queries import (
    AT,
    CALLER,
    DURATION,
    OUTCOME,
    QUERIES_SOURCE,
    SHAPE,
    Basis,
    Outcome,
    QueryShape,
    TouchRole,
    Verb,
    shape_key,
)
from lineal.model.runs import Role, Run, RunState, time_of
from lineal.scan.projecting import folded
from lineal.sources.openlineage import facets
from lineal.sources.openlineage.naming import named
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot
from lineal.store.tables import chunks

# A write from before the period shows that writes were being recorded. Some are monthly.
_LOOK_BACK = 35 * 86_400 * 1_000_000
_REPLACING = (Verb.CREATE, Verb.REPLACE, Verb.REFRESH, Verb.TRUNCATE, Verb.DROP)
_EMPTYING = re.compile(r"delete\s+from\s+\S+\s*;?", re.IGNORECASE)
_IN_PART = re.compile(r"(?:truncate|insert|alter)\b.*?\bpartitions?\b", re.IGNORECASE | re.DOTALL)
_LIFECYCLE = "lifecycleStateChange"
_REPLACING_CHANGES = ("CREATE", "OVERWRITE", "TRUNCATE", "DROP")


class Write(NamedTuple):
    """`reads` are exposed places, or None where it names no input. `done`: it took effect then."""

    period: Period
    reads: frozenset[DatasetKey] | None
    done: bool
    replaces: bool
    by: str
    state: str
    run: Run | None = None
    shape: int | None = None

    @property
    def evidence(self) -> ExposureEvidence:
        time = time_of(self.period.start if self.period.end == LATEST else self.period.end)
        shape = None if self.shape is None else shape_key(self.shape)
        return ExposureEvidence(time, self.by, self.state, self.run and self.run.id, shape)


@dataclass(slots=True)
class _Moved:
    reads: set[DatasetKey] = field(default_factory=set)
    writes: set[DatasetKey] = field(default_factory=set)
    has_inputs: bool = False
    has_outputs: bool = False


class Activity:
    """`columns_read` are by shape and place. `runs` read a place, and wrote those beside."""

    def __init__(self, snapshot: Snapshot, places: Places, period: Period) -> None:
        self._snapshot, self._places = snapshot, places
        self._since = None if period.bounds[0] is None else period.start - _LOOK_BACK
        self.writes: dict[DatasetKey, list[Write]] = defaultdict(list)
        self.runs: list[tuple[Write, set[DatasetKey]]] = []
        self.columns_read: dict[int, dict[DatasetKey, set[str]]] = defaultdict(dict)
        self._written: dict[int, set[DatasetKey]] = defaultdict(set)
        self._with_lifecycle: dict[DatasetKey, set[DatasetKey]] = defaultdict(set)
        self._read_touches()
        self._read_runs()
        self._read_statements()
        for own in self.writes.values():
            own.sort(key=lambda write: (write.period, write.by))

    def replaces(self, write: Write, key: DatasetKey) -> bool:
        """Whether nothing that the place held before is left after it."""
        if not write.done or key in (write.reads or ()):
            return False
        if write.run is None:
            return write.replaces
        is_rebuilt = self._places[key].dataset.attributes.get("materialized") == "table"
        return is_rebuilt or (key in self._with_lifecycle and self._says_replaced(write.run, key))

    def _says_replaced(self, run: Run, key: DatasetKey) -> bool:
        outputs = folded(self._snapshot.log, [run])[run.id].outputs.values()
        own = (each for each in outputs if named(*each.raw).key in self._with_lifecycle[key])
        changes = (facets.read(each.facets, _LIFECYCLE, facets.Lifecycle) for each in own)
        return any(c and c.lifecycle_state_change.upper() in _REPLACING_CHANGES for c in changes)

    def _read_touches(self) -> None:
        for touch in self._snapshot.touches(self._places):
            if touch.role is TouchRole.READ:
                read = self.columns_read[shape_of(touch)]
                read.setdefault(touch.dataset, set()).add(touch.column)
            elif touch.role is TouchRole.WRITE and self._places[touch.dataset].feeds:
                self._written[shape_of(touch)].add(touch.dataset)

    def _read_runs(self) -> None:
        log, keys = self._snapshot.log, self._reported()
        runs = {run.id: run for run in self._runs_touching(list(keys))}
        moved: dict[str, _Moved] = defaultdict(_Moved)
        for transfer in log.transfers(runs):
            own, is_input = moved[transfer.run_id], transfer.role == Role.INPUT
            own.has_inputs |= is_input
            own.has_outputs |= not is_input
            if (key := keys.get(transfer.dataset_id)) and transfer.role != Role.RENAMED:
                (own.reads if is_input else own.writes).add(key)
        jobs = log.job_names({run.job_id for run in runs.values()})
        for run_id, own in moved.items():
            run = runs[run_id]
            end = LATEST if run.state == RunState.RUNNING else run.ended or run.at
            period, done = Period(run.started or run.at, end), run.state == RunState.COMPLETE
            reads = frozenset(own.reads) if own.has_inputs else None
            write = Write(period, reads, done, False, jobs[run.job_id][1], run.state, run)
            # Its lineage would lead to what it wrote, had it read what is exposed.
            if reads and (
                not own.has_outputs or any(self._places[k].is_stored for k in own.writes)
            ):
                self.runs.append((write, own.writes))
            for key in own.writes:
                self.writes[key].append(write)

    def _reported(self) -> dict[int, DatasetKey]:
        snapshot, places = self._snapshot, self._places
        linked = (link.name for key, link in snapshot.every_link() if key in places)
        candidates = snapshot.log.datasets_with_leaf({key.leaf for key in (*places, *linked)})
        meant, found = keys_of_reported(snapshot, candidates), {}
        for each in candidates:
            own = DatasetKey(each.namespace, each.name)
            if (key := meant.get(each.id, own)) in places:
                found[each.id] = key
                if _LIFECYCLE in each.registers:
                    self._with_lifecycle[key].add(own)
        return found

    def _runs_touching(self, ids: list[int]) -> Iterator[Run]:
        for chunk in chunks(ids):
            recent = RunFilter(dataset_ids=chunk, since=self._since)
            yield from self._snapshot.log.find_runs(recent, 0)[0]
            if self._since is not None:
                lasting = replace(recent, since=None, until=self._since, states=[RunState.RUNNING])
                yield from self._snapshot.log.find_runs(lasting, 0)[0]

    def _read_statements(self) -> None:
        log, inputs = self._snapshot.queries, self._inputs_of_shapes()
        shapes, callers = log.shapes(self._written), log.callers()
        wanted = [n for n, shape in shapes.items() if n in inputs or _replaces(shape)]
        outcomes = Outcome.SUCCEEDED, Outcome.OPEN
        with closing(log.newest(wanted, None, outcomes, (self._since, None))) as rows:
            for row in rows:
                number, caller = row[SHAPE], callers.get(row[CALLER])
                # A total says only that its statements had run by then.
                if caller is not None and caller.basis is not Basis.COUNTED:
                    write = _logged(
                        row, shapes[number], caller.user, inputs.get(number, frozenset())
                    )
                    for key in self._written[number]:
                        self.writes[key].append(write)

    def _inputs_of_shapes(self) -> dict[int, frozenset[DatasetKey]]:
        """Its edges tell what a statement took through a temporary table."""
        found: dict[int, set[DatasetKey]] = defaultdict(set)
        for number in self._written:
            for key, columns in self.columns_read.get(number, {}).items():
                if self._places[key].effect_on(columns):
                    found[number].add(key)
        for edge in (edge for place in self._places.values() for edge in place.edges):
            if edge.origin and edge.origin.source == QUERIES_SOURCE:
                found[int(edge.origin.key, 16)].add(edge.source)
        return {number: frozenset(keys) for number, keys in found.items()}


def _replaces(shape: QueryShape) -> bool:
    is_emptying = shape.act.verb is Verb.DELETE and _EMPTYING.fullmatch(shape.text) is not None
    return is_emptying or (shape.act.verb in _REPLACING and not _IN_PART.match(shape.text))


def _logged(
    row: Sequence[Any], shape: QueryShape, user: str, inputs: frozenset[DatasetKey]
) -> Write:
    done = row[OUTCOME] == Outcome.SUCCEEDED and not shape.unconfirmed
    return Write(
        Period(row[AT], row[AT] + (row[DURATION] or 0)),
        None if shape.act.verb is Verb.REFRESH else inputs,
        done,
        _replaces(shape),
        user or UNKNOWN,
        "succeeded" if done else "unconfirmed",
        shape=row[SHAPE],
    )
