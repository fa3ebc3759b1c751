"""From a table's live columns to its profile."""

import math
import re
import time
from collections.abc import Sequence
from typing import Any

from lineal.connections.databases import DatabaseError, Row
from lineal.connections.failures import Failure
from lineal.model.profiles import ColumnFigures, Profile, ValueKind
from lineal.monitoring.profiling.queries import FORMS, Asked, profile_query
from lineal.sources.data.live import DataPlace, LiveColumn, LiveData
from lineal.sources.profiling import Profiling

_DAY_S = 86_400
# The names of times that say when a row came, best first, and of those that say something else.
_ARRIVALS = ("load|ingest|sync|etl|extract|import", "updat|modif|chang", "creat|insert", "")
_OTHER_TIMES = re.compile(r"birth|dob|due|expir|valid_?to|until|delet|cancel|(^|_)(end|first)")


def measure(data: LiveData, place: DataPlace, settings: Profiling, at: int) -> Profile:
    columns = [c for c in data.columns if not settings.excludes(f"{place.name}.{c.name}")]
    newest = _freshness_column(columns, place.name, settings)
    asked = Asked(settings.sample, newest, max(at / 1e6, time.time()) + _DAY_S)
    widest = FORMS[data.dialect].widest
    figures: dict[str, ColumnFigures] = {}
    for start in range(0, len(columns) or 1, widest):
        row = _answer(data, own := columns[start : start + widest], asked)
        figures |= {c.key: _figures(c, row, n, data.dialect) for n, c in enumerate(own)}
    looked = int(row["looked"])
    rows = int(row.get("total") or looked)
    seconds = _number(row.get("newest")) or None if newest else data.modified
    if newest and _is_calendar(figures[newest.key], asked.latest):
        seconds = None
    return Profile(
        place.key,
        at,
        rows=rows,
        sample=looked if looked < rows else None,
        newest=None if seconds is None else round(seconds * 1e6),
        # One that is excluded has not gone.
        columns={c.key: figures.get(c.key, ColumnFigures(c.name, c.kind)) for c in data.columns},
        complete=True,
        relation=data.shown,
        dialect=data.dialect,
    )


def _is_calendar(column: ColumnFigures, latest: float) -> bool:
    """Its newest day that has come would move on while nothing is loaded."""
    return (column.high or 0) > latest and not re.search(
        "|".join(_ARRIVALS[:-1]), column.name, re.I
    )


def _answer(data: LiveData, columns: Sequence[LiveColumn], asked: Asked) -> Row:
    """Should the database refuse some column's figures, rows and nulls can still be counted."""
    try:
        row = data.rows(profile_query(data, columns, asked))[0]
    except DatabaseError as error:
        if error.failure is not Failure.OTHER or asked.only_nulls:
            raise
        return _answer(data, columns, asked._replace(only_nulls=True))
    if not int(row["looked"]) and asked.sample in range(1, 100):
        return _answer(data, columns, asked._replace(sample=0))
    return row


def _freshness_column(
    columns: Sequence[LiveColumn], name: str, settings: Profiling
) -> LiveColumn | None:
    times = [column for column in columns if column.kind is ValueKind.TIME]
    for wanted in settings.freshness_columns(name):
        if found := [column for column in times if column.name.lower() == wanted.lower()]:
            return found[0]
    times = [column for column in times if not _OTHER_TIMES.search(column.name.lower())]
    return next((c for sign in _ARRIVALS for c in times if re.search(sign, c.name, re.I)), None)


def _figures(column: LiveColumn, row: Row, at: int, dialect: str) -> ColumnFigures:
    low, high, mean, deviation = (
        _number(row.get(f"{name}{at}")) for name in ("low", "high", "mean", "deviation")
    )
    if dialect == "sqlite" and mean is not None and deviation is not None:
        # It gives the mean of the squares, in whose last digits a small spread is lost.
        variance = deviation - mean**2
        deviation = math.sqrt(variance) if variance > deviation * 1e-13 and low != high else 0
    distinct, blanks = (row.get(f"{name}{at}") for name in ("different", "blanks"))
    return ColumnFigures(
        *(column.name, column.kind, int(row["looked"]) - int(row[f"filled{at}"])),
        distinct=None if distinct is None else int(distinct),
        blanks=None if blanks is None else int(blanks),
        low=low,
        high=high,
        mean=_rounded(mean, 12),
        deviation=_rounded(deviation, 8),
    )


def _number(value: Any) -> float | None:
    return None if value is None or not math.isfinite(number := float(value)) else number


def _rounded(value: float | None, digits: int) -> float | None:
    """A sum's last digits depend on the order of its terms, and are no change in the data."""
    return None if value is None else float(f"{value:.{digits}g}")
