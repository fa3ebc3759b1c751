"""Lists virtual datasets, and the tables that they can read."""

from collections.abc import Iterable

from lineal.graph.file_names import stem_of
from lineal.graph.paging import page
from lineal.graph.records import Namer
from lineal.model.datasets import Authority, Column, Dataset
from lineal.model.facts import VIRTUAL_SOURCE
from lineal.model.names import DatasetKey
from lineal.model.problems import Code, Problem
from lineal.model.virtual import ResultColumn, VirtualDataset
from lineal.sql.redaction import redacted
from lineal.store.search_index import Flag
from lineal.store.searching import flagged_with
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.naming import as_written, table_meant
from lineal.virtual.views.records import (
    ReadableTable,
    ReadableTables,
    View,
    ViewColumn,
    ViewInput,
    Views,
    ViewSummary,
)
from lineal.virtual.views.stored import declared, find_view, readers_of, virtual_datasets

MOST_TABLES, MOST_COLUMNS = 500, 2_000
_BREAKING = (Code.UNKNOWN_TABLE, Code.UNKNOWN_COLUMN, Code.AMBIGUOUS_COLUMN, Code.COLUMN_COUNT)


def views(snapshot: Snapshot) -> Views:
    """The virtual datasets."""
    every = virtual_datasets(snapshot)
    faulty = {p.dataset for p in _problems(snapshot, every) if p.dataset and p.code in _BREAKING}
    broken = faulty | {each.key for each in readers_of(every, faulty)}
    return Views([_summary(each, key in broken) for key, each in every.items()])


def view(snapshot: Snapshot, name: str) -> View:
    """A virtual dataset's SQL and columns, and what each name in it means."""
    found = find_view(snapshot, name)
    keys = snapshot.goes_by([pin.key for pin in found.tables])
    nodes = snapshot.datasets({found.key, *keys.values()})
    reads = [
        ViewInput(node.key.uuid, node.name, node.kind, ".".join(pin.parts))
        for pin in found.tables
        for node in [nodes[keys[pin.key]]]
    ]
    problems = Namer(nodes, {}).problems(_problems(snapshot, [found.key]))
    own = found.key.uuid, found.name, found.description, redacted(found.sql)
    return View(*own, column_records(found.columns), reads, problems)


def column_records(columns: Iterable[ResultColumn | Column]) -> list[ViewColumn]:
    return [ViewColumn(each.name, each.type) for each in columns]


def _summary(view: VirtualDataset, is_broken: bool) -> ViewSummary:
    reads = [*dict.fromkeys(pin.name for pin in view.tables)]
    own = view.key.uuid, view.name, view.description
    return ViewSummary(*own, len(view.columns), reads, is_broken)


def _problems(snapshot: Snapshot, keys: Iterable[DatasetKey]) -> list[Problem]:
    return [p for p in snapshot.problems([*keys]) if p.origin and p.origin.source == VIRTUAL_SOURCE]


def readable_tables(
    snapshot: Snapshot, search: str = "", *, limit: int = 100, offset: int = 0
) -> ReadableTables:
    """What a query can read, with its columns: those whose names have each word of `search`.

    At most 500 at a time. Whole names come first, and virtual datasets before tables.
    """
    limit, offset = page(limit, offset)
    typed, own = search.lower().replace('"', "").strip(), virtual_datasets(snapshot)
    words = typed.split()
    fitting = [
        d for d in _readable(snapshot, words) if all(word in d.name.lower() for word in words)
    ]
    exact = table_meant(snapshot, typed) if typed else None
    fitting = fitting or [*snapshot.datasets([exact] if exact else []).values()]
    fitting.sort(key=lambda each: (each.key != exact, each.key not in own, each.name.lower()))
    shown = [each.key for each in fitting[offset:][: min(limit or MOST_TABLES, MOST_TABLES)]]
    full = snapshot.datasets(shown, columns=True)
    return ReadableTables([_table(snapshot, full[key]) for key in shown], len(fitting))


def _readable(snapshot: Snapshot, words: list[str]) -> list[Dataset]:
    """At least those with the words. By their nodes alone, since places take a query each."""
    own = snapshot.datasets(virtual_datasets(snapshot))
    live = (
        each
        for each in flagged_with(snapshot, Flag.CATALOGUED, words)
        if each.authority is Authority.LIVE_CATALOG and each.kind in ("table", "view", "file")
    )
    return [*own.values(), *(each for each in live if each.key not in own)]


def _table(snapshot: Snapshot, dataset: Dataset) -> ReadableTable:
    key, columns = dataset.key, declared(dataset)
    is_clear = key in virtual_datasets(snapshot) or table_meant(snapshot, dataset.name) == key
    name = dataset.name if is_clear else f"{dataset.name} in {key.namespace}"
    own = key.uuid, dataset.name, as_written(name), stem_of(dataset), dataset.kind, key.namespace
    shown = column_records(columns[:MOST_COLUMNS])
    return ReadableTable(*own, shown, len(columns) - len(shown))
