"""Places a diagram's boxes in rows that fit an upright page. Data flows downwards."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

import networkx as nx

from lineal.render.documents.parts import Arrow, Box, Diagram

BOX_WIDTH = 164
_MOST_BOXES, _MOST_ROWS, _BOXES_IN_A_ROW = 40, 13, 4
_SWEEPS = 6
_BOX_ROOM, _LANE_ROOM = BOX_WIDTH + 14, 10

# A row's number and a box's id. In a later row than its box, it is the lane of its long arrows.
Slot = tuple[int, str]


@dataclass(slots=True)
class Route:
    """`slots` go downwards, so an arrow that closes a cycle is `backwards`."""

    arrow: Arrow
    slots: list[Slot]
    backwards: bool


@dataclass(slots=True)
class Layout:
    rows: list[list[Box]]
    middles: dict[Slot, float]
    routes: list[Route]
    width: float
    left_out: int


def laid_out(diagram: Diagram) -> Layout:
    boxes = {box.id: box for box in diagram.boxes}
    arrows = _distinct(diagram.arrows, boxes)
    kept = _nearest_first(list(boxes), list(arrows))[:_MOST_BOXES]
    while len(rows := _rows(kept, list(arrows))) > _MOST_ROWS:
        kept.pop()
    row_of = {each: number for number, row in enumerate(rows) for each in row}
    routes = [_route(a, row_of) for ends, a in arrows.items() if row_of.keys() >= {*ends}]
    middles, width = _middles(rows, routes)
    shown = [[boxes[each] for each in row] for row in rows]
    return Layout(shown, middles, routes, width, len(boxes) - len(kept))


def _distinct(arrows: list[Arrow], boxes: dict[str, Box]) -> dict[tuple[str, str], Arrow]:
    """A solid arrow outranks a dashed one."""
    return {
        (a.source, a.target): a
        for a in sorted(arrows, key=lambda arrow: not arrow.dashed)
        if a.source != a.target and a.source in boxes and a.target in boxes
    }


def _graph(ids: list[str], pairs: list[tuple[str, str]]) -> "nx.DiGraph[str]":
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_nodes_from(ids)
    graph.add_edges_from(pair for pair in pairs if pair[0] in graph and pair[1] in graph)
    return graph


def _nearest_first(ids: list[str], pairs: list[tuple[str, str]]) -> list[str]:
    """A report's subject is where all paths end, or where they all begin."""
    if not ids:
        return []
    graph = _graph(ids, pairs)
    ends = [each for each in ids if not graph.out_degree(each)]
    starts = [each for each in ids if not graph.in_degree(each)]
    lone = [side[0] for side in (ends, starts) if len(side) == 1]
    subject = lone[0] if lone and ids[0] not in lone else ids[0]
    distances = nx.shortest_path_length(graph.to_undirected(), subject)
    return sorted(ids, key=lambda each: distances.get(each, len(ids)))


def _rows(ids: list[str], pairs: list[tuple[str, str]]) -> list[list[str]]:
    """From the bottom up, each box goes in the lowest row with room above all that it feeds."""
    graph = _graph(ids, pairs)
    starts_first = sorted(ids, key=lambda each: graph.in_degree(each) > 0)
    finished = nx.dfs_postorder_nodes(_graph(starts_first, list(graph.edges)))
    heights: dict[str, int] = {}
    rows: dict[int, list[str]] = defaultdict(list)
    for each in finished:
        height = max((heights[fed] + 1 for fed in graph[each] if fed in heights), default=0)
        while len(rows[height]) == _BOXES_IN_A_ROW:
            height += 1
        heights[each] = height
        rows[height].append(each)
    return [rows[height] for height in sorted(rows, reverse=True)]


def _route(arrow: Arrow, row_of: dict[str, int]) -> Route:
    upper, lower = sorted((arrow.source, arrow.target), key=row_of.__getitem__)
    slots = [(row, upper) for row in range(row_of[upper], row_of[lower])]
    return Route(arrow, [*slots, (row_of[lower], lower)], upper != arrow.source)


def _middles(rows: list[list[str]], routes: list[Route]) -> tuple[dict[Slot, float], float]:
    """Each slot is drawn towards its neighbours, in sweeps up and down."""
    rooms = {slot: _LANE_ROOM for route in routes for slot in route.slots}
    rooms |= {(number, each): _BOX_ROOM for number, row in enumerate(rows) for each in row}
    lines = [[slot for slot in rooms if slot[0] == number] for number in range(len(rows))]
    width = max((sum(rooms[slot] for slot in line) for line in lines), default=0)
    width = max(width, _BOXES_IN_A_ROW * _BOX_ROOM)
    above: dict[Slot, list[Slot]] = defaultdict(list)
    below: dict[Slot, list[Slot]] = defaultdict(list)
    for upper, lower in dict.fromkeys(p for route in routes for p in pairwise(route.slots)):
        above[lower].append(upper)
        below[upper].append(lower)
    middles = dict.fromkeys(rooms, width / 2)
    for near, order in [(above, lines), (below, lines[::-1])] * _SWEEPS:
        for line in order:
            wanted = {s: fmean(middles[each] for each in near[s] or [s]) for s in line}
            line.sort(key=wanted.__getitem__)
            places = _spread([wanted[s] for s in line], [rooms[s] for s in line], width)
            middles.update(zip(line, places, strict=True))
    return middles, width


def _spread(wanted: list[float], rooms: list[int], width: float) -> list[float]:
    """As near to the wanted middles as can be, in their order, without overlap."""
    offsets = [sum(rooms[:index]) + room / 2 for index, room in enumerate(rooms)]
    blocks: list[list[float]] = []
    for middle, offset in zip(wanted, offsets, strict=True):
        blocks.append([middle - offset])
        while len(blocks) > 1 and fmean(blocks[-2]) > fmean(blocks[-1]):
            blocks[-2:] = [blocks[-2] + blocks[-1]]
    shifts = [min(max(fmean(block), 0), width - sum(rooms)) for block in blocks for _ in block]
    return [shift + offset for shift, offset in zip(shifts, offsets, strict=True)]
