"""What new DDL does to columns and rows, and to the views that it leaves behind."""

from collections import Counter
from collections.abc import Iterator, Sequence

from lineal.changes.findings import Finding, Findings
from lineal.changes.pairs import Pair, Version
from lineal.changes.records import Casualty
from lineal.changes.records import ChangeKind as Kind
from lineal.changes.sides import Side, Whereabouts, is_defined
from lineal.model.datasets import Column
from lineal.model.names import DatasetKey, OriginId
from lineal.model.numbering import runs_before
from lineal.model.severities import Severity
from lineal.sql.ddl_notes import DdlNote
from lineal.sql.logic.families import same_type
from lineal.sql.logic.wording import plain_words


class Alterations:
    def __init__(
        self, before: Side, after: Side, origins: Sequence[OriginId], findings: Findings
    ) -> None:
        self._before = before
        self._after = after
        self._origins = origins
        self._findings = findings

    def note_effects(self) -> None:
        old, new = (
            [each for origin in self._origins for each in side.ddl(origin)]
            for side in (self._before, self._after)
        )
        for note, where in _only_in(new, old):
            if note.action == "cascades" and note.holder is None:
                self._note_views_elsewhere(note, where)
            elif note.action == "drop-rows":
                self._pair(note).report(
                    None,
                    Severity.CHANGES_ROWS,
                    Kind.ROWS_CHANGED,
                    "A partition is dropped or emptied.",
                    (None, note.text),
                )
            elif note.action == "required":
                name = f"{note.table.name}.{note.column}"
                self._findings.notes.append(
                    f"{name} is NOT NULL with no default, so adding it fails if there are rows."
                )
            elif note.action in ("outlives", "cascades"):
                self._note_view(note, where)
            elif note.action in ("type", "default", "not-null"):
                self._note_column(note, where)
        for note, _ in _only_in(old, new):
            if note.action == "default":
                self._note_column(note._replace(text=""), None)

    def _note_view(self, note: DdlNote, where: Whereabouts) -> None:
        assert note.holder is not None
        gone, key = self._findings.gone, self._after.key_of(note.holder.key)
        cause = gone.get((self._after.key_of(note.table), note.column))
        if note.action == "cascades":
            cause = (cause or gone[key, ""]) if (key, "") in gone else None
        elif note.holder.dropped:
            return
        name = ".".join(filter(None, (note.table.name, note.column)))
        reason = f"reads {name}" if note.action == "outlives" else f"is dropped with {name}"
        if cause is not None:
            file = self._after.file(where.file, where.origin)
            cause.breaks(Casualty(note.holder.name, "view", reason, file, where.line), key)

    def _note_views_elsewhere(self, note: DdlNote, where: Whereabouts) -> None:
        """A table that is made again does not bring back the views that CASCADE took."""
        after, pair = self._after, self._pair(note)
        links = () if (pair.key, "") in self._findings.gone else after.links_from(pair.key)
        for link in (each for each in links if runs_before(each.file, where.file)):
            view = after.dataset(key := after.key_of(link.target))
            if view and view.kind == "view" and is_defined(view) and view.file == link.file:
                message = "It is dropped with CASCADE, and made again without its views."
                cause = (
                    pair.own[0]
                    if pair.own
                    else pair.report(None, Severity.BREAKING, Kind.STATEMENT_FAILS, message)
                )
                cause.breaks(
                    Casualty(
                        view.name, "view", f"is dropped with {note.table.name}", *after.place(key)
                    ),
                    key,
                )

    def _pair(self, note: DdlNote) -> Pair:
        key = self._after.key_of(note.table)
        return Pair(Version(self._before, key), Version(self._after, key), self._findings, True)

    def _note_column(self, note: DdlNote, where: Whereabouts | None) -> None:
        pair = self._pair(note)
        key, was = pair.key, pair.old.columns.get(note.column)
        told = (f for f in self._findings.every if f.place in ((key, note.column), (key, "")))
        is_new = was is None and is_defined(pair.new.dataset) and not pair.new.dataset.open
        if is_new or any(_covers(finding, note) for finding in told):
            return
        column = was or Column(note.column, note.column)
        if note.action == "not-null" and where is not None:
            finding = self._report_not_null(pair, column, where)
        else:
            finding = self._report(pair, column, note)
        if finding is not None and where is not None:
            finding.change.file = self._after.file(where.file, where.origin)
            finding.change.line = where.line

    def _report(self, pair: Pair, column: Column, note: DdlNote) -> Finding | None:
        if note.action == "default":
            kind, message, was = Kind.EXPRESSION_CHANGED, "Its default changed.", ""
        elif column.type and same_type(column.type, note.text):
            return None
        else:
            kind, message, was = Kind.COLUMN_RETYPED, f"Column retyped to {note.text}.", column.type
        texts = was or None, note.text or None
        return pair.report(column, Severity.CHANGES_VALUES, kind, message, texts)

    def _report_not_null(self, pair: Pair, column: Column, where: Whereabouts) -> Finding | None:
        name = f"{pair.new.dataset.name}.{column.name}"
        self._findings.notes.append(f"{name} is made NOT NULL, which fails if it holds a null.")
        if self._has_default(pair, column.key) or not self._is_left_out(
            pair.key, column.key, where
        ):
            return None
        message = f"It would fail: an INSERT gives no value to {column.name}, which is NOT NULL."
        return pair.report(column, Severity.BREAKING, Kind.STATEMENT_FAILS, message)

    def _has_default(self, pair: Pair, column: str) -> bool:
        origins = {*self._origins, *(origin for origin, _ in self._after.claims(pair.key))}
        notes = (note for origin in origins for note, _ in self._after.ddl(origin))
        is_set = any(
            n.action == "default" and (n.table, n.column) == (pair.key, column) for n in notes
        )
        return is_set or any(logic.default(column) for logic in pair.new.making.logics)

    def _is_left_out(self, key: DatasetKey, column: str, step: Whereabouts) -> bool:
        """By an INSERT that has not run already, as an earlier migration's has."""
        origins = (o for o in self._after.makers(key) if o != step.origin)
        logics = (
            self._after.studied(o).logic.get(key)
            for o in origins
            if not runs_before(o.key, step.file)
        )
        return any(logic and logic.leaves_out(column) for logic in logics)


def _covers(finding: Finding, note: DdlNote) -> bool:
    kind = finding.change.kind
    told = {"type": Kind.COLUMN_RETYPED, "default": Kind.EXPRESSION_CHANGED}.get(note.action)
    ends = (Kind.DATASET_ADDED, Kind.DATASET_DROPPED, Kind.COLUMN_DROPPED, Kind.UNREADABLE)
    return kind is told or kind in ends


def _only_in(
    notes: list[tuple[DdlNote, Whereabouts]], others: list[tuple[DdlNote, Whereabouts]]
) -> Iterator[tuple[DdlNote, Whereabouts]]:
    def meaning(note: DdlNote) -> object:
        holder = note.holder and note.holder.first_name
        return note.action, note.table, note.column, plain_words(note.text), holder

    known = Counter(meaning(note) for note, _ in others)
    for note, where in notes:
        known[meaning(note)] -= 1
        if known[meaning(note)] < 0:
            yield note, where
