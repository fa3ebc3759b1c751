"""The other systems that take SQL give rows through their clients. No filter is sent to them."""

import json
import re
from contextlib import closing
from datetime import date
from itertools import islice
from typing import Any

import pyarrow

from lineal.model.profiles import ValueKind
from lineal.sources.data.arrow import texts
from lineal.sources.data.arrow.table import Column, Pages, Table, Tests, paged
from lineal.sources.data.arrow.watch import Watch
from lineal.sources.data.live import DataPlace, LiveColumn
from lineal.sources.data.locating import Locator
from lineal.sources.data.server_sessions import warehouse
from lineal.sources.data.tables import live_table

_WHOLE = re.compile(r"u?(tiny|small|big)?int", re.IGNORECASE)
_FLOATING = re.compile(r"(binary_)?(float|double)|real", re.IGNORECASE)
_ZONED = re.compile(r"with (local )?time zone|tz\b|offset", re.IGNORECASE)


def table_at(place: DataPlace, locator: Locator) -> Table:
    return _Warehouse(place, locator)


class _Warehouse(Table):
    def __init__(self, place: DataPlace, locator: Locator) -> None:
        self._place, self._site, self._relation = place, locator.server(place), ""

    def columns(self, watch: Watch) -> list[Column]:
        place = self._place
        with warehouse(place.dialect, self._site, place.parts[0]) as rows:
            data = live_table(place.dialect, place.parts, lambda sql: list(rows(sql)))
        self._relation = data.relation
        return [_column(each, place.dialect) for each in data.columns]

    def pages(self, columns: list[Column], tests: Tests, watch: Watch) -> Pages:
        listed = ", ".join(f"{column.sql} AS c{n}" for n, column in enumerate(columns))
        watch.sent(sql := f"SELECT {listed} FROM {self._relation}")
        with (
            warehouse(self._place.dialect, self._site, self._place.parts[0]) as rows,
            closing(tuple(row.values()) for row in rows(sql)) as found,
        ):
            yield from paged(lambda count: list(islice(found, count)))


def _column(live: LiveColumn, dialect: str) -> Column:
    kind, as_text = _type(live, dialect), texts.each_by(_text, texts.TEXT)
    decode = texts.long_numbers(kind) if pyarrow.types.is_decimal(kind) else texts.cast_to(kind)
    return Column(live.name, kind, live.sql, lambda values: decode(as_text(values)))


def _type(live: LiveColumn, dialect: str) -> pyarrow.DataType:
    """A value that does not fit is an error, and is never rounded."""
    if live.kind is ValueKind.NUMBER:
        other = texts.DOUBLE if _FLOATING.match(live.type) else pyarrow.decimal128(38, 9)
        return pyarrow.int64() if _WHOLE.match(live.type) else other
    if live.kind is ValueKind.TIME:
        if live.type.lower() == "date" and dialect != "oracle":
            return pyarrow.date32()
        has_zone = live.type.lower() == "timestamp" and dialect in ("bigquery", "databricks")
        return texts.INSTANT if has_zone or _ZONED.search(live.type) else texts.MOMENT
    return pyarrow.bool_() if live.kind is ValueKind.TRUTH else texts.TEXT


def _text(value: Any) -> str:
    if isinstance(value, dict | list):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, date):
        return value.isoformat()
    return f"\\x{value.hex()}" if isinstance(value, bytes) else str(value)
