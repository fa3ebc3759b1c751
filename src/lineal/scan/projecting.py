"""Folds new events into runs, jobs and datasets, and says which origins that changes."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from hashlib import blake2b
from typing import TypeVar

import msgspec

from lineal.model.facts import EVENTS_SOURCE, Definition
from lineal.model.names import DatasetKey, OriginId
from lineal.model.profiles import Profile
from lineal.model.runs import Event, ReportedDataset, ReportedJob, Run, Transfer, number_of
from lineal.sources.openlineage import definitions, descriptions, folding
from lineal.sources.openlineage.descriptions import Registers, absorb
from lineal.sources.openlineage.figures import profiles_of
from lineal.sources.openlineage.folding import Decoded, FoldedRun, decoded
from lineal.sources.openlineage.measures import run_rows
from lineal.sources.openlineage.naming import RawName
from lineal.store.profiles import remove_reported_profiles, replace_profiles
from lineal.store.pruned import Pruned
from lineal.store.run_log import RunLog
from lineal.store.run_writer import RunLogWriter
from lineal.store.tables import chunks

# None retires an origin.
Changes = dict[OriginId, Definition | None]
_Subject = TypeVar("_Subject", ReportedJob, ReportedDataset)
_RUNS_AT_ONCE = 50
_encode = msgspec.json.Encoder(order="sorted").encode
registers_of = msgspec.json.Decoder(Registers).decode


def folded(log: RunLog, runs: Collection[Run]) -> dict[str, FoldedRun]:
    by_run = _by_run(log.basis(runs))
    return {run.id: FoldedRun(run.id, by_run[run.id]) for run in runs}


def _by_run(events: Iterable[Event]) -> dict[str, list[Decoded]]:
    by_run: dict[str, list[Decoded]] = defaultdict(list)
    for event in events:
        by_run[event.run_id].append(decoded(event))
    return by_run


class Projection:
    """Call `add` for the events, then `finish` once."""

    def __init__(self, log: RunLogWriter) -> None:
        self._log = log
        self._jobs: dict[RawName, Registers] = defaultdict(dict)
        self._datasets: dict[DatasetKey, Registers] = defaultdict(dict)
        # What runs have taken back about datasets.
        self._withdrawn: dict[DatasetKey, Registers] = defaultdict(dict)
        self._recent: dict[str, FoldedRun] = {}
        self._changes: Changes = {}
        self.added = 0
        self.newest: int | None = None

    def add(self, events: Iterable[Event], source: str) -> None:
        for chunk in chunks({event.id: event for event in events}.values()):
            self._fold(self._stored(Pruned(self._log.tables).without_events(chunk), source))

    def replayed(self) -> Changes:
        """Makes everything again from the stored events, after some of them were removed."""
        for job in self._log.jobs().values():
            self._jobs[job.namespace, job.name] = {}
            kept = registers_of(job.registers).items()
            own = {name: entry for name, entry in kept if name == descriptions.RETIRED}
            self._log.save_jobs([job._replace(registers=_encode(own).decode())])
        datasets = self._log.datasets().values()
        self._datasets.update((DatasetKey(each.namespace, each.name), {}) for each in datasets)
        self._log.save_datasets([each._replace(registers="{}") for each in datasets])
        self._log.remove_runs()
        remove_reported_profiles(self._log.tables)
        for events in self._log.every_event():
            self._fold([event for event in events if event.at is not None])
        return self.finish()

    def retire_job(self, job: RawName, stamp: str) -> None:
        """Its lineage goes, until a run that is newer than the stamp brings it back."""
        absorb(self._jobs[job], {descriptions.RETIRED: (stamp, True)})

    def _stored(self, events: Collection[Event], source: str) -> list[Event]:
        known = self._log.known_events([event.id for event in events])
        new = [event for event in events if event.id not in known]
        self._log.add_events(new, source)
        return new

    def _fold(self, events: list[Event]) -> None:
        if not events:
            return
        self.added += len(events)
        self.newest = max(self.newest or 0, *(event.at or 0 for event in events))
        arrived = _by_run(events)
        mentions = {
            mention.id: mention
            for own in arrived.values()
            for _, data in own
            for mention in folding.mentions(data)
        }
        for mention in self._stored(mentions.values(), ""):
            arrived[mention.run_id].append(decoded(mention))
        earlier = self._log.runs(arrived)
        held = _by_run(self._log.basis(earlier.values()))
        rows: list[Run] = []
        moved: list[Transfer] = []
        outdated: list[Profile] = []
        figures: list[Profile] = []
        self._recent = {}
        for run_id, own in arrived.items():
            run = self._recent[run_id] = FoldedRun(run_id, dict([*held[run_id], *own]).items())
            before = FoldedRun(run_id, held[run_id]) if held[run_id] else None
            self._describe(run, own, before)
            outdated += profiles_of(before) if before else ()
            figures += profiles_of(run)
            row, transfers = run_rows(run)
            rows.append(row)
            moved += transfers
        self._log.save_runs(rows, earlier, moved)
        replace_profiles(self._log.tables, outdated, figures)

    def _describe(self, run: FoldedRun, events: list[Decoded], before: FoldedRun | None) -> None:
        for stamp, data in events:
            if job := data.get("job"):
                registers = descriptions.job_registers(stamp, data)
                absorb(self._jobs[job["namespace"], job["name"]], registers)
        parent = run.parent["job"] if run.parent and run.is_statement else None
        # A run's job can be renamed by a later event, and a statement is part of its parent's SQL.
        for name in (
            run.job,
            before and before.job,
            parent and (parent["namespace"], parent["name"]),
        ):
            if name:
                self._jobs.setdefault(name, {})
        for key in (*run.inputs, *run.outputs):
            self._datasets.setdefault(key, {})
        said = descriptions.dataset_registers(run)
        for key, registers in said.items():
            absorb(self._datasets[key], registers)
        for key, old in descriptions.dataset_registers(before).items() if before else ():
            if gone := _not_superseded(old, said.get(key, {})):
                absorb(self._withdrawn[key], gone)
                self._datasets.setdefault(key, {})

    def finish(self) -> Changes:
        for keys in chunks(self._datasets):
            self._finish_datasets(keys)
        for names in chunks(self._jobs):
            self._finish_jobs(names)
        return self._changes

    def _finish_datasets(self, keys: list[DatasetKey]) -> None:
        numbers = {number_of(*key): key for key in keys}
        stored = self._log.datasets(numbers)
        rows = []
        for number, key in numbers.items():
            row = stored.get(number) or ReportedDataset(number, *key, key.leaf)
            registers = registers_of(row.registers)
            absorb(registers, self._datasets[key])
            withdrawn = self._withdrawn.get(key, {}).items()
            if lost := {n for n, (at, _) in withdrawn if registers.get(n, ("",))[0] <= at}:
                kept = {name: entry for name, entry in registers.items() if name not in lost}
                registers = kept | self._described_afresh(number, key, lost)
            definition = definitions.dataset_definition(key, registers) if registers else None
            rows.append(self._noted(row, registers, definitions.dataset_key(key), definition))
        self._log.save_datasets(rows)

    def _described_afresh(self, number: int, key: DatasetKey, names: set[str]) -> Registers:
        """From the newest runs backwards, until none can have said anything later."""
        registers: Registers = {}
        runs = self._log.runs_touching(number)
        for start in range(0, len(runs), _RUNS_AT_ONCE):
            if all(registers.get(name, ("",))[0] > runs[start][0] for name in names):
                break
            ids = [run_id for _, run_id in runs[start : start + _RUNS_AT_ONCE]]
            for run in folded(self._log, self._log.runs(ids).values()).values():
                absorb(registers, descriptions.dataset_registers(run).get(key, {}))
        return {name: entry for name, entry in registers.items() if name in names}

    def _finish_jobs(self, names: list[RawName]) -> None:
        numbers = {number_of(*name): name for name in names}
        stored = self._log.jobs(numbers)
        new = [ReportedJob(n, *name) for n, name in numbers.items() if n not in stored]
        self._log.save_jobs(new)
        stored.update((job.id, job) for job in new)
        newest = self._log.runs_of_jobs(numbers)
        runs = self._folded({found.lineage for found in newest.values() if found.lineage})
        statements = self._statements(runs.values())
        rows = []
        for number, name in numbers.items():
            registers, found = registers_of(stored[number].registers), newest[number]
            absorb(registers, self._jobs[name])
            run = runs.get(found.lineage or "")
            retired = registers.get(descriptions.RETIRED, ("", None))[0]
            if run is not None and run.last < retired:
                run = None
            is_shown = found.has_reported and (run is not None or not retired)
            below = statements[run.id] if run else ()
            definition = (
                definitions.job_definition(name, registers, run, below) if is_shown else None
            )
            row = self._noted(stored[number], registers, definitions.job_key(name), definition)
            is_listed = is_shown or (found.last is not None and not retired)
            rows.append(
                row._replace(
                    last_run_id=found.last, lineage_run_id=run.id if run else None, listed=is_listed
                )
            )
        self._log.save_jobs(rows)

    def _folded(self, ids: Collection[str]) -> dict[str, FoldedRun]:
        others = self._log.runs([run_id for run_id in ids if run_id not in self._recent])
        recent = {run_id: self._recent[run_id] for run_id in ids if run_id in self._recent}
        return recent | folded(self._log, others.values())

    def _statements(self, runs: Iterable[FoldedRun]) -> Mapping[str, list[FoldedRun]]:
        ids = [run.id for run in runs if run.job_type.is_dbt and not run.job_facets.get("sql")]
        children = self._log.children(ids)
        every = folded(self._log, children)
        found: dict[str, list[FoldedRun]] = defaultdict(list)
        for child in children:
            found[child.parent_id or ""].append(every[child.id])
        return found

    def _noted(
        self, row: _Subject, registers: Registers, key: str, definition: Definition | None
    ) -> _Subject:
        """A run whose lineage is unchanged costs no work on the graph."""
        digest = blake2b(_encode(definition), digest_size=16).hexdigest() if definition else ""
        if digest != row.digest:
            self._changes[OriginId(EVENTS_SOURCE, key)] = definition
        return row._replace(registers=_encode(registers).decode(), digest=digest)


def _not_superseded(old: Registers, new: Registers) -> Registers:
    return {name: entry for name, entry in old.items() if new.get(name, ("",))[0] < entry[0]}
