"""A checked query with every name looked up: all that it takes to run it without the store."""

from dataclasses import dataclass, field

from lineal.model.names import DatasetKey
from lineal.sources.data.live import DataPlace


@dataclass(slots=True)
class Relation:
    """A dataset that a plan reads. The plan's SQL calls it `id`, a plain lower-case word.

    It is stored at `place`, or made by `sql` from the relations before it. With neither, whoever
    runs the plan brings its rows. `columns` are the names that the graph knows.
    """

    id: str
    name: str
    namespace: str
    key_name: str
    columns: list[str]
    place: DataPlace | None = None
    sql: str = ""

    @property
    def key(self) -> DatasetKey:
        return DatasetKey(self.namespace, self.key_name)


@dataclass(slots=True)
class Plan:
    """`sql` is one query in DuckDB's dialect. Each table in it is `id AS the_name_as_written`."""

    sql: str
    relations: list[Relation] = field(default_factory=list)
