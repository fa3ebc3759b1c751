"""The violations of tag rules that a change brings in."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import msgspec
from msgspec import structs

from lineal.changes.overlay import Layer, Overlay, Translation, overrides_of
from lineal.graph.effects import Edges
from lineal.graph.records import Namer
from lineal.graph.tags.rules import Breach, breaches, described, forbidden, stored_breaches
from lineal.graph.tags.spreading import weakness
from lineal.graph.tags.stated import statements, stored_rules
from lineal.model.errors import LinealError
from lineal.model.names import OriginId
from lineal.model.tags import TagRule, TagViolation
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class BroughtIn:
    """`standing` counts the violations that were there before, and still are."""

    violations: list[TagViolation]
    standing: int


@dataclass(slots=True)
class TagRules:
    """`rules` is their list, as JSON."""

    rules: str


@dataclass(slots=True)
class _Sides:
    rules: list[TagRule]
    before: Layer
    after: Layer


def tag_rules(snapshot: Snapshot) -> TagRules:
    """The rules of the lineal.yml files that were scanned."""
    return TagRules(msgspec.json.encode(stored_rules(snapshot)).decode())


def brought_in(
    before: Snapshot,
    after: Snapshot,
    rules: Sequence[TagRule],
    through_store: Callable[[str], BroughtIn] | None,
) -> BroughtIn:
    """Both sides are judged by the same rules, so a new rule is not a new violation."""
    if not rules:
        return BroughtIn([], 0)
    if through_store is None:
        old, new = stored_breaches(before, rules), stored_breaches(after, rules)
        return _new(after, old, new, Namer({}, after.sources()))
    sides = _Sides(list(rules), _layer(before, rules), _layer(after, rules))
    return through_store(msgspec.json.encode(sides).decode())


def brought_into_store(snapshot: Snapshot, sides: str) -> BroughtIn:
    """Judges the two sides of a change with the store's tags, and all that lies around them."""
    try:
        given = msgspec.json.decode(sides, type=_Sides)
    except (ValueError, RecursionError) as error:
        hint = "Use `lineal diff` from the server's version of Lineal."
        raise LinealError(f"This is not what a diff sends: {error}.", hint) from None
    names = Translation(snapshot, [*given.before.datasets, *given.after.datasets])
    layers = [names.layer(given.before), names.layer(given.after)]
    graphs = [Overlay(snapshot, layer, layers) for layer in layers]
    stored = [forbidden(snapshot, rule) for rule in given.rules]
    old, new = (
        [
            breach
            for rule, keys, own in zip(given.rules, stored, layer.forbidden, strict=False)
            for breach in breaches(graph, graph.said, rule, keys.union(own))
        ]
        for graph, layer in zip(graphs, layers, strict=True)
    )
    return _new(graphs[1], old, new, Namer({}, snapshot.sources()))


def _new(graph: Edges, old: list[Breach], new: list[Breach], namer: Namer) -> BroughtIn:
    """What has got worse is new too: clear where it was masked, or sure where it was not."""

    def mark(breach: Breach) -> tuple[object, ...]:
        return breach.rule, breach.spread.tag.casefold(), breach.spot[:2]

    was = {mark(each): weakness(each.spot) for each in old}
    fresh = [each for each in new if mark(each) not in was or weakness(each.spot) < was[mark(each)]]
    standing = sum(each.fails for each in new) - sum(each.fails for each in fresh)
    return BroughtIn(described(graph, sorted(fresh, key=lambda b: not b.fails), namer), standing)


def _layer(snapshot: Snapshot, rules: Sequence[TagRule]) -> Layer:
    """Only what a tag's walk reads. Files are named from the project's root already."""
    said, namer = statements(snapshot), Namer({}, snapshot.sources())
    datasets = snapshot.datasets(columns=True).values()
    known = snapshot.goes_by({key for each in datasets for key in each.passes})
    return Layer(
        [
            structs.replace(
                each,
                passes=tuple(known.get(key, key) for key in each.passes),
                attributes={k: v for k, v in each.attributes.items() if k == "dbt_id"},
                description="",
            )
            for each in datasets
        ],
        [
            link._replace(file=namer.file(link.file, link.origin) or "", origin=_bare(link.origin))
            for link in snapshot.dataset_edges()
        ],
        [
            edge._replace(
                file=namer.file(edge.file, edge.origin) or "",
                origin=_bare(edge.origin),
                expression="",
                steps=(),
            )
            for edge in snapshot.column_edges()
            if edge.target_column
        ],
        said.tags,
        overrides_of(said),
        [sorted(forbidden(snapshot, rule)) for rule in rules],
    )


def _bare(origin: OriginId | None) -> OriginId | None:
    """Under a source that no store has, whose folder is then not put before its files again."""
    return origin and OriginId("", ": ".join(origin))
