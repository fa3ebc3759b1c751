"""Resolves origins, again where needed, until each has seen the others' final schemas."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from lineal.model.datasets import Authority
from lineal.model.facts import Facts, Needs, Offer, OriginId, Question
from lineal.model.names import leaf_of
from lineal.model.problems import Code, Problem
from lineal.schemas.catalog import Catalog, digest
from lineal.schemas.view import SEEN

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
) -> dict[OriginId, Facts]:
    """The new facts of the changed origins, and of all others whose needs they changed.

    A good order only saves work: the result rests on checking what each origin asked.
    `needs` holds those of the unchanged origins, and is brought up to date.
    """
    results: dict[OriginId, Facts] = {}
    passes: Counter[OriginId] = Counter()
    askers: dict[str, set[OriginId]] = defaultdict(set)
    for origin, asked in needs.items():
        _index(askers, origin, asked)
    for origin in changed:
        catalog.put(origin, Offer())
    pending = dict(changed)
    while True:
        for wave in _waves(pending):
            for origin, facts, answers in resolve(wave):
                passes[origin] += 1
                results[origin] = facts
                needs[origin] = {question: digest(answer) for question, answer in answers.items()}
                _index(askers, origin, needs[origin])
                catalog.put(origin, facts.offer)
        outdated = _outdated(catalog, askers, needs)
        for origin in [origin for origin in outdated if passes[origin] >= MAX_PASSES]:
            results[origin].problems.append(_unsettled(origin))
            outdated.remove(origin)
            needs[origin] = {}
        if not outdated:
            return results
        pending = {origin: _known_order(catalog, origin, needs[origin]) for origin in outdated}


def _index(askers: dict[str, set[OriginId]], origin: OriginId, needs: Needs) -> None:
    for question in needs:
        # What is seen of a table also changes with the views that pass it on.
        askers[SEEN if question.topic == SEEN else "." + leaf_of(question.name)].add(origin)


def _outdated(
    catalog: Catalog, askers: dict[str, set[OriginId]], needs: dict[OriginId, Needs]
) -> set[OriginId]:
    if not catalog.changed_leaves:
        return set()
    suspects = askers[SEEN].union(*(askers.get("." + leaf, ()) for leaf in catalog.changed_leaves))
    catalog.changed_leaves.clear()
    return {origin for origin in suspects if not catalog.satisfies(needs[origin], origin)}


def _known_order(catalog: Catalog, origin: OriginId, needs: Needs) -> Order:
    datasets = catalog.offer_of(origin).datasets
    defines = {dataset.key.name for dataset in datasets if dataset.authority > Authority.REFERENCE}
    return Order(defines, {question.name for question in needs})


def _waves(pending: Mapping[OriginId, Order]) -> Iterator[list[OriginId]]:
    """Groups whose members can run side by side, each after the groups that it reads."""
    definers: dict[str, list[OriginId]] = defaultdict(list)
    for origin, order in pending.items():
        for leaf in order.defines:
            definers[leaf].append(origin)
    readers: dict[OriginId, list[OriginId]] = defaultdict(list)
    waiting: dict[OriginId, int] = {}
    for origin, order in pending.items():
        before = {other for leaf in order.reads for other in definers.get(leaf, ())} - {origin}
        waiting[origin] = len(before)
        for other in before:
            readers[other].append(origin)
    ready = [origin for origin, count in waiting.items() if not count]
    while waiting:
        # With a cycle, go on with those that wait for the fewest.
        fewest = 0 if ready else min(waiting.values())
        wave = sorted(ready or (origin for origin, count in waiting.items() if count == fewest))
        ready = []
        for origin in wave:
            del waiting[origin]
        for reader in (reader for origin in wave for reader in readers[origin]):
            if reader in waiting:
                waiting[reader] -= 1
                if not waiting[reader]:
                    ready.append(reader)
        yield wave


def _unsettled(origin: OriginId) -> Problem:
    return Problem(
        Code.UNSETTLED,
        f"The schemas that it reads were still changing after {MAX_PASSES} passes.",
        "Define each view before those that select * from it, or name the columns.",
        origin.key,
    )
