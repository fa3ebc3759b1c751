"""Turns the trail behind an edge into what a person is shown: a place, and the steps."""

from bisect import bisect_right

from lineal.model.edges import Step
from lineal.sql.flow import SAME, Field, Leaf, Trail, picks_rows, same_subtype
from lineal.sql.limits import MAX_STEPS_SHOWN
from lineal.sql.passages import ENCLOSING, Passage, Place

_NOWHERE = Place("", 0, 0, "")


class Evidence:
    def __init__(self) -> None:
        self._passages: list[Passage] = []
        self._bases: list[int] = []
        self._places: dict[int, Place] = {}
        self._steps: dict[tuple[Field, int], Step] = {}
        self.next_base = 0

    def add(self, passage: Passage) -> None:
        self._passages.append(passage)
        self._bases.append(passage.base)
        self.next_base = passage.base + len(passage.text) + 1

    def passage(self, at: int) -> Passage:
        return self._passages[bisect_right(self._bases, at) - 1]

    def place(self, at: int) -> Place:
        place = self._places.get(at)
        if place is None:
            if at < 0:
                return _NOWHERE
            offset = at % ENCLOSING
            place = self._places[at] = self.passage(offset).place(offset, at != offset)
        return place

    def of(self, source: Leaf, role: int, trail: Trail) -> tuple[Place, tuple[Step, ...]]:
        """The place is that of the step which gives the edge its subtype, or its new name."""
        if trail.outer is None:
            return self.place(trail.at), ()
        links: list[Trail] = []
        link: Trail | None = trail
        while link is not None:
            links.append(link)
            link = link.outer
        if same_subtype(role, SAME):
            telling = next((link for link in links if link.field.key != source.key), trail)
        else:
            telling = next((link for link in links if same_subtype(link.role, role)), trail)
        if picks_rows(role):
            del links[links.index(telling) + 1 :]
        if len(links) > MAX_STEPS_SHOWN:
            del links[MAX_STEPS_SHOWN - 1 : -1]
        steps = tuple(map(self._step, links)) if len(links) > 1 else ()
        return self.place(telling.at), steps

    def _step(self, link: Trail) -> Step:
        step = self._steps.get((link.field, link.at))
        if step is None:
            place, field = self.place(link.at), link.field
            name = ".".join(filter(None, (field.owner, field.name)))
            step = self._steps[field, link.at] = Step(name, place.expression, place.line)
        return step
