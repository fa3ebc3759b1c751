"""The tags of a space, and those of one dataset."""

from collections import defaultdict

from lineal.governance.tags.finding import stops
from lineal.governance.tags.records import AllTags, DatasetTags, TagCount, TagsOf
from lineal.graph.lookup import find
from lineal.graph.records import Namer
from lineal.graph.tags.carrying import by_column, carried, spreads_to, strongest_spots
from lineal.graph.tags.spreading import weakness
from lineal.graph.tags.stated import statements
from lineal.graph.walk import Spot
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot


def tags(snapshot: Snapshot) -> AllTags:
    """Every tag with how far it reaches, and every dataset that has one."""
    return snapshot.remembered("all tags", lambda: _all_tags(snapshot))


def tags_of(snapshot: Snapshot, name: str) -> TagsOf:
    """The tags of a dataset and its columns, or of one column, with where each comes from."""
    dataset, column, _ = find(snapshot, name)
    spreads = spreads_to(snapshot, [dataset.key])
    listed = by_column(carried(snapshot, spreads, {dataset.key}), dataset, column)
    stopped = [
        stop
        for stop in stops(Namer({dataset.key: dataset}), spreads)
        if column is None or f"{stop.column}.".startswith(f"{column.name}.")
    ]
    return TagsOf(dataset.name, dataset.key.uuid, listed, stopped)


def _all_tags(snapshot: Snapshot) -> AllTags:
    spots: dict[str, dict[tuple[DatasetKey, str], Spot]] = defaultdict(dict)
    travelling = set()
    for each in spreads_to(snapshot, None):
        for spot, *_ in strongest_spots(each, None):
            spots[each.tag].setdefault(spot[:2], spot)
        if each.travels:
            travelling.add(each.tag)
    counts = [
        _count(tag, tag in travelling, len(stated), [*spots[tag].values()])
        for tag, stated in statements(snapshot).by_tag().items()
    ]
    states: dict[DatasetKey, dict[str, Spot]] = defaultdict(dict)
    for tag, own in spots.items():
        for spot in sorted(own.values(), key=weakness):
            states[spot.dataset].setdefault(tag, spot)
    datasets = snapshot.datasets(states)
    listed = [_dataset(key, datasets[key].name, own) for key, own in states.items()]
    return AllTags(counts, sorted(listed, key=lambda each: (each.name, each.id)))


def _count(tag: str, travels: bool, stated: int, spots: list[Spot]) -> TagCount:
    sure = [spot for spot in spots if spot.effect is Effect.VALUES]
    columns, datasets = [spot for spot in sure if spot.column], {spot.dataset for spot in sure}
    return TagCount(
        *(tag, travels, stated, len(datasets), len(columns)),
        masked=sum(spot.masked for spot in columns),
        possible=len({spot.dataset for spot in spots} - datasets),
    )


def _dataset(key: DatasetKey, name: str, states: dict[str, Spot]) -> DatasetTags:
    found = DatasetTags(key.uuid, name, [], [], [])
    for tag, spot in states.items():
        sure = found.masked if spot.masked else found.clear
        (sure if spot.effect is Effect.VALUES else found.possible).append(tag)
    return found
