"""The data that a check reads."""

from dataclasses import dataclass
from enum import Enum

from lineal.sources.data.live import LiveData
from lineal.sources.data.sessions import Query


class Typing(Enum):
    """Where a value's type is written."""

    DECLARED = "with its column"
    TEXT = "nowhere"
    JSON = "in its JSON"
    SQLITE = "with the value"


@dataclass(slots=True)
class Table:
    """`columns` has the SQL and the declared type of each. `delimiter` is a text file's."""

    dialect: str
    relation: str
    columns: dict[str, tuple[str, str]]
    rows: Query
    typing: Typing
    delimiter: str = ","
    name: str = ""

    @classmethod
    def of(cls, data: LiveData) -> "Table":
        columns = {each.name: (each.sql, each.type) for each in data.columns}
        typing = Typing.SQLITE if data.dialect == "sqlite" else Typing.DECLARED
        name = data.relation.rpartition(".")[2].strip('"`')
        return cls(data.dialect, data.relation, columns, data.rows, typing, name=name)
