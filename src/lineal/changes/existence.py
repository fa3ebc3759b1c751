"""Datasets that were added, dropped or renamed."""

from collections.abc import Iterable, Mapping

from lineal.changes.findings import Findings
from lineal.changes.pairs import Pair, Version
from lineal.changes.records import Change
from lineal.changes.records import ChangeKind as Kind
from lineal.changes.sides import Side, Whereabouts, is_defined
from lineal.model.names import DatasetKey
from lineal.model.severities import Severity


class Existence:
    """A dataset stays among the `dropped` until a new one turns out to be its new name."""

    def __init__(self, before: Side, after: Side, findings: Findings) -> None:
        self._before = before
        self._after = after
        self._findings = findings
        self.dropped: dict[DatasetKey, None] = {}

    def find_dropped(self, touched: Iterable[DatasetKey], drops: Iterable[DatasetKey]) -> None:
        """Those that lost their definition, and those that a statement `drops`."""
        self.dropped = dict.fromkeys(sorted({*filter(self._is_dropped, touched), *drops}))

    def note_dropped(self, drops: Mapping[DatasetKey, Whereabouts]) -> None:
        for key in self.dropped:
            self._note_dataset(key, Kind.DATASET_DROPPED, "dropped")
            if drop := drops.get(key):
                change = self._findings.gone[key, ""].change
                change.file, change.line = self._after.file(drop.file, drop.origin), drop.line

    def note_added(self, key: DatasetKey) -> None:
        self._note_dataset(key, Kind.DATASET_ADDED, "added")

    def earlier_name(self, new: Version) -> DatasetKey | None:
        """That of a dropped dataset which was made in the same way, or had the same columns."""
        for key in self.dropped:
            old = Version(self._before, key)
            if _is_renamed(old, new):
                del self.dropped[key]
                self._after.renames[new.key, ""] = key, ""
                if str(new.dataset.attributes.get("dbt_id")).startswith("source."):
                    self._note_other_table(old, new)
                else:
                    verb = f"renamed to {new.dataset.name}"
                    self._note_dataset(key, Kind.DATASET_RENAMED, verb, new)
                return key
        return None

    def _note_other_table(self, old: Version, new: Version) -> None:
        """dbt does not make a source's table, so nothing shows that it holds the same."""
        names = old.dataset.name, new.dataset.name
        message = "The source now stands for another table."
        pair = Pair(old, new, self._findings, is_touched=True)
        pair.report(None, Severity.CHANGES_ROWS, Kind.ROWS_CHANGED, message, names)

    def _note_dataset(
        self, key: DatasetKey, kind: Kind, verb: str, to: Version | None = None
    ) -> None:
        side = self._after if kind is Kind.DATASET_ADDED else self._before
        dataset = Version(side, key).dataset
        message = f"{(dataset.kind or 'dataset').replace('_', ' ').capitalize()} {verb}."
        change = Change(dataset.name, None, Severity.SAFE, kind, message)
        change.file, change.line = self._after.place(to.key) if to else side.place(key)
        if to is not None:
            change.before, change.after = dataset.name, to.dataset.name
        finding = self._findings.add(change, (key, ""))
        if kind is not Kind.DATASET_ADDED:
            self._findings.gone[key, ""] = finding

    def _is_dropped(self, key: DatasetKey) -> bool:
        return is_defined(self._before.dataset(key)) and not is_defined(self._after.dataset(key))


def _is_renamed(old: Version, new: Version) -> bool:
    ids = {each.dataset.attributes.get("dbt_id") for each in (old, new)}
    if len(ids) == 1 and None not in ids:
        return True
    if old.dataset.kind != new.dataset.kind or old.columns.keys().isdisjoint(new.columns):
        return False
    if not (old.making.is_query and new.making.is_query):
        return [(c.key, c.type) for c in old.columns.values()] == [
            (c.key, c.type) for c in new.columns.values()
        ]
    shared = old.columns.keys() & new.columns.keys()
    is_alike = all(old.making.values(key) == new.making.values(key) for key in shared)
    return is_alike and old.making.rows == new.making.rows
