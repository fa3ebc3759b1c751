"""Makes a virtual dataset of a name and SQL, short of asking the engine and saving it."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import structs

from lineal.graph.places import places_of
from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.virtual import Pin, ResultColumn, VirtualDataset, pin_id, virtual_key
from lineal.sql.redaction import repeats_masking
from lineal.sql.virtual.guard import checked
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.naming import table_named
from lineal.virtual.views.stored import declared, virtual_datasets

# MySQL's limit, which the gateway's clients expect.
LONGEST_NAME = 64
# With three parts it could be merged with a scanned table of that name.
_PART = r"\w+(?:[ -]\w+)*"
_NAME = re.compile(rf"(?!(?i:lineal|lineal_graph|information_schema)\.){_PART}(?:\.{_PART})?")


def drafted(snapshot: Snapshot, name: str, sql: str, description: str) -> VirtualDataset:
    """A name in the SQL that the dataset's present definition has too keeps its meaning."""
    check_name(name)
    query, key = checked(sql.replace("\r\n", "\n").strip()), virtual_key(name)
    if query.parameters:
        raise LinealError("A virtual dataset cannot have parameters.", "Write their values.")
    old = virtual_datasets(snapshot).get(key)
    if old and repeats_masking(query.sql, old.sql):
        message = f"The SQL lacks a secret of {name} that is shown masked."
        raise LinealError(message, "Write the value out, or drop the dataset and create it anew.")
    kept = {pin.parts: pin.key for pin in old.tables if _is_there(snapshot, pin.key)} if old else {}
    keys = {parts: kept.get(parts) or table_named(snapshot, parts, key) for parts in query.tables}
    pins = tuple(pinned(snapshot, parts, meant) for parts, meant in keys.items())
    renamed = query.renamed({parts: pin_id(number) for number, parts in enumerate(keys)})
    said = description or (old.description if old else "")
    return VirtualDataset(name, query.sql, pins, (), said, renamed)


def pinned(snapshot: Snapshot, parts: tuple[str, ...], key: DatasetKey) -> Pin:
    key = snapshot.goes_by([key]).get(key, key)
    if (dataset := snapshot.datasets([key], columns=True).get(key)) is None:
        return Pin(parts, key, key.name)
    return Pin(parts, key, dataset.name, tuple(column.name for column in declared(dataset)))


def with_columns(view: VirtualDataset, described: Sequence[tuple[str, str]]) -> VirtualDataset:
    uses = Counter(name.lower() for name, _ in described)
    if twins := [name for name, count in uses.items() if count > 1]:
        message = f"{view.name} would have several columns called {some_of(twins)}."
        raise LinealError(message, "Rename one with AS, or leave it out with * EXCLUDE.")
    return structs.replace(view, columns=tuple(ResultColumn(*each) for each in described))


def _is_there(snapshot: Snapshot, key: DatasetKey) -> bool:
    keys = snapshot.goes_by([key]).values()
    return key in virtual_datasets(snapshot) or bool(places_of(snapshot, [*keys], streamed=True))


def check_name(name: str) -> None:
    if not _NAME.fullmatch(name) or len(name) > LONGEST_NAME or " in " in name.lower():
        hint = (
            f"Use up to {LONGEST_NAME} letters, digits and underscores. Single spaces or hyphens "
            "may part words, none of which is `in`. It may have one dot, but not after `lineal`."
        )
        raise LinealError(f"A virtual dataset cannot be called {name[:100]!r}.", hint)
