"""The people and tools whose logged queries an impact reaches."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from lineal.graph.readership import UNKNOWN, Readership, ran, shape_of
from lineal.graph.records import Namer
from lineal.graph.walk import Spot
from lineal.model.edges import Effect
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole
from lineal.store.snapshot import Snapshot

Columns = dict[DatasetKey, set[str]]


@dataclass(slots=True)
class AffectedReader:
    """A user or a tool, with the affected datasets that it has read."""

    name: str
    queries: int
    last: datetime
    datasets: list[str]
    teams: list[str]


def columns_read(spots: Sequence[Spot]) -> Columns:
    """Those that a query must read to be affected."""
    columns: Columns = defaultdict(set)
    for spot in spots:
        if spot.effect is not Effect.MENTION:
            columns[spot.dataset].update((spot.column, ANY_COLUMN))
    return columns


def affected_readers(
    snapshot: Snapshot, namer: Namer, spots: Sequence[Spot]
) -> tuple[list[AffectedReader], list[AffectedReader]]:
    return readers_of(snapshot, namer, columns_read(spots))


def readers_of(
    snapshot: Snapshot, namer: Namer, columns: Columns
) -> tuple[list[AffectedReader], list[AffectedReader]]:
    """The users, and the tools."""
    read: dict[int, set[DatasetKey]] = defaultdict(set)
    for touch in snapshot.touches(columns):
        if touch.role is TouchRole.READ and touch.column in columns[touch.dataset]:
            read[shape_of(touch)].add(touch.dataset)
    if not read:
        return [], []
    people = Readership(snapshot, read, None)
    tallies = list(filter(ran, people.tallies(read)))
    by_user: dict[str, set[DatasetKey]] = defaultdict(set)
    by_tool: dict[str, set[DatasetKey]] = defaultdict(set)
    for tally in tallies:
        caller = people.callers[tally.caller_id]
        by_user[caller.user or UNKNOWN] |= read[tally.shape_id]
        by_tool[caller.application] |= read[tally.shape_id]

    def names(keys: set[DatasetKey]) -> list[str]:
        return sorted(map(namer.dataset, keys))

    users = [
        AffectedReader(each.name, each.queries, each.last, names(by_user[each.name]), each.teams)
        for each in people.users(tallies)
    ]
    tools = [
        AffectedReader(each.name, each.queries, each.last, names(by_tool[each.name]), [])
        for each in people.tools(tallies)
    ]
    return users, tools
