"""What is left of pruned history: how far it reached, and marks that keep it from coming back."""

from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from struct import pack, unpack
from typing import Literal

import sqlalchemy as sa

from lineal.model.queries import MARK, SECOND, QueryRow
from lineal.model.runs import Event, number_of, time_of
from lineal.store import schema
from lineal.store.notes import Notes
from lineal.store.tables import Tables

Kind = Literal["runs", "events", "queries", "profiles"]

_NOTE = "pruned "
_E, _Q = schema.pruned_events.c, schema.pruned_queries.c
_SECOND = 1_000_000


class Pruned:
    def __init__(self, tables: Tables) -> None:
        self._tables = tables
        self._execute = tables.connection.execute
        self._notes = Notes(tables.connection)

    def notes(self) -> dict[str, str]:
        """They change with every step of pruning."""
        found = self._notes.starting_with(_NOTE)
        return {name.removeprefix(_NOTE): body for name, body in found.items()}

    def before(self, *kinds: Kind) -> int | None:
        """Some of these that are older than this time are gone."""
        notes = self.notes()
        return max((int(notes[kind].split()[0]) for kind in kinds if kind in notes), default=None)

    def missing(self, kind: Kind, since: int | None) -> datetime | None:
        """Likewise, if an answer that begins at `since` reaches back that far."""
        before = self.before(kind)
        return time_of(before) if before is not None and (since or 0) < before else None

    def note(self, kind: Kind, before: int, rows: int) -> None:
        earlier, total = map(int, self.notes().get(kind, f"{before} 0").split())
        self._notes.save(_NOTE + kind, f"{max(earlier, before)} {total + rows}")

    def mark_events(self, sources: dict[str, str]) -> None:
        """By the id of an event, or of a run for all of its events."""
        rows = {_number(each): _number(source) for each, source in sources.items()}
        known = self._marked(rows)
        self._tables.insert(schema.pruned_events, [r for r in rows.items() if r[0] not in known])

    def without_events(self, events: list[Event]) -> list[Event]:
        """One that is dated since its run was pruned is news, and begins that run again."""
        if not events or (before := self.before("runs", "events")) is None:
            return events
        old = (each for each in events if each.at is not None and each.at < before)
        marks = {each.id: {_number(each.id), _number(each.run_id)} for each in old}
        known = self._marked(set().union(*marks.values()))
        return [each for each in events if known.isdisjoint(marks.get(each.id, ()))]

    def _marked(self, numbers: Collection[int]) -> set[int]:
        return {row[0] for row in self._tables.select_in(sa.select(_E.id), _E.id, numbers)}

    def mark_queries(self, statements: Iterable[tuple[int, int, str]]) -> None:
        """Each by its second, mark and source. They are packed by the minute."""
        groups: dict[tuple[int, int], list[int]] = defaultdict(list)
        for second, mark, source in statements:
            groups[second // 60, _number(source)].append(mark)
        rows = [
            (minute, source, marks[0], b64encode(pack(f">{len(marks)}q", *marks)).decode())
            for (minute, source), marks in groups.items()
        ]
        self._tables.insert(schema.pruned_queries, rows)

    def without_queries(self, rows: list[QueryRow]) -> list[QueryRow]:
        if not rows or (before := self.before("queries")) is None:
            return rows
        minutes = {row[SECOND] // 60 for row in rows if row[SECOND] * _SECOND < before}
        known: set[tuple[int, int]] = set()
        for minute, text in self._tables.select_in(
            sa.select(_Q.minute, _Q.marks), _Q.minute, minutes
        ):
            packed = b64decode(text)
            known.update((minute, mark) for mark in unpack(f">{len(packed) // 8}q", packed))
        return [row for row in rows if (row[SECOND] // 60, row[MARK]) not in known]

    def forget(self, source: str) -> None:
        """What it had brought may come again."""
        for table in (schema.pruned_events, schema.pruned_queries):
            self._execute(table.delete().where(table.c.source == _number(source)))


def _number(text: str) -> int:
    return number_of("", text)
