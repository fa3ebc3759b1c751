"""Resolves origins, again where needed, until each has seen the others' final schemas."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lineal.model.datasets import Authority
from lineal.model.facts import Facts, Needs, Offer, OriginId, Question
from lineal.model.problems import Code, Problem
from lineal.schemas.archive import Archive
from lineal.schemas.askers import Askers
from lineal.schemas.catalog import Catalog, digest

MAX_PASSES = 64


class Order(NamedTuple):
    """Names, or parts of names, of what an origin defines and reads."""

    defines: Collection[str] = ()
    reads: Collection[str] = ()


Resolved = tuple[OriginId, Facts, Mapping[Question, Any]]
ResolveWave = Callable[[list[OriginId]], Iterable[Resolved]]


def settle(
    catalog: Catalog,
    changed: Mapping[OriginId, Order],
    needs: dict[OriginId, Needs],
    resolve: ResolveWave,
    archive: Archive | None = None,
) -> dict[OriginId, Facts]:
    """The new facts of the changed origins, and of all others whose needs they changed.

    A good order only saves work: the result rests on checking what each origin asked.
    `needs` holds those that the `archive` lacks or has wrong, and is brought up to date.
    """
    results: dict[OriginId, Facts] = {}
    askers, backlog = Askers(catalog, needs, archive), _Backlog()
    catalog.expect(changed)
    for origin in changed:
        catalog.put(origin, Offer())
    pending = changed
    while True:
        for wave in _waves(pending):
            for origin, facts, answers in resolve(wave):
                results[origin] = facts
                backlog.passes[origin] += 1
                askers.keep(origin, {asked: digest(answer) for asked, answer in answers.items()})
                catalog.put(origin, facts.offer)
        # Another process may have lacked an answer, though nothing has changed.
        backlog.add(filter(askers.is_outdated, pending))
        backlog.add(askers.outdated_by(catalog.take_changes(), backlog.waiting))
        if not backlog.has_work:
            backlog.add(askers.outdated_by(catalog.take_changes_seen(), backlog.waiting))
        if not backlog.has_work:
            break
        catalog.expect(outdated := backlog.take())
        pending = {origin: _known_order(catalog, origin, needs[origin]) for origin in outdated}
    for origin in backlog.waiting:
        results[origin].problems.append(_unsettled(origin))
        needs[origin] = {}
    return results


class _Backlog:
    """Those resolved least often go first, so a reader of a whole chain waits for its end."""

    def __init__(self) -> None:
        self.passes: Counter[OriginId] = Counter()
        self.waiting: set[OriginId] = set()
        self._by_passes: dict[int, set[OriginId]] = defaultdict(set)

    @property
    def has_work(self) -> bool:
        return min(self._by_passes, default=MAX_PASSES) < MAX_PASSES

    def add(self, origins: Iterable[OriginId]) -> None:
        for origin in origins:
            self.waiting.add(origin)
            self._by_passes[self.passes[origin]].add(origin)

    def take(self) -> set[OriginId]:
        taken = self._by_passes.pop(min(self._by_passes))
        self.waiting -= taken
        return taken


def _known_order(catalog: Catalog, origin: OriginId, needs: Needs) -> Order:
    datasets = catalog.offer_of(origin).datasets
    defines = {dataset.key.name for dataset in datasets if dataset.authority > Authority.REFERENCE}
    return Order(defines, {question.name for question in needs})


def _waves(pending: Mapping[OriginId, Order]) -> Iterator[list[OriginId]]:
    """Groups whose members can run side by side, each after the groups that it reads."""
    definers = Counter(name for order in pending.values() for name in order.defines)
    readers: dict[str, list[OriginId]] = defaultdict(list)
    waiting: dict[OriginId, int] = {}
    for origin, order in pending.items():
        before = {name for name in order.reads if name in definers}.difference(order.defines)
        waiting[origin] = len(before)
        for name in before:
            readers[name].append(origin)
    ready = [origin for origin, count in waiting.items() if not count]
    while waiting:
        # With a cycle, go on with those that wait for the fewest.
        fewest = 0 if ready else min(waiting.values())
        wave = sorted(ready or (origin for origin, count in waiting.items() if count == fewest))
        ready = []
        for origin in wave:
            del waiting[origin]
        for name in (name for origin in wave for name in pending[origin].defines):
            definers[name] -= 1
            for reader in () if definers[name] else readers[name]:
                if reader in waiting:
                    waiting[reader] -= 1
                    ready += [] if waiting[reader] else [reader]
        yield wave


def _unsettled(origin: OriginId) -> Problem:
    return Problem(
        Code.UNSETTLED,
        f"The schemas that it reads were still changing after {MAX_PASSES} passes.",
        "Define each view before those that select * from it, or name the columns.",
        origin.key,
    )
