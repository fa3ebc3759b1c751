"""PyIceberg reads a table's current snapshot. Filters choose its files, by partition and bounds."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pyarrow

from lineal.model.errors import LinealError, missing_extra
from lineal.model.needs import Filter
from lineal.sources.data.arrow.table import ROW, Column, Pages, Table, Tests
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace
from lineal.sources.data.locating import Locator

try:
    from pyiceberg import expressions
    from pyiceberg.exceptions import ResolveError, ValidationError
    from pyiceberg.io.pyarrow import schema_to_pyarrow
except ImportError:
    raise missing_extra("Reading the rows of Iceberg tables", "iceberg") from None

from lineal.sources.data.arrow.iceberg_files import opened_table
from lineal.sources.data.arrow.iceberg_rows import Rows

_TESTS: dict[str, Any] = {
    "<": expressions.LessThan,
    "<=": expressions.LessThanOrEqual,
    ">": expressions.GreaterThan,
    ">=": expressions.GreaterThanOrEqual,
    "IS NOT NULL": expressions.NotNull,
    "IS NULL": expressions.IsNull,
    "IN": expressions.In,
}


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _Iceberg(place, locator)


class _Iceberg(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._name = place.name
        with self._explained():
            self._metadata, self._files = opened_table(place, locator)

    def columns(self, watch: Watch) -> list[Column]:
        with self._explained():
            schema = schema_to_pyarrow(self._metadata.schema(), include_field_ids=False)
        return [_column(field) for field in schema]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        schema, every = self._metadata.schema(), expressions.AlwaysTrue()
        names = [column.name for column in columns if column is not ROW] or [schema.fields[0].name]
        told = (
            f"{t.column} {t.operator} {', '.join(map(str, t.values))}".strip() for _, t in tests
        )
        where = f" in the files that may have {' and '.join(told)}" if tests else ""
        watch.sent(f"{', '.join(names)}{where}")
        with self._explained():
            wanted = expressions.And(every, every, *(_expression(test) for _, test in tests))
            yield from Rows(self._metadata, self._files).batches(names, wanted)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (
            OSError,
            EOFError,
            ValueError,
            NotImplementedError,
            ResolveError,
            ValidationError,
        ) as error:
            hint = "Check that its files are whole and can be reached."
            cause = str(error).partition("\n")[0]
            raise LinealError(f"Cannot read {self._name}: {cause}.", hint) from None


def _column(field: pyarrow.Field) -> Column:
    kind, types = field.type, pyarrow.types
    # Bounds leave NaN out, which to DuckDB is the greatest number.
    is_bounded = not (types.is_floating(kind) or types.is_nested(kind) or kind == pyarrow.uuid())

    def operand(test: Filter) -> str:
        return field.name if is_bounded and test.operator in _TESTS else ""

    return Column(field.name, kind, field.name, lambda array: array.cast(kind), operand)


def _expression(test: Filter) -> Any:
    values = [test.values] if test.operator == "IN" else test.values
    return _TESTS[test.operator](test.column, *values)
