"""A virtual dataset: a saved query whose table names have been looked up."""

from msgspec import Struct

from lineal.model.names import DatasetKey

NAMESPACE = "lineal"


class Pin(Struct, frozen=True):
    """What a name in the SQL meant when it was saved, and the columns that this had."""

    parts: tuple[str, ...]
    key: DatasetKey
    name: str
    columns: tuple[str, ...] = ()


class ResultColumn(Struct, frozen=True):
    """`type` is DuckDB's."""

    name: str
    type: str


class VirtualDataset(Struct, frozen=True):
    """`columns` are as the engine found them when it was saved.

    `pinned_sql` is `sql` with each table as the `pin_id` of its place in `tables`, so that its
    lineage can be resolved again without the engine.
    """

    name: str
    sql: str
    tables: tuple[Pin, ...] = ()
    columns: tuple[ResultColumn, ...] = ()
    description: str = ""
    pinned_sql: str = ""

    @property
    def key(self) -> DatasetKey:
        return virtual_key(self.name)


def virtual_key(name: str) -> DatasetKey:
    return DatasetKey(NAMESPACE, name.lower())


def pin_id(number: int) -> str:
    return f"lineal_pin{number}"
