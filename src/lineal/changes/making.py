"""How a dataset is made, by all the origins that write it."""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from lineal.model.edges import ColumnEdge, DatasetEdge, Effect, Subtype
from lineal.model.names import DatasetKey
from lineal.sql.logic.faults import Fault
from lineal.sql.logic.study import Logic, Part
from lineal.sql.logic.wording import plain_words

_KINDS = {Subtype.JOIN: "join", Subtype.GROUP_BY: "grouping", Subtype.SORT: "limit"}


@dataclass(frozen=True, slots=True)
class Making:
    """The edges stand in for the logic of origins that have no SQL, such as a workbook."""

    logics: Sequence[Logic]
    edges: Sequence[ColumnEdge]
    links: Sequence[DatasetEdge]
    name_of: Callable[[DatasetKey, str], Hashable]
    # For a column that another file renames, the name that its definition knows it by.
    earlier: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.edges or self.links) or any(each.is_written for each in self.logics)

    @property
    def is_query(self) -> bool:
        return any(each.is_query for each in self.logics)

    @property
    def words(self) -> Counter[Hashable]:
        return Counter(words for each in self.logics for words in each.words)

    @property
    def rows(self) -> Counter[Hashable]:
        parts = {part.print for part in self._edge_parts("")}
        return Counter([*(each.rows for each in self.logics if each.rows), *parts])

    @property
    def faults(self) -> list[Fault]:
        return [fault for each in self.logics for fault in each.faults]

    def has(self, column: str) -> bool:
        return any(each.has(column) for each in self.logics)

    def formulas(self, column: str) -> frozenset[Hashable]:
        reported = (part.print for part in self._edge_parts(column))
        names = {column, self.earlier.get(column, column)}
        return frozenset(reported).union(*(each.formulas(n) for each in self.logics for n in names))

    def values(self, column: str) -> Counter[Hashable]:
        reported = {part.print for part in self._edge_parts(column)}
        was = self.earlier.get(column, column)
        own = (each.values(column) or each.values(was) for each in self.logics)
        return Counter([*filter(None, own), *reported])

    def family(self, column: str) -> str:
        return next(filter(None, (each.family(column) for each in self.logics)), "")

    def parts(self, column: str | None) -> list[Part]:
        own = (part for each in self.logics for part in each.parts(column))
        return [*own, *self._edge_parts(column or "")]

    def _edge_parts(self, column: str) -> list[Part]:
        edges = [e for e in self.edges if e.target_column == column and e.subtype != "MENTION"]
        parts = [self._edge_part(edge) for edge in edges]
        for link in () if column else self.links:
            if link.effect is not Effect.MENTION:
                parts.append(Part("source", self.name_of(link.source, ""), link.source.name, 0))
        return parts

    def _edge_part(self, edge: ColumnEdge) -> Part:
        is_copy = edge.subtype is Subtype.IDENTITY
        words = () if is_copy else plain_words(edge.expression)
        kind = "expression" if edge.target_column else _KINDS.get(edge.subtype, "filter")
        text = edge.expression or f"{edge.source.name}.{edge.source_column}"
        source = self.name_of(edge.source, edge.source_column)
        return Part(kind, (source, edge.source_path, edge.subtype, words), text, edge.line)
