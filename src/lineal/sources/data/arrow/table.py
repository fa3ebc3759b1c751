"""What each kind of source gives: columns, and pages of their values."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice
from typing import Any

import pyarrow

from lineal.model.errors import LinealError
from lineal.model.needs import Filter
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace

PAGE_BYTES = 2**22
_FIRST_ROWS, _MOST_ROWS = 16, 2**15
# The values of each column.
Page = Sequence[Any]
Pages = Generator[Page, None, None]
Decode = Callable[[Any], pyarrow.Array]


@dataclass(frozen=True, slots=True)
class Column:
    """`sql` selects it, and `decode` makes its values an array of its `type`.

    `operand` gives what the source can test for a filter without dropping a row that DuckDB would
    keep, or nothing. With `is_guess`, only its values tell its type. `declared` is the source's.
    """

    name: str
    type: pyarrow.DataType
    sql: str
    decode: Decode
    operand: Callable[[Filter], str] = lambda _: ""
    is_guess: bool = False
    declared: Any = None


# Stands in where only the number of rows is needed.
ROW = Column("_row", pyarrow.bool_(), "1", lambda values: pyarrow.repeat(True, len(values)))


class Table(ABC):
    """Each call has a connection of its own, so that several can run and nothing stays open."""

    @abstractmethod
    def columns(self, watch: Watch) -> list[Column]: ...

    def measured(self, guesses: list[Column], watch: Watch) -> list[Column]:
        """The same columns, with the types that hold all their values."""
        return guesses

    @abstractmethod
    def pages(self, columns: list[Column], tests: "Tests", watch: Watch) -> Pages: ...


# Each filter that the source can take, with its operand.
Tests = list[tuple[str, Filter]]


def gone(place: DataPlace) -> LinealError:
    return LinealError(f"{place.name} is gone, or hidden from this user.", "Scan its source again.")


def select(relation: str, columns: list[Column], tests: Tests, mark: str) -> tuple[str, list[Any]]:
    """The query and its parameters, which `mark` stands for, with `{}` for a number."""
    marks = map(mark.format, count())

    def plain(sql: str) -> str:
        return sql.replace("%", "%%") if mark == "%s" else sql

    conditions = [f"{plain(operand)} {_comparison(test, marks)}" for operand, test in tests]
    where = f" WHERE {' AND '.join(conditions)}" if tests else ""
    sql = plain(f"SELECT {', '.join(column.sql for column in columns)} FROM {relation}")
    return sql + where, [value for _, test in tests for value in test.values]


def _comparison(test: Filter, marks: Iterator[str]) -> str:
    own = ", ".join(islice(marks, len(test.values)))
    if test.operator == "IN":
        return f"IN ({own})" if len(test.values) > 1 else f"= {own}"
    return f"{test.operator} {own}".rstrip()


def paged(fetch: Callable[[int], Sequence[Sequence[Any]]]) -> Iterator[Page]:
    """`fetch` gives so many rows. Wide ones make short pages."""
    wanted = _FIRST_ROWS
    while rows := fetch(wanted):
        yield list(zip(*rows, strict=True))
        seen = rows[::_FIRST_ROWS]
        size = sum(len(v) + 50 if isinstance(v, str | bytes) else 40 for row in seen for v in row)
        wanted = max(1, min(4 * wanted, _MOST_ROWS, PAGE_BYTES * len(seen) // size))
