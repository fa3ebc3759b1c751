"""The jobs that make a dataset, and those below it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from lineal.changes.rerun.records import UNKNOWN_JOB, RerunJob, RerunJobs, RerunStep
from lineal.changes.rerun.subject import subject_of
from lineal.changes.rerun.works import Work, Works
from lineal.graph.event_names import exact_name, plain_name
from lineal.model.datasets import BUILT_IN_KINDS, Dataset
from lineal.model.edges import Coverage, Effect
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

# They show what is upstream of them, or their own tool refreshes them.
_NEVER_STALE = frozenset(BUILT_IN_KINDS) - {"table", "file"}
_DROPS_VIEWS = ("postgres", "redshift")


def rerun_jobs(snapshot: Snapshot, name: str, *, downstream_only: bool = False) -> RerunJobs:
    """The jobs that a rerun concerns, nearest first. `plan_rerun` gives them runners and order."""
    return _Affected(snapshot, name, downstream_only).answer()


class _Affected:
    def __init__(self, snapshot: Snapshot, name: str, downstream_only: bool) -> None:
        self._snapshot = snapshot
        self._works = works = Works(snapshot)
        self._subject = subject_of(snapshot, works, name.strip())
        self._depths: dict[Work, int] = {}
        self._reached: dict[DatasetKey, int] = {}
        for spot, depth in self._subject.walk.depths.items():
            if spot.effect is not Effect.MENTION:
                self._reached.setdefault(spot.dataset, depth)
        writers = [work for key in self._reached for work in works.writers[key]]
        works.learn({*self._reached, *(key for work in writers for key in work.writes)})
        self._datasets = snapshot.datasets()
        for work, depth in self._touched():
            self._depths.setdefault(work, depth)
        makers = self._subject.makers(works)
        self._lacks_maker = not (makers or downstream_only)
        if downstream_only:
            self._depths = {w: depth for w, depth in self._depths.items() if w not in makers}
        else:
            self._depths |= {work: 0 for work in makers if self._is_needed(work)}

    def _touched(self) -> Iterator[tuple[Work, int]]:
        works, walk = self._works, self._subject.walk
        for spot, moves in walk.arrivals.items():
            for move in moves if spot.effect is not Effect.MENTION else ():
                # The walk passes over a job that reports no columns, where code traces them.
                beside = [
                    edge
                    for edge in works.into[spot.dataset]
                    if edge.source == move.edge.source and edge.coverage is Coverage.UNKNOWN
                ]
                for edge in (move.edge, *beside):
                    work = works.of(edge.origin, edge.job)
                    if work is not None and self._is_needed(work):
                        yield work, walk.depths[spot]
        for use in self._snapshot.uses(self._reached):
            work = works.of(use.origin, use.name) if use.column == ANY_COLUMN else None
            if work and work.job.namespace and not work.is_automatic:
                yield work, self._reached[use.dataset] + 1

    def _is_needed(self, work: Work) -> bool:
        return work is self._subject.job or not (work.is_automatic or self._echoed(work))

    def _echoed(self, reported: Work) -> set[Work]:
        """The scanned jobs that a reported one is taken to run, since it does no more than they."""
        code = [
            {each for each in self._works.writers[key] if not each.job.namespace}
            for key in (reported.writes if reported.job.namespace else ())
        ]
        every = {work for works in code for work in works}
        touched = {key for work in every for key in (*work.reads, *work.writes)}
        is_dbt = all(work.job.system == "dbt" for work in every)
        return every if all(code) and (is_dbt or reported.reads <= touched) else set()

    def _stand_ins(self, work: Work) -> list[RerunJob]:
        others = {other for key in work.writes for other in self._works.writers[key]}
        echoes = sorted(
            (other for other in others if work in self._echoed(other)),
            key=lambda other: (len(other.writes), other.job.id),
        )
        above = [each for start in (work, *echoes) for each in start.ancestors()]
        return [each.job for each in dict.fromkeys([*echoes, *above])]

    def answer(self) -> RerunJobs:
        jobless = self._jobless()
        order = _Order([*self._depths, *jobless], self._works)
        needed = {each for work in self._depths for each in order.upstream(work)}
        chosen = self._depths | {work: depth for work, depth in jobless.items() if work in needed}
        steps = [
            RerunStep(
                work.job,
                sorted(self._datasets[key].name for key in work.writes),
                sorted(each.job.id for each in order.before(work)),
                self._stand_ins(work),
            )
            for work in sorted(chosen, key=lambda work: (chosen[work], work.job.id))
        ]
        names = defaultdict(list)
        for dataset in (self._datasets[k] for k in {k for work in chosen for k in work.writes}):
            names[dataset.name].append(exact_name(dataset) or plain_name(dataset))
        by_hand = sorted(work.job.name for work in jobless if work not in needed)
        return RerunJobs(self._subject.name, steps, by_hand, list(self._notes()), dict(names))

    def _jobless(self) -> dict[Work, int]:
        """A stand-in job for each stored dataset that nothing known would bring up to date."""
        found = {}
        for key, depth in self._reached.items():
            dataset = self._datasets.get(key)
            if depth and dataset and not self._works.writers[key] and _is_stored(dataset):
                job = RerunJob(key.uuid, dataset.name, UNKNOWN_JOB, UNKNOWN_JOB)
                found[Work(job, {edge.source for edge in self._works.into[key]}, {key})] = depth
        return found

    def _notes(self) -> Iterator[str]:
        if self._lacks_maker:
            yield f"No known job makes {self._subject.name}, so it stays as it is."
        rebuilt = {key: work for work in self._depths for key in work.writes}
        for key in sorted(rebuilt):
            left = self._works.writers[key] - self._depths.keys() - set(rebuilt[key].ancestors())
            left -= self._echoed(rebuilt[key])
            others = [
                work
                for work in left
                if self._is_needed(work) and self._depths.keys().isdisjoint(work.ancestors())
            ]
            if others:
                names = ", ".join(sorted(work.job.name for work in others))
                yield f"{self._datasets[key].name} is also written by {names}, which will not run."
        by_dbt = {key for key, work in rebuilt.items() if work.job.system == "dbt"}
        views = {edge.target for edge in self._snapshot.dataset_edges("source", by_dbt)}
        for view in (self._datasets[key] for key in sorted(views - rebuilt.keys())):
            if view.kind == "view" and view.platform in _DROPS_VIEWS:
                yield f"dbt may drop the view {view.name} with a table that it rebuilds."


class _Order:
    """Which of some jobs must come before which."""

    def __init__(self, chosen: Iterable[Work], works: Works) -> None:
        self._into = works.into
        self._writers: dict[DatasetKey, set[Work]] = defaultdict(set)
        self._seen: set[Work] = set()
        for work in chosen:
            for key in work.writes:
                self._writers[key].add(work)

    def before(self, work: Work) -> set[Work]:
        """Those whose output it reads, through views too, and those that create what it fills."""
        found = {
            other
            for key in work.writes - work.creates
            for other in self._writers[key]
            if key in other.creates
        }
        seen = set(work.reads - work.creates)
        waiting = list(seen)
        for key in waiting:
            if writers := self._writers.get(key):
                found |= writers
            elif fresh := {edge.source for edge in self._into.get(key, ())} - seen:
                seen |= fresh
                waiting += fresh
        return found - {work}

    def upstream(self, work: Work) -> Iterator[Work]:
        """All that come before it, but for those that an earlier call gave."""
        waiting = [work]
        for each in waiting:
            fresh = self.before(each) - self._seen
            self._seen |= fresh
            waiting += fresh
            yield from fresh


def _is_stored(dataset: Dataset) -> bool:
    is_materialized = dataset.attributes.get("materialized") == "materialized_view"
    return is_materialized or dataset.kind not in _NEVER_STALE
