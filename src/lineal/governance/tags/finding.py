"""Everything that carries a tag, with the way by which it got there."""

import difflib
from collections.abc import Iterable

from lineal.governance.gaps import gaps_around, reading_functions
from lineal.governance.tags.gaps import lost_tags
from lineal.governance.tags.records import Stop, Tagged, TaggedNode
from lineal.graph.reach import place_of
from lineal.graph.records import Namer
from lineal.graph.tags.carrying import spot_name
from lineal.graph.tags.spelling import checked_tag, covers, parts
from lineal.graph.tags.spreading import Spread, spreads_of, weakness
from lineal.graph.tags.stated import Place, statements
from lineal.graph.walk import Edge, Spot
from lineal.model.edges import Effect
from lineal.store.snapshot import Snapshot

_Found = tuple[Spread, Spot]


def tagged(snapshot: Snapshot, tag: str) -> Tagged:
    """The datasets and columns that carry a tag, or a narrower one, as stated or inherited."""
    tag = checked_tag(tag)
    spreads = spreads_of(snapshot, tag)
    keys = {spot.dataset for each in spreads for spot in (*each.depths, *each.stopped)}
    namer = Namer(snapshot.datasets(keys, columns=True), snapshot.sources())
    sure, possible = _chosen(spreads)
    nodes, edges = _nodes(namer, sure, possible)
    reached = {spot.dataset for _, spot in (*sure.values(), *possible.values())}
    carrying = {spot[:2] for _, spot in sure.values()}
    gaps = [
        *lost_tags(snapshot, [tag]),
        *reading_functions(snapshot, reached, lambda key, column: (key, column) in carrying),
        *(gaps_around(snapshot, reached, "downstream") if reached else []),
    ]
    return Tagged(
        *(tag, nodes[: len(sure)], nodes[len(sure) :], stops(namer, spreads)),
        edges=[namer.edge(edge) for edge in edges],
        gaps=gaps,
        similar=[] if keys else _similar(snapshot, tag),
        revision=snapshot.revision,
    )


def stops(namer: Namer, spreads: Iterable[Spread]) -> list[Stop]:
    """Those in the datasets that the namer knows."""
    found = {
        (namer.dataset(key), namer.column(key, column, path) or "", each.tag, said.reason, key.uuid)
        for each in spreads
        for (key, column, _, path, _), said in each.stopped.items()
        if key in namer.datasets
    }
    return [Stop(name, column or None, *rest) for name, column, *rest in sorted(found)]


def _chosen(spreads: list[Spread]) -> tuple[dict[Place, _Found], dict[Place, _Found]]:
    """Each place once by what surely reaches it, and once more if worse may."""
    every = [(each, spot) for each in spreads for spot in each.depths]
    if len(spreads) > 1:
        every.sort(key=lambda found: (found[0].depths[found[1]], found[1] in found[0].wholes))
    sure: dict[Place, _Found] = {}
    possible: dict[Place, _Found] = {}
    for found in every:
        spot = found[1]
        own, place = sure if spot.effect is Effect.VALUES else possible, place_of(spot)
        if place not in own or weakness(spot) < weakness(own[place][1]):
            own[place] = found
    return sure, {
        place: found
        for place, found in possible.items()
        if place not in sure or sure[place][1].masked > found[1].masked
    }


def _nodes(
    namer: Namer, sure: dict[Place, _Found], possible: dict[Place, _Found]
) -> tuple[list[TaggedNode], list[Edge]]:
    indexes = {place: index for index, place in enumerate(sure)}
    doubtful = indexes | {place: index for index, place in enumerate(possible, len(sure))}
    chosen = [*sure.values(), *possible.values()]
    origins: dict[str, dict[Spot, Spot]] = {}
    names: dict[Spot, str] = {}
    nodes, edges = [], dict[Edge, int]()
    for each, spot in chosen:
        if each.tag not in origins:
            origins[each.tag] = each.origins()
        origin, parent, depth = origins[each.tag][spot], each.parent(spot), each.depths[spot]
        if origin not in names:
            names[origin] = spot_name(namer, origin)
        dataset, override = namer.datasets[spot.dataset], each.overridden.get(spot)
        own = indexes if parent and parent.effect is Effect.VALUES else doubtful
        node = TaggedNode(
            dataset.name,
            namer.column(spot.dataset, spot.column, spot.path),
            parent is not None,
            spot.masked,
            *(each.tag, dataset.kind, depth, names[origin]),
            own[place_of(parent)] if parent else None,
            edges.setdefault(each.arrivals[spot][0].edge, len(edges)) if depth else None,
            override.reason if override else None,
            spot.dataset.uuid,
        )
        nodes.append(node)
    _cut_loops(nodes)
    return nodes, list(edges)


def _cut_loops(nodes: list[TaggedNode]) -> None:
    """What a person has called clear may be why its own parent is, round a cycle."""
    for index, node in enumerate(nodes):
        if node.reason and not node.masked:
            seen, at = {index}, node.parent
            while at is not None and at not in seen:
                seen.add(at)
                at = nodes[at].parent
            if at == index:
                node.parent = None


def _similar(snapshot: Snapshot, tag: str) -> list[str]:
    known = {each.casefold(): each for each in statements(snapshot).by_tag()}
    close = [known[each] for each in difflib.get_close_matches(tag.casefold(), known, 5)]
    heads = difflib.get_close_matches(tag.casefold(), {parts(each)[0] for each in known}, 3)
    wider = [each for each in known.values() if covers(each, tag)]
    return [each for each in dict.fromkeys((*wider, *heads, *close)) if each != tag.casefold()][:5]
