"""Finds the dataset or column that a person means by a name."""

import difflib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lineal.graph.file_names import files_named
from lineal.model.datasets import Column, Dataset
from lineal.model.errors import NameLookupError
from lineal.model.names import DatasetKey, best_matches, has_suffix, leaf_of, path_steps
from lineal.model.namespaces import system_of
from lineal.model.virtual import NAMESPACE, virtual_key
from lineal.store.searching import spellings_like
from lineal.store.snapshot import Snapshot

UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_SUGGESTIONS = 5
_CANDIDATES_SHOWN = 30
_MOST_COUNTED = 100


class Found(NamedTuple):
    """`path` is a field inside the column."""

    dataset: Dataset
    column: Column | None = None
    path: str = ""

    @property
    def name(self) -> str:
        column = self.column.name if self.column else ""
        return ".".join(filter(None, (self.dataset.name, column, self.path)))


def find(snapshot: Snapshot, name: str, *, suggests: bool = True) -> Found:
    """`name in namespace` picks among equal names; so does a dataset's id.

    Unless it `suggests`, a miss is cheap: it seeks neither like names nor a file of that stem.
    """
    typed = name.strip()
    bare = re.sub(r'["`\[\]]', "", typed)
    found = _candidates(snapshot, typed, _typed, _MOST_COUNTED + 1)
    if not found and bare != typed:
        found = _candidates(snapshot, bare, _typed, _MOST_COUNTED + 1)
    if not found and " in " in typed:
        typed, _, namespace = typed.rpartition(" in ")
        found = _in_namespace(snapshot, typed, system_of(namespace).namespace)
    if not found and suggests:
        found = _candidates(snapshot, bare, files_named, 1)
    if len(found) == 1:
        return found[0]
    if found:
        count = f"these {len(found)}" if len(found) <= _MOST_COUNTED else f"over {_MOST_COUNTED}"
        message = f"{name} could mean any of {count}."
        raise NameLookupError(
            message, "Give more of the name:", _distinct_names(found)[:_CANDIDATES_SHOWN]
        )
    close = suggestions(snapshot, typed) if suggests else []
    hint = "Did you mean:" if close else "Try `lineal search`."
    raise NameLookupError(f"No dataset or column is named {name}.", hint, close)


def matches(snapshot: Snapshot, name: str) -> list[Found]:
    """All that a name can mean, for a program that gives names which the graph may lack."""
    typed, _, namespace = name.rpartition(" in ")
    found = _candidates(snapshot, name)
    return found or (_in_namespace(snapshot, typed, namespace) if typed else [])


def _in_namespace(snapshot: Snapshot, name: str, namespace: str) -> list[Found]:
    def is_there(key: DatasetKey) -> bool:
        return namespace in (key.namespace, *(each.name.namespace for each in snapshot.links(key)))

    spellings = snapshot.spellings(leaf_of(name))
    keys = best_matches(name, {key: names for key, names in spellings.items() if is_there(key)})
    found = [Found(dataset) for dataset in snapshot.datasets(keys, columns=True).values()]
    return found or [each for each in _candidates(snapshot, name) if is_there(each.dataset.key)]


def datasets_named(snapshot: Snapshot, name: str) -> list[DatasetKey]:
    """A virtual dataset never takes over a name that a contract or a rule gives a table."""
    if UUID.fullmatch(name):
        return snapshot.with_uuid(name)
    spellings = snapshot.spellings(leaf_of(name), name)
    scanned = {key: names for key, names in spellings.items() if key.namespace != NAMESPACE}
    return best_matches(name, scanned) or best_matches(name, spellings)


def _typed(snapshot: Snapshot, name: str) -> list[DatasetKey]:
    """A virtual dataset has no longer name, so a person means it by its own."""
    key, keys = virtual_key(name), datasets_named(snapshot, name)
    return [key] if keys and keys != [key] and snapshot.datasets([key]) else keys


