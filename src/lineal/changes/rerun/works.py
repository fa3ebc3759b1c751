"""Every job that can be run again, with what it reads and writes."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache

from lineal.changes.rerun.records import RerunJob
from lineal.graph.records import Namer
from lineal.model.datasets import Dataset, Derivation
from lineal.model.edges import DatasetEdge
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.jobs import job_id
from lineal.model.names import DatasetKey, OriginId, has_suffix
from lineal.scan.projecting import registers_of
from lineal.sources import sql_files
from lineal.sources.openlineage import descriptions, facets
from lineal.store.snapshot import Snapshot

_DBT_NODES = ("model.", "seed.", "snapshot.")


@dataclass(slots=True, eq=False)
class Work:
    """`above` are the jobs that run it: its parent, or the callers of a procedure.

    One that `is_automatic`, as a stream or a trigger is, needs no rerun.
    """

    job: RerunJob
    reads: set[DatasetKey] = field(default_factory=set)
    writes: set[DatasetKey] = field(default_factory=set)
    creates: set[DatasetKey] = field(default_factory=set)
    above: list["Work"] = field(default_factory=list)
    is_automatic: bool = False

    def ancestors(self) -> list["Work"]:
        found = [self]
        for work in found:
            found += [each for each in work.above if each not in found]
        return found[1:]


class Works:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._sources = snapshot.sources()
        self._namer = Namer({}, self._sources)
        self._is_script = cache(self._reads_as_sql)
        self._found: dict[tuple[OriginId | None, str], Work] = {}
        self.by_id: dict[str, Work] = {}
        self.writers: dict[DatasetKey, set[Work]] = defaultdict(set)
        self.into: dict[DatasetKey, list[DatasetEdge]] = defaultdict(list)
        self._add_reported()
        self._add_scanned()
        for edge in snapshot.dataset_edges():
            self.into[edge.target].append(edge)
            if work := self.of(edge.origin, edge.job):
                work.reads.add(edge.source)
                self._writes(work, edge.target)
        for use in snapshot.uses():
            if use.user == "job" and (work := self._found.get((use.origin, use.name))):
                if use.writes:
                    self._writes(work, use.dataset)
                else:
                    work.reads.add(use.dataset)

    def of(self, origin: OriginId | None, job: str = "") -> Work | None:
        """The one behind an edge. A logged query, a migration or a catalog's view has none."""
        if (origin, job) in self._found or origin is None or origin.source == EVENTS_SOURCE:
            return self._found.get((origin, job))
        if self._is_dbt(origin, job):
            return self._scanned(origin, origin.key, origin.key.partition(".")[0], "dbt")
        if self._is_script(origin):
            file = self._namer.file(origin.key, origin) or ""
            return self._scanned(origin, file, "script", "sql", origin.key)
        return None

    def learn(self, keys: Collection[DatasetKey]) -> None:
        """What only claims tell: a dbt node's file, and writers that read no table."""
        for key, origin, claim in self._snapshot.claims(keys):
            is_node = claim.attributes.get("dbt_id") == origin.key
            if is_node and (work := self.of(origin, origin.key)):
                work.job.file = self._namer.file(claim.file, origin)
                work.is_automatic = claim.attributes.get("materialized") == "ephemeral"
                self._writes(work, key)
            elif not is_node and (claim.authority or _is_filled(claim)):
                self._learn_script(key, origin, claim)

    def _learn_script(self, key: DatasetKey, origin: OriginId, claim: Dataset) -> None:
        """A script that only declares a table does not make it: running it might empty it."""
        by_routine = any(edge.job and edge.origin == origin for edge in self.into[key]) or any(
            each.job.kind != "script" and self._found.get((origin, each.job.name)) is each
            for each in self.writers[key]
        )
        if not by_routine and (work := self.of(origin)) and work.job.kind == "script":
            if _is_filled(claim):
                self._writes(work, key)
            if claim.authority:
                work.creates.add(key)

    def _writes(self, work: Work, key: DatasetKey) -> None:
        work.writes.add(key)
        self.writers[key].add(work)

    def _is_dbt(self, origin: OriginId, job: str) -> bool:
        return origin.key.startswith(_DBT_NODES) and (
            job == origin.key or not self._is_script(origin)
        )

    def _reads_as_sql(self, origin: OriginId) -> bool:
        if origin.source not in self._sources or origin.key.endswith("/"):
            return False
        return any(each.reader == sql_files.READER for each in self._snapshot.definitions(*origin))

    def _scanned(self, origin: OriginId, name: str, kind: str, system: str, file: str = "") -> Work:
        source = self._sources.get(origin.source)
        project = source.project if source else ""
        own_id = f"{project}:{name}" if project else name
        if own_id not in self.by_id:
            place = self._namer.file(file, origin)
            job = RerunJob(own_id, name, kind, system, file=place, project=project or None)
            self.by_id[own_id] = Work(job, is_automatic=kind == "trigger")
        return self.by_id[own_id]

    def _add_scanned(self) -> None:
        called = []
        for job in self._snapshot.jobs():
            if job.origin is None:
                continue
            if job.namespace:
                work = self.by_id.get(job_id(job.namespace, job.name))
            elif job.kind == "script":
                work = self.of(job.origin)
            else:
                work = self._scanned(job.origin, job.name, job.kind, "sql", job.file)
            if work is not None:
                self._found[job.origin, job.name] = work
                called += [(name, work) for name in job.calls]
        routines = defaultdict(list)
        for work in self.by_id.values():
            if work.job.system == "sql" and work.job.kind != "script":
                routines[work.job.name.rpartition(".")[2].lower()].append(work)
        for name, caller in called:
            for routine in routines[name.rpartition(".")[2].lower()]:
                if has_suffix(routine.job.name, name) and caller is not routine:
                    routine.above.append(caller)

    def _add_reported(self) -> None:
        parents = {}
        for row in self._snapshot.log.jobs().values():
            if row.digest:
                values = descriptions.values_of(registers_of(row.registers))
                stated = facets.read(values, "jobType", facets.JobType) or facets.JobType()
                parent = descriptions.parent_job(values)
                system = (stated.integration or "events").lower()
                own_id = job_id(row.namespace, row.name)
                job = RerunJob(own_id, row.name, stated.kind, system, row.namespace)
                job.parent = parent[1] if parent else None
                is_automatic = stated.is_streaming or stated.kind == "test"
                self.by_id[own_id] = Work(job, is_automatic=is_automatic)
                parents[own_id] = job_id(*parent) if parent else ""
        for own_id, parent_id in parents.items():
            if parent_id in parents:
                self.by_id[own_id].above.append(self.by_id[parent_id])


def _is_filled(claim: Dataset) -> bool:
    return claim.derived or any(c.derivation is not Derivation.SOURCE for c in claim.columns)
