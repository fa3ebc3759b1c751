"""Finds what still names a column or a dataset that has gone."""

from collections.abc import Iterator, Mapping, Set

from lineal.changes.findings import Finding
from lineal.changes.records import Casualty
from lineal.changes.sides import Place, Side, Whereabouts, is_defined
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Learnt, Via
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.jobs import Use
from lineal.model.names import DatasetKey, OriginId
from lineal.model.numbering import runs_before
from lineal.model.queries import QUERIES_SOURCE

_Edge = ColumnEdge | DatasetEdge


class LostNames:
    def __init__(
        self,
        before: Side,
        after: Side,
        changed: Set[OriginId],
        gone: Set[Place],
        drops: Mapping[DatasetKey, Whereabouts],
    ) -> None:
        self._gone = gone
        self._drops = drops
        self._before = before
        self._after = after
        self._changed = changed

    def blame(self, place: Place, cause: Finding, name: str) -> None:
        key, column = place
        reason = f"names {name}" if column else f"reads {name}"
        for edge in self._edges(key, column):
            target = self._after.key_of(edge.target)
            dataset = self._after.dataset(target)
            if dataset is not None and self._counts(edge, place):
                where = self._after.file(edge.file, edge.origin), edge.line or None
                cause.breaks(Casualty(dataset.name, dataset.kind, reason, *where), target)
        for use in self._uses(key, column):
            where = self._after.file(use.file, use.origin), use.line or None
            cause.breaks(Casualty(use.name, use.user, reason, *where), None)
        for link in self._after.links_from(key) if column else ():
            if link.coverage is Coverage.UNKNOWN:
                cause.effects.setdefault(place, Effect.DROPPED)

    def _edges(self, key: DatasetKey, column: str) -> Iterator[_Edge]:
        before, after = self._before, self._after
        if not column:
            yield from after.links_from(key)
            yield from (e for e in before.links_from(key) if self._is_left_dangling(e))
            return
        yield from (edge for edge in after.edges_from(key, column) if edge.via is not Via.STAR)
        for edge in before.edges_from(key, column):
            if edge.via is Via.NAME and (self._is_left_dangling(edge) or self._is_guessed(edge)):
                yield edge

    def _is_left_dangling(self, edge: _Edge) -> bool:
        """SQL is resolved again and says what it misses. Other sources only lose the edge."""
        after = self._after
        is_same = edge.origin not in self._changed or edge.learnt is Learnt.MANUAL
        if edge.origin is None or not is_same or after.is_code(edge.origin):
            return False
        if edge.learnt is Learnt.MANUAL:
            source = edge.source.leaf if isinstance(edge, DatasetEdge) else edge.source_column
            problems = (p for p in after.snapshot.problems() if p.origin == edge.origin)
            return any(source in problem.message.lower() for problem in problems)
        return edge.origin.source not in (EVENTS_SOURCE, QUERIES_SOURCE)

    def _is_guessed(self, edge: ColumnEdge) -> bool:
        """Whether the name is now taken for a column of an undeclared table, or of any table."""
        before, after = self._before, self._after
        target = after.key_of(edge.target)
        earlier = {each[:2] for each in before.edges_into(target)}
        for each in after.edges_into(target):
            if each.source_column == edge.source_column and each[:2] not in earlier:
                source = after.dataset(after.key_of(each.source))
                return source is not None and not is_defined(source)
        is_vague = any(link.coverage is Coverage.UNKNOWN for link in after.links_into(target))
        return is_vague and edge.origin not in self._changed

    def _counts(self, edge: _Edge, place: Place) -> bool:
        """Not an echo of code in runs or a catalog, nor a migration that ran before the drop."""
        after, target = self._after, self._after.key_of(edge.target)
        has_code = any(map(after.is_code, after.makers(target)))
        if has_code and not after.is_code(edge.origin) and edge.learnt is not Learnt.MANUAL:
            return False
        dataset = after.dataset(target)
        if dataset is not None and dataset.kind == "view":
            return (target, "") not in self._gone and "dropped" not in dataset.attributes
        is_past = not edge.job and self._precedes_drop(edge, place)
        return not (is_past or self._drops_it_later(edge.origin, place))

    def _precedes_drop(self, reader: _Edge | Use, place: Place) -> bool:
        """It comes first in the file that drops the table, or between making and dropping it."""
        drop, table = self._drops.get(place[0]), self._after.dataset(place[0])
        if drop is None or reader.origin is None or reader.origin.source != drop.origin.source:
            return False
        if reader.file == drop.file:
            return reader.line <= drop.line
        is_ordered = reader.origin == drop.origin or bool(table and "dropped" in table.attributes)
        return is_ordered and runs_before(reader.file, drop.file)

    def _drops_it_later(self, origin: OriginId | None, place: Place) -> bool:
        definition = origin and self._after.definition(origin)
        is_script = bool(definition and definition.reader == "sql")
        claims = [claim for own, claim in self._after.claims(place[0]) if own == origin]
        if is_script and place[0] in self._drops:
            return False
        actions = {change.action for claim in claims for change in claim.alterations} - {"retype"}
        return is_script and bool(actions or any(claim.authority for claim in claims))

    def _uses(self, key: DatasetKey, column: str) -> Iterator[Use]:
        before, after = self._before, self._after
        uses = after.snapshot.uses(after.own_keys(key))
        earlier = before.snapshot.uses(before.own_keys(key))
        uses = uses + [u for u in earlier if u.user == "test" and u.origin not in self._changed]
        for use in uses:
            is_echo = use.origin is not None and use.origin.source == EVENTS_SOURCE
            if use.column != column or (is_echo and self._runs_code(use)):
                continue
            place = key, column
            is_past = self._precedes_drop(use, place) or self._drops_it_later(use.origin, place)
            if not is_past or self._is_routine(use):
                yield use

    def _runs_code(self, use: Use) -> bool:
        """Whether a reported job only builds what code defines."""
        after = self._after
        built = [
            after.key_of(u.dataset)
            for u in after.snapshot.uses()
            if u.origin == use.origin and u.writes
        ]
        return bool(built) and all(any(map(after.is_code, after.makers(key))) for key in built)

    def _is_routine(self, use: Use) -> bool:
        return any(job.kind != "script" for job in self._after.snapshot.jobs([use.name]))