def _candidates(
    snapshot: Snapshot,
    name: str,
    keys_of: Callable[[Snapshot, str], list[DatasetKey]] = datasets_named,
    most: int | None = None,
) -> list[Found]:
    """`most` bounds the datasets that a bare column's name is sought in."""
    if keys := keys_of(snapshot, name):
        return [Found(dataset) for dataset in snapshot.datasets(keys, columns=True).values()]
    for table, column in _splits(name):
        for keys in (keys_of(snapshot, table), _with_suffix(snapshot, table)):
            named = _columns_named(snapshot.datasets(keys, columns=True).values(), column)
            if found := [each for each in named if _has_field(snapshot, each)]:
                return found
    having = snapshot.datasets(snapshot.with_column(name, most), columns=True)
    return _columns_named(having.values(), name)


def _has_field(snapshot: Snapshot, found: Found) -> bool:
    """Where the type does not name the field, an edge must."""
    if found.column is None or not found.path:
        return True
    first, own = path_steps(found.path)[0], [(found.dataset.key, found.column.key)]
    paths = [edge.source_path for edge in snapshot.edges_of_columns("source", own)]
    paths += [edge.target_path for edge in snapshot.edges_of_columns("target", own)]
    declared = re.findall(r"\w+", found.column.type.lower())[1:]
    return first in declared or any(path_steps(path)[:1] == (first,) for path in paths)


def _with_suffix(snapshot: Snapshot, name: str) -> list[DatasetKey]:
    spellings = snapshot.spellings(leaf_of(name), name)
    return [
        key for key, names in spellings.items() if any(has_suffix(each, name) for each in names)
    ]


def _splits(name: str) -> Iterator[tuple[str, str]]:
    for dot in reversed([index for index, char in enumerate(name) if char == "."][:20]):
        yield name[:dot], name[dot + 1 :]


def _columns_named(datasets: Iterable[Dataset], name: str) -> list[Found]:
    found = []
    for dataset in datasets:
        same = [column for column in dataset.columns if column.name.lower() == name.lower()]
        # A BI field also goes by the name that its formulas use.
        same = same or [column for column in dataset.columns if column.key == name.lower()]
        exact = [column for column in same if column.name == name]
        found += [Found(dataset, column) for column in exact or same]
        if not same:
            holders = (c for c in dataset.columns if name.lower().startswith(f"{c.name.lower()}."))
            found += [Found(dataset, column, name[len(column.name) + 1 :]) for column in holders]
    return found


def _distinct_names(found: list[Found]) -> list[str]:
    uses = Counter(each.name for each in found)
    return sorted(
        each.name if uses[each.name] == 1 else f"{each.name} in {each.dataset.key.namespace}"
        for each in found
    )


def suggestions(snapshot: Snapshot, name: str) -> list[str]:
    table, _, column = name.rpartition(".")
    datasets = (
        snapshot.datasets(_with_suffix(snapshot, table), columns=True).values() if table else ()
    )
    columns = {f"{d.name}.{c.name}": c.name for d in datasets for c in d.columns}
    if columns:
        return _closest(column, columns, 0.5) or list(columns)[:_CANDIDATES_SHOWN]
    spellings = spellings_like(snapshot, name)
    close = _closest(name, {each: _last_parts(each, name.count(".") + 1) for each in spellings})
    if table:
        spellings = spellings_like(snapshot, table)
        tables = _closest(
            table, {each: _last_parts(each, table.count(".") + 1) for each in spellings}
        )
        close = [
            f"{each}.{column}" for each in tables if _candidates(snapshot, f"{each}.{column}")
        ] or close
    return close


def _last_parts(name: str, count: int) -> str:
    return ".".join(name.split(".")[-count:])


def _closest(typed: str, compared: dict[str, str], cutoff: float = 0.65) -> list[str]:
    """The names whose compared parts are most like what was typed; of equal ones, the fullest."""
    close = difflib.get_close_matches(
        typed.lower(), {part.lower() for part in compared.values()}, _SUGGESTIONS, cutoff
    )
    names = [name for part in close for name in sorted(compared) if compared[name].lower() == part]
    ids = ("model.", "source.", "seed.", "snapshot.", "exposure.")
    plain = [name for name in names if not name.startswith(ids)] or names
    return [n for n in plain if not any(o != n and has_suffix(o, n) for o in plain)][:_SUGGESTIONS]
