"""What a run reported of the contents of datasets, as profiles."""

import math
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from typing import Any

from lineal.model.profiles import CHECKED_BY, ColumnFigures, Profile, ValueKind
from lineal.model.runs import microseconds
from lineal.sources.openlineage import facets
from lineal.sources.openlineage.folding import FoldedRun, Touched
from lineal.sources.openlineage.intake import time_of_stamp
from lineal.sources.openlineage.naming import named

_FACETS = frozenset((*facets.METRICS, *facets.ASSERTIONS))
_COUNTS = ("nulls", "distinct", "duplicates")
_METRICS = {"nullCount": "nulls", "distinctCount": "distinct", "min": "low", "max": "high"}
_DBT_TESTS = {"not_null": "nulls", "unique": "duplicates"}
# Not the least and greatest value, which may be those of a text.
_EXPECTATION = re.compile(r"expect_(table_row_count|column_(?:mean|stdev|unique_value_count))_to_")
_OBSERVED = {
    **{"table_row_count": "rows", "column_unique_value_count": "distinct"},
    **{"column_mean": "mean", "column_stdev": "deviation"},
}
_LONGEST_JOB_NAME = 300


def profiles_of(run: FoldedRun) -> Iterator[Profile]:
    view = run.view
    for key, touched in (*view.inputs.items(), *view.outputs.items()):
        if _FACETS.isdisjoint(touched.facets):
            continue
        found: dict[str, dict[str, float]] = {}
        for column, figure, given in (*_checked(run, touched), *_measured(touched)):
            if (value := _number(given)) is not None and (
                value >= 0 or figure not in ("rows", *_COUNTS)
            ):
                found.setdefault(column, {})[figure] = value
        rows, newest = found.pop("", {}).get("rows"), _last_updated(touched)
        if found or rows is not None or newest is not None:
            column_key = named(*touched.raw).column_key
            yield Profile(
                key,
                time_of_stamp(run.end or run.last),
                CHECKED_BY + (run.job[1][:_LONGEST_JOB_NAME] if run.job else "an event"),
                rows=None if rows is None else int(rows),
                newest=newest,
                columns={column_key(name): _column(name, own) for name, own in found.items()},
            )


def _metrics(touched: Touched) -> facets.Metrics:
    found = (facets.read(touched.facets, name, facets.Metrics) for name in facets.METRICS)
    return next(filter(None, found), facets.Metrics())


def _measured(touched: Touched) -> Iterator[tuple[str, str, object]]:
    """A column, or none for the dataset, with a figure's name and its value."""
    metrics = _metrics(touched)
    yield "", "rows", metrics.row_count
    for column, given in (metrics.column_metrics or {}).items():
        numbers = {name: value for name, value in given.items() if not isinstance(value, str)}
        yield from ((column, figure, numbers.get(name)) for name, figure in _METRICS.items())
        total, count, nulls = (_number(numbers.get(name)) for name in ("sum", "count", "nullCount"))
        if count is None and metrics.row_count and nulls is not None:
            count = metrics.row_count - nulls
        if total is not None and count and count > 0:
            yield column, "mean", total / count


def _checked(run: FoldedRun, touched: Touched) -> Iterator[tuple[str, str, object]]:
    for name in facets.ASSERTIONS:
        facet = facets.read(touched.facets, name, facets.Assertions) or facets.Assertions()
        for each in facet.assertions or ():
            kind, column = each.assertion or each.expectation_type or "", each.column or ""
            if run.job_type.is_dbt and kind in _DBT_TESTS and column:
                # One that passed may give no count, and so does one that was skipped.
                failing = each.actual if each.actual is not None else 0 if each.success else None
                yield column, _DBT_TESTS[kind], str(failing).removesuffix(" failing")
            elif match := _EXPECTATION.match(kind):
                yield column, _OBSERVED[match[1]], each.actual


def _last_updated(touched: Touched) -> int | None:
    with suppress(ValueError, OverflowError):
        return microseconds(datetime.fromisoformat(_metrics(touched).last_updated or ""))
    return None


def _number(given: Any) -> float | None:
    with suppress(TypeError, ValueError, OverflowError):
        return value if math.isfinite(value := float(given)) and abs(value) < 2**63 else None
    return None


def _column(name: str, found: Mapping[str, float]) -> ColumnFigures:
    figures: dict[str, Any] = {
        n: int(v) if n in _COUNTS else v for n, v in found.items() if n != "rows"
    }
    kind = ValueKind.NUMBER if figures.keys() - set(_COUNTS) else ValueKind.OTHER
    return ColumnFigures(name, kind, **figures)
