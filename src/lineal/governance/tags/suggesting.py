"""Columns that are likely to hold personal data, where it enters. Nothing is applied."""

import shlex
from collections import Counter

from lineal.governance.tags.personal_names import personal_kind
from lineal.governance.tags.records import TagSuggestion, TagSuggestions
from lineal.graph.tags.spelling import is_denial, is_personal, parts
from lineal.graph.tags.spreading import spread
from lineal.graph.tags.stated import Place, Stated, Statements, statements
from lineal.model.datasets import Column, Dataset, Derivation
from lineal.model.edges import Effect
from lineal.model.merging import is_missing
from lineal.store.snapshot import Snapshot

_NO_DATA = ("parameter", "function", "metric")


def suggest_tags(snapshot: Snapshot) -> TagSuggestions:
    """Judged by names and types alone. What accepting another would cover is left out."""
    datasets = snapshot.datasets(columns=True)
    settled, uses = _settled(snapshot), Counter(each.name for each in datasets.values())
    likely = {
        (key, column.key): (dataset, column, kind)
        for key, dataset in datasets.items()
        if dataset.kind not in _NO_DATA and "dropped" not in dataset.attributes
        for column in dataset.columns
        if column.derivation is not Derivation.CONSTANT
        and settled.isdisjoint([(key, column.key), (key, "")])
        and not is_missing(column, dataset)
        and (kind := personal_kind(dataset.name, column.name, column.type))
    }
    fed = _fed(snapshot, list(likely))
    found = [
        _suggestion(dataset, column, *kind, is_unique=uses[dataset.name] == 1)
        for place, (dataset, column, kind) in likely.items()
        if place not in fed
    ]
    return TagSuggestions(sorted(found, key=lambda each: (each.name, each.column)))


def _settled(snapshot: Snapshot) -> set[Place]:
    """Where personal data is known to be, and where people have stopped or denied it."""
    said, found = statements(snapshot), set()
    for tag, stated in said.by_tag().items():
        if is_personal(tag):
            each = spread(snapshot, said, tag, stated)
            found |= {s[:2] for s in each.depths if s.effect is Effect.VALUES and s.column}
        elif is_denial(tag) and is_personal(parts(tag)[0]):
            found |= {(each.dataset, each.column) for each in stated}
    stops = {p for p, own in said.overrides.items() if any(is_personal(o.tag) for o in own)}
    return found | stops


def _fed(snapshot: Snapshot, places: list[Place]) -> set[Place]:
    """Those that another of them feeds, or something that a person has ruled on."""
    said = statements(snapshot)
    ruled = [p for p, own in said.overrides.items() if any(is_personal(o.tag) for o in own)]
    stated = [Stated("", *place) for place in (*places, *ruled)]
    arrivals = spread(snapshot, Statements(), "", stated).arrivals
    fed = {
        spot[:2]
        for spot, moves in arrivals.items()
        if spot.effect is Effect.VALUES and any(move.start[:2] != spot[:2] for move in moves)
    }
    # Those of a cycle that nothing else feeds would all be left out.
    roots = [each for each in stated if each[1:3] not in fed]
    return fed & {spot[:2] for spot in spread(snapshot, Statements(), "", roots).depths}


def _suggestion(
    dataset: Dataset, column: Column, kind: str, reason: str, *, is_unique: bool
) -> TagSuggestion:
    name = f"{dataset.name}.{column.name}"
    name += "" if is_unique else f" in {dataset.key.namespace}"
    command = shlex.join(["lineal", "tag", name, tag := f"pii.{kind}"])
    return TagSuggestion(
        dataset.name, column.name, column.type or None, tag, reason, command, dataset.key.uuid
    )
