"""Indexes, constraints, partitioning and comments that name what is not there."""

import re
from collections.abc import Iterator, Set

from lineal.changes.findings import Findings
from lineal.changes.pairs import Pair, Version
from lineal.changes.records import Casualty, ChangeKind
from lineal.changes.sides import Place, Side, Whereabouts
from lineal.changes.texts import texts_of
from lineal.model.names import OriginId
from lineal.model.numbering import runs_before
from lineal.model.severities import Severity
from lineal.sql.ddl_notes import DdlNote
from lineal.store.differences import mentioning

_NAMES_COLUMNS = re.compile(
    r"\b(?:index|references|key|unique|check|comment|partition(?:ed)?\s+by|cluster(?:ed)?\s+by"
    r"|engine|distkey|sortkey|distributed)\b",
    re.IGNORECASE,
)
_RELEASES = re.compile(r"\bdrop\s+(?:constraint|foreign\s+key)\b|\bdrop\b[^;]*\bcascade\b", re.I)
_NAMING = ("names", "may-name", "references")


class DeclaredNames:
    def __init__(self, before: Side, after: Side, changed: Set[OriginId], found: Findings) -> None:
        self._before = before
        self._after = after
        self._changed = changed
        self._findings = found

    def blame_lost(self) -> None:
        after, gone = self._after, self._findings.gone
        origins = {
            o for leaf in {key.leaf for key, _ in gone} for o in mentioning(after.snapshot, leaf)
        }
        for note, where in (
            each for origin in sorted(origins) for each in self._notes(after, origin)
        ):
            place = after.key_of(note.table), note.column
            if place in gone and note.holder and self._fails(note, where, place):
                name = ".".join(filter(None, (note.table.name, note.column)))
                line = after.file(where.file, where.origin), where.line
                reason = f"has {note.text} that names {name}"
                casualty = Casualty(note.holder.name, note.holder.kind or "table", reason, *line)
                gone[place].breaks(casualty, None)

    def note_unknown(self) -> None:
        for origin in sorted(self._changed):
            new = [each for each in self._notes(self._after, origin) if each[0].is_unknown]
            old = [note for note, _ in self._notes(self._before, origin)] if new else []
            known = {(note.table, note.column) for note in old if note.is_unknown}
            for note, where in new:
                key = self._after.key_of(note.table)
                is_told = (key, note.column) in self._findings.gone or (
                    note.table,
                    note.column,
                ) in known
                if note.action != "may-name" and not (
                    is_told or self._is_altered_later(note, where)
                ):
                    known.add((note.table, note.column))
                    self._report(note, where)

    def _report(self, note: DdlNote, where: Whereabouts) -> None:
        key = self._after.key_of(note.table)
        pair = Pair(Version(self._before, key), Version(self._after, key), self._findings, True)
        message = f"It would fail: {note.text} names {note.column}, which is no column of it."
        change = pair.report(None, Severity.BREAKING, ChangeKind.STATEMENT_FAILS, message).change
        change.file, change.line = self._after.file(where.file, where.origin), where.line

    def _notes(self, side: Side, origin: OriginId) -> Iterator[tuple[DdlNote, Whereabouts]]:
        definition = side.definition(origin)
        is_sql = definition is not None and definition.reader == "sql"
        if is_sql and any(map(_NAMES_COLUMNS.search, texts_of(definition).values())):
            yield from (each for each in side.ddl(origin) if each[0].action in _NAMING)

    def _fails(self, note: DdlNote, where: Whereabouts, place: Place) -> bool:
        """An index or a comment goes with its column, but a foreign key holds on to it."""
        if note.is_unknown and not self._is_altered_later(note, where):
            return True
        assert note.holder is not None
        holder, gone = self._after.key_of(note.holder.key), self._findings.gone
        is_renamed = gone[place].change.kind in (
            ChangeKind.COLUMN_RENAMED,
            ChangeKind.DATASET_RENAMED,
        )
        stays = not (note.holder.dropped or (holder, "") in gone or holder == place[0])
        return note.action == "references" and stays and not (is_renamed or self._releases())

    def _is_altered_later(self, note: DdlNote, where: Whereabouts) -> bool:
        claims = (claim for _, claim in self._after.claims(self._after.key_of(note.table)))
        return any((c.alterations or c.fate) and runs_before(where.file, c.file) for c in claims)

    def _releases(self) -> bool:
        def count(side: Side) -> int:
            texts = (t for o in self._changed for t in texts_of(side.definition(o)).values())
            return sum(len(_RELEASES.findall(text)) for text in texts)

        return count(self._after) > count(self._before)
