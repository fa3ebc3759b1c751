"""Finds the table that a name in a query means."""

import difflib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import cache

from lineal.graph.file_names import files_by_name, files_named
from lineal.graph.lookup import datasets_named, matches, suggestions
from lineal.graph.places import data_places, places_of
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.names import DatasetKey, has_suffix, leaf_of
from lineal.model.virtual import NAMESPACE
from lineal.sources.databases.shared.quoting import quoted
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.stored import view_ending, view_named

_CANDIDATES_SHOWN = 30
_LIKENESS = 0.75


def table_named(
    snapshot: Snapshot,
    parts: Sequence[str],
    other_than: DatasetKey | None = None,
    *,
    suggests: bool = True,
) -> DatasetKey:
    """One that has rows beats one that has none, and then a whole name beats a part of one.

    `other_than` is the virtual dataset that asks. It means itself only if nothing else fits.
    """
    name = ".".join(parts)
    view = view_named(snapshot, name)
    if view and view.key != other_than:
        return view.key
    known: list[DatasetKey] = []
    for keys in _candidates(snapshot, name):
        known += (keys := [key for key in keys if key.namespace != NAMESPACE])
        if readable := list(places_of(snapshot, keys, streamed=True)):
            return _only(snapshot, name, readable)
    if other_than and (view or name.lower() == other_than.name):
        return other_than
    if ending := view_ending(snapshot, name):
        return ending.key
    if known:
        raise without_rows(snapshot, known[0])
    close = _names_like(snapshot, name) if suggests else []
    hint = "Did you mean:" if close else "Scan it first, or try `lineal search`."
    raise NameLookupError(
        f"No scanned table, file or virtual dataset is named {name}.", hint, close
    )


def table_meant(snapshot: Snapshot, name: str) -> DatasetKey | None:
    with suppress(LinealError):
        return table_named(snapshot, [name], suggests=False)
    return None


def without_rows(snapshot: Snapshot, key: DatasetKey) -> LinealError:
    (missing,) = data_places(snapshot, key.uuid).missing
    if "--upstream" in missing.hint:
        hint = f"Read what it is made from: see `lineal trace {missing.name}`."
        return LinealError(f"{missing.name} has no rows of its own.", hint)
    return LinealError(f"{missing.name} is in no scanned database or file.", missing.hint)


def _candidates(snapshot: Snapshot, name: str) -> Iterator[list[DatasetKey]]:
    """The better ones first."""
    spellings, best = snapshot.spellings(leaf_of(name)), datasets_named(snapshot, name)
    files = files_named(snapshot, name)
    ending = [k for k, names in spellings.items() if any(has_suffix(n, name) for n in names)]
    yield [k for k in best if k not in spellings or name.lower() in map(str.lower, spellings[k])]
    yield [*dict.fromkeys((*best, *files))]
    yield ending
    bare, has_namespace, namespace = name.rpartition(" in ")
    if has_namespace:
        yield [each.dataset.key for each in matches(snapshot, name) if each.column is None]
        yield [key for key in files_named(snapshot, bare) if key.namespace == namespace]


def _only(snapshot: Snapshot, name: str, keys: Collection[DatasetKey]) -> DatasetKey:
    if len(keys) == 1:
        return next(iter(keys))
    datasets = snapshot.datasets(keys).values()
    uses = Counter(each.name for each in datasets)
    names = sorted(d.name + f" in {d.key.namespace}" * (uses[d.name] > 1) for d in datasets)
    message = f"{name} could mean any of these {len(keys)}."
    raise NameLookupError(message, "Write one of:", [*map(as_written, names[:_CANDIDATES_SHOWN])])


def as_written(name: str) -> str:
    """As a query must spell it."""
    is_plain = re.fullmatch(r"[^\W\d]\w*(\.[^\W\d]\w*){0,2}", name)
    return name if is_plain and _reserved().isdisjoint(name.lower().split(".")) else quoted(name)


@cache
def _reserved() -> frozenset[str]:
    import duckdb

    sql = "SELECT keyword_name FROM duckdb_keywords() WHERE keyword_category <> 'unreserved'"
    with duckdb.connect() as connection:
        return frozenset(word for (word,) in connection.execute(sql).fetchall())


def _names_like(snapshot: Snapshot, name: str) -> list[str]:
    files = difflib.get_close_matches(name.lower(), files_by_name(snapshot), 1, _LIKENESS)
    return [*map(as_written, dict.fromkeys((*files, *suggestions(snapshot, name))))]
