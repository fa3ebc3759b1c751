"""Goes through the datasets that changed, from the top down, and those that their shapes reach."""

import os
from collections.abc import Collection, Hashable, Iterator
from contextlib import contextmanager
from heapq import heappop, heappush

from sqlalchemy.exc import SQLAlchemyError

from lineal.changes.alterations import Alterations
from lineal.changes.declared_names import DeclaredNames
from lineal.changes.existence import Existence
from lineal.changes.failures import note_failures
from lineal.changes.files import Files
from lineal.changes.findings import Findings
from lineal.changes.lost_names import LostNames
from lineal.changes.meaning import compare_meaning, note_rewording
from lineal.changes.migrations import Migrations
from lineal.changes.pairs import Pair, Version
from lineal.changes.records import Change
from lineal.changes.records import ChangeKind as Kind
from lineal.changes.routines import changed_routines
from lineal.changes.shapes import compare_shapes
from lineal.changes.sides import Side, is_defined
from lineal.model.edges import Effect
from lineal.model.errors import LinealError
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, OriginId
from lineal.model.severities import Severity
from lineal.store.differences import changed_origins, made_by
from lineal.store.snapshot import Snapshot


class Grader:
    """It must run on the resolver's deep stack. With `checks_new`, new datasets can fail too."""

    def __init__(self, before: Snapshot, after: Snapshot, checks_new: bool) -> None:
        terms: dict[Hashable, int] = {}
        self.changed: set[OriginId] = set()
        self.before = Side(before, after, self.changed, terms)
        self.after = Side(after, after, self.changed, terms)
        self.findings = Findings()
        self._checks_new = checks_new
        self._touched: set[DatasetKey] = set()
        self._existence = Existence(self.before, self.after, self.findings)
        self._levels: dict[DatasetKey, int] = {}

    def run(self, about: Collection[DatasetKey] | None = None) -> Findings:
        with self._guarded(DatasetKey(DEFAULT_NAMESPACE, "(the project)")):
            self._run(about)
        return self.findings

    @contextmanager
    def _guarded(self, key: DatasetKey) -> Iterator[None]:
        """What could not be graded never passes. The error's text can quote a secret."""
        try:
            yield
        except Exception as error:
            if os.environ.get("LINEAL_DEBUG") or isinstance(error, LinealError | SQLAlchemyError):
                raise
            message = (
                f"It could not be graded: Lineal failed on it ({type(error).__name__}). "
                "Set LINEAL_DEBUG=1 for the traceback, and report it."
            )
            dataset = self.after.snapshot.datasets([key]).get(key)
            change = Change(
                (dataset or key).name, None, Severity.BREAKING, Kind.UNREADABLE, message
            )
            self.findings.add(change, (key, ""), Effect.ROWS if dataset else None)

    def _run(self, about: Collection[DatasetKey] | None) -> None:
        before, after, findings = self.before, self.after, self.findings
        moved = changed_origins(before.snapshot, after.snapshot)
        self.changed.update(o for o in moved if before.definition(o) != after.definition(o))
        migrations = Migrations(before, after, self.changed, about)
        emptied, drops = migrations.emptied(), migrations.dropped()
        files = Files(before, after, self.changed, findings)
        unread = files.note_unreadable()
        callers = changed_routines(before, after, self.changed, findings)
        self._touched = (self._made_by(self.changed, about) | emptied) - unread
        for side in (before, after):
            side.regraded |= self._touched
        self._existence.find_dropped(self._touched, drops)
        concerned = self._touched | self._made_by(callers, about)
        self._examine_all(concerned - self._existence.dropped.keys(), unread)
        self._existence.note_dropped(drops)
        lost = LostNames(before, after, self.changed, findings.gone.keys(), drops)
        for (key, column), cause in findings.gone.items():
            name = Version(before, key).dataset.name
            lost.blame((key, column), cause, f"{name}.{column}" if column else name)
        Alterations(before, after, migrations.origins, findings).note_effects()
        declared = DeclaredNames(before, after, self.changed, findings)
        declared.blame_lost()
        if self._checks_new:
            declared.note_unknown()
        files.note_failing_jobs()
        findings.drop_those_of_the_broken()
        findings.drop_disproved_rewordings()

    def _made_by(
        self, origins: set[OriginId], about: Collection[DatasetKey] | None
    ) -> set[DatasetKey]:
        wanted = None if about is None else self._around(about)
        return {
            key
            for side in (self.before, self.after)
            for key in map(side.key_of, made_by(side.snapshot, origins))
            if (wanted is None or key in wanted) and not origins.isdisjoint(side.makers(key))
        }

    def _around(self, keys: Collection[DatasetKey]) -> set[DatasetKey] | None:
        """With what they read. One that came or went may be any other's new name."""
        versions = [Version(s, s.key_of(k)) for s in (self.before, self.after) for k in keys]
        if len({is_defined(each.dataset) for each in versions}) > 1:
            return None
        return {key for each in versions for key in (each.key, *each.sources)}

    def _examine_all(self, keys: set[DatasetKey], skipped: set[DatasetKey]) -> None:
        queue, seen = sorted((self._level(key), key) for key in keys), keys | skipped
        while queue:
            key = heappop(queue)[1]
            with self._guarded(key):
                self._examine(key)
            if self.findings.reshaped.get(key) or self.findings.retyped.get(key):
                links = [*self.before.links_from(key), *self.after.links_from(key)]
                for reader in {self.after.key_of(link.target) for link in links} - seen:
                    seen.add(reader)
                    if reader not in self._existence.dropped and self._is_there(reader):
                        heappush(queue, (self._level(reader), reader))

    def _is_there(self, key: DatasetKey) -> bool:
        """A work table that has been dropped is made again when its script runs."""
        dataset = self.after.dataset(key)
        return dataset is not None and (dataset.kind != "view" or is_defined(dataset))

    def _level(self, key: DatasetKey) -> int:
        """The length of the longest way down to it."""
        if key not in self._levels:
            self._levels[key] = 0
            links = self.after.links_into(key) if self.before.snapshot.revision else ()
            self._levels[key] = max((self._level(link.source) + 1 for link in links), default=0)
        return self._levels[key]

    def _examine(self, key: DatasetKey) -> None:
        new, earlier = Version(self.after, key), self.before.dataset(key)
        is_made = is_defined(new.dataset) or (earlier is None and bool(new.dataset.authority))
        is_new = is_made and not (is_defined(earlier) or self._was_written(key))
        old_key = self._existence.earlier_name(new) if is_new else key
        for side in (self.before, self.after):
            side.regraded.add(key)
        pair = Pair(Version(self.before, old_key or key), new, self.findings, key in self._touched)
        if old_key is None:
            self._existence.note_added(key)
            if self._checks_new:
                note_failures(pair)
            return
        compare_shapes(pair)
        fails = note_failures(pair)
        if not fails or _is_edited_besides(pair):
            compare_meaning(pair)
        if old_key != key or pair.shapes_above or pair.types_above or self._reads_renamed(pair):
            self.findings.rebuilt.add(key)
        if pair.is_touched and old_key == key and not (pair.own or fails):
            note_rewording(pair, self.changed)

    def _was_written(self, key: DatasetKey) -> bool:
        return bool(self.before.links_into(key))

    def _reads_renamed(self, pair: Pair) -> bool:
        return any((source, "") in self.after.renames for source in pair.new.sources)


def _is_edited_besides(pair: Pair) -> bool:
    """What a change above breaks has edits of its own, which a waiver of that must not hide."""
    is_own_fault = any(each.change.kind is Kind.STATEMENT_FAILS for each in pair.own)
    return pair.is_touched and not is_own_fault and pair.old.making.words != pair.new.making.words
