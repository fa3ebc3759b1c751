"""Removes old history in steps. Each is chosen by a reader, and made in one short write."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic, sleep
from typing import NamedTuple

from lineal.model.runs import RUN_ID_LENGTH, Run, RunKind
from lineal.scan.says import Ranking, Say, matters_of, says_of
from lineal.sources.openlineage.folding import decoded
from lineal.sources.openlineage.intake import time_of_stamp
from lineal.store.old_rows import Key, OldRows, remove_key_sets, unused_key_sets
from lineal.store.old_runs import OldRuns, remove_events, remove_runs
from lineal.store.pruned import Kind, Pruned
from lineal.store.store import Store
from lineal.store.tables import chunks
from lineal.store.writer import Writer

RUNS_AT_ONCE = 500
_SUCCESSORS = 5


class _Spare(NamedTuple):
    """A run that nothing needs, as it was when that was judged. A stub has no source."""

    basis: int
    source: str | None
    parent: str | None
    is_statement: bool


class Pruner:
    """`on_start` is called before the first change. In a dry run there is none."""

    def __init__(self, store: Store, is_dry: bool, on_start: Callable[[], None]) -> None:
        self._store, self._is_dry = store, is_dry
        self._on_start: Callable[[], None] | None = on_start
        self._spare: dict[str, _Spare] = {}
        self.kept_runs = 0

    @contextmanager
    def _step(self) -> Iterator[Writer]:
        """It leaves the space to others for as long as it has held it."""
        if self._on_start:
            self._on_start()
            self._on_start = None
        with self._store.write() as writer:
            began = monotonic()
            yield writer
        sleep(monotonic() - began)

    def rows(self, old: OldRows, before: int) -> int:
        removed, after = 0, None
        while page := self._page(old, before, after):
            after = page[-1]
            if self._is_dry:
                removed += len(page)
                continue
            with self._step() as writer:
                count = old.remove(writer.log.tables, before, page)
                removed += _noted(writer, old.kind, before, count)
        return removed

    def drawn_keys(self) -> None:
        with self._store.read() as snapshot:
            for sets in () if self._is_dry else unused_key_sets(snapshot.tables):
                with self._step() as writer:
                    remove_key_sets(writer.log.tables, sets)

    def _page(self, old: OldRows, before: int, after: Key | None) -> list[Key]:
        with self._store.read() as snapshot:
            return old.page(snapshot.tables, before, after)

    @contextmanager
    def _old(self, before: int) -> Iterator[OldRuns]:
        with self._store.read() as snapshot:
            yield OldRuns(snapshot.tables, before)

    def runs(self, before: int) -> int:
        spare = self._spare
        with self._old(before) as old:
            jobs = old.jobs()
        for job in jobs:
            with self._old(before) as old:
                self._judge(old, job, before)
        with self._old(before) as old:
            self._keep_relatives(old)
        if self._is_dry:
            return sum(each.source is not None for each in spare.values())
        # Children first, so that a prune that is cut short leaves few without their parent.
        ids = sorted(spare, key=lambda n: (not spare[n].is_statement, spare[n].parent is None, n))
        steps = (ids[at : at + RUNS_AT_ONCE] for at in range(0, len(ids), RUNS_AT_ONCE))
        return sum(self._remove_runs(each, before) for each in steps)

    def _judge(self, old: OldRuns, job: int, before: int) -> None:
        ranking = Ranking()
        for say in says_of(old, old.successors(job, _SUCCESSORS)).values():
            if len(say.sources) == 1:
                ranking.add(say)
        for page in old.of_job(job):
            says = says_of(old, page)
            for run in page:
                self._weigh(run, says.get(run.id), ranking, before)
        self._keep(ranking.needed())

    def _weigh(self, run: Run, say: Say | None, ranking: Ranking, before: int) -> None:
        if say is None:
            self._spare[run.id] = _Spare(hash(run.basis), None, run.parent_id, False)
            return
        if len(say.sources) == 1:
            ranking.add(say)
        if time_of_stamp(say.run.last) >= before:
            return
        # Its end may yet come. One of several sources would be another run without one of them.
        if (run.kind == RunKind.REPORTED and run.ended is None) or len(say.sources) > 1:
            self.kept_runs += 1
        else:
            facts = hash(run.basis), min(say.sources), run.parent_id, say.run.is_statement
            self._spare[run.id] = _Spare(*facts)

    def _keep(self, ids: set[str]) -> list[_Spare]:
        kept = [self._spare.pop(each) for each in ids if each in self._spare]
        self.kept_runs += sum(each.source is not None for each in kept)
        return kept

    def _keep_relatives(self, old: OldRuns) -> None:
        """A run that stays keeps its parent, and the statements that are its SQL."""
        spare, statements = self._spare, defaultdict(set)
        for run_id, each in spare.items():
            if each.is_statement and each.parent:
                statements[each.parent].add(run_id)
        staying = statements.keys() - spare.keys()
        for chunk in chunks(spare):
            staying.update(p for n, p in old.parents_by_child(chunk).items() if n not in spare)
        while staying:
            below = {each for run_id in staying for each in statements.pop(run_id, ())}
            staying = below | {each.parent for each in self._keep(staying) if each.parent}

    def _remove_runs(self, ids: list[str], before: int) -> int:
        """One that has had an event or a child since it was judged stays."""
        spare = self._spare
        with self._step() as writer:
            children = OldRuns(writer.log.tables, before).parents_by_child(ids)
            parents = {parent for child, parent in children.items() if child not in spare}
            sources = {
                run.id: spare[run.id].source
                for run in writer.log.runs(ids).values()
                if hash(run.basis) == spare[run.id].basis and run.id not in parents
            }
            if sources:
                remove_runs(writer.log, sources)
            return _noted(writer, "runs", before, sum(n is not None for n in sources.values()))

    def events(self, before: int) -> int:
        """Those that later events of their run have overruled, such as a stream's heartbeats."""
        with self._old(before) as old:
            runs = [each for each in old.with_spare_events() if each not in self._spare]
        removed = 0
        for run_id in runs:
            with self._store.read() as snapshot:
                old = OldRuns(snapshot.tables, before)
                sources = dict(_overruled(old, [*snapshot.log.runs([run_id]).values()], before))
            for chunk in () if self._is_dry else chunks(sources):
                with self._step() as writer:
                    remove_events(writer.log, {each: sources[each] for each in chunk})
                    _noted(writer, "events", before, len(chunk))
            removed += len(sources)
        return removed


def _overruled(old: OldRuns, runs: list[Run], before: int) -> Iterator[tuple[str, str]]:
    says = says_of(old, runs)
    for run in (each for each in runs if len(says[each.id].sources) == 1):
        ranks = says[run.id].ranks
        for event, source in old.sent([run.id]):
            stamp = event.id[RUN_ID_LENGTH:]
            is_spare = (event.at or 0) < before and stamp not in run.basis
            if is_spare and all(ranks[each] > stamp for each in matters_of(*decoded(event))):
                yield event.id, source


def _noted(writer: Writer, kind: Kind, before: int, count: int) -> int:
    if count:
        Pruned(writer.log.tables).note(kind, before, count)
    return count
