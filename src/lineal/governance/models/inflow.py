"""All that flows into a model through its features and through the rows of its data."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from lineal.governance.models.finding import is_feature_set
from lineal.governance.models.inputs import Input, Inputs, columns_of
from lineal.governance.models.past_graph import PastGraph
from lineal.governance.models.records import ModelStep, PersonalInput
from lineal.graph.effects import Tracing
from lineal.graph.records import Namer
from lineal.graph.tags.carrying import Carried, tags_on
from lineal.graph.tags.spelling import is_personal
from lineal.graph.walk import Move, Spot, walk
from lineal.model.datasets import Dataset
from lineal.model.edges import DatasetEdge, Effect
from lineal.model.names import DatasetKey
from lineal.model.phrases import dotted
from lineal.monitoring.upstream import Upstream
from lineal.store.snapshot import Snapshot

_OF_VALUES = (Effect.VALUES, Effect.UNKNOWN)
_STRENGTH = list(Effect)


class Inflow(Upstream):
    """In the graph as it stood at the training or, unless `then`, as it is now."""

    def __init__(self, snapshot: Snapshot, model: Dataset, inputs: Inputs, then: bool) -> None:
        is_past = then and inputs.revision != snapshot.revision
        self.graph = PastGraph(snapshot, inputs.revision, inputs.data) if is_past else snapshot
        self._model, self._data = model.key, list(inputs.data)
        self.inputs = columns_of(inputs, self.graph.datasets(inputs.data, columns=True))
        self._tracing = Tracing(self.graph, from_column=True)
        self.walked = walk(Spot(model.key, "", Effect.VALUES), self._steps)
        self._is_whole, self._spots = False, defaultdict(dict)
        above = (s for s in self.walked.depths if s.dataset != model.key)
        for spot in sorted(above, key=lambda each: _STRENGTH.index(each.effect)):
            if spot.effect is not Effect.MENTION:
                self._spots[spot.dataset].setdefault(spot.column, spot)
        keys = {model.key, *self.datasets}
        known = self.graph.datasets(keys, columns=True)
        self.namer = Namer({key: Dataset(key, key.name) for key in keys} | known)

    def _steps(self, frontier: list[Spot]) -> Iterator[Move]:
        """Predictions may feed the next training, but the walk does not go round again."""
        start = frontier[0]
        if start.dataset == self._model:
            spots = [*map(_spot, self.inputs), *(Spot(key, "", Effect.ROWS) for key in self._data)]
            yield from (Move(start, DatasetEdge(s.dataset, self._model), s) for s in spots)
        else:
            yield from (move for move in self._tracing(frontier) if move.end[0] != self._model)

    @property
    def feature_sets(self) -> list[str]:
        own = (self.namer.datasets[key] for key in self.datasets)
        return sorted(each.name for each in own if is_feature_set(each))

    def name(self, key: DatasetKey, column: str, path: str = "") -> str:
        own = self.namer.column(key, column, path)
        return dotted(self.namer.dataset(key), own)

    def sources(self, feature: Input) -> list[str]:
        """The first columns on the way of its values. A dataset stands for unknown ones."""
        reached, seen = [_spot(feature)], {_spot(feature)}
        for spot in reached:
            reached += (new := self._above[spot] - seen)
            seen |= new
        firsts = (spot for spot in reached if not self._above[spot] - {spot})
        return sorted({self._source_name(spot) for spot in firsts})

    def _source_name(self, spot: Spot) -> str:
        name = self.name(spot.dataset, spot.column, spot.path)
        return name if spot.column else f"{name} (columns unknown)"

    @cached_property
    def _above(self) -> dict[Spot, set[Spot]]:
        found = defaultdict(set)
        for end, moves in self.walked.arrivals.items():
            for move in moves if end.effect in _OF_VALUES else ():
                found[move.start].add(end)
        return found

    def steps(self) -> list[ModelStep]:
        """Nearest first, beginning with the model."""
        inputs: dict[DatasetKey, set[DatasetKey]] = {}
        for spot in (each for each in self.walked.depths if each.effect in _OF_VALUES):
            inputs.setdefault(spot.dataset, set()).update(s.dataset for s in self._above[spot])
        named = ((key, self.namer.datasets[key], own - {key}) for key, own in inputs.items())
        return [
            ModelStep(dataset.name, dataset.kind, key.uuid, sorted(each.uuid for each in own))
            for key, dataset, own in named
        ]

    @cached_property
    def personal_tags(self) -> dict[tuple[DatasetKey, str], list[Carried]]:
        """Of the data's columns, features or not."""
        carried = tags_on(self.graph, self._data).items()
        own = {place: [each for each in tags if is_personal(each.tag)] for place, tags in carried}
        return {place: tags for place, tags in own.items() if tags}

    def personal_data(self) -> list[PersonalInput]:
        """Clear values come first."""
        found = [
            PersonalInput(
                *(self.namer.dataset(key), self.namer.column(key, column), each.tag, each.masked),
                *(each.certain and role != "candidate", each.origin),
            )
            for key, column, role in self.inputs
            for each in self._personal(key, column)
        ]
        return sorted(found, key=lambda each: (each.masked, not each.certain))

    def _personal(self, key: DatasetKey, column: str) -> list[Carried]:
        """A column that only the training names has what its whole dataset has."""
        is_known = self.namer.column_fact(key, column) is not None
        return self.personal_tags.get((key, column if is_known else ""), [])


def _spot(feature: Input) -> Spot:
    return Spot(*feature[:2], Effect.VALUES if feature.column else Effect.UNKNOWN)
