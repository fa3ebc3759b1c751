"""A query that shows a fault in the data, and the test that would have caught it."""

from collections.abc import Sequence
from functools import partial
from math import ceil, floor
from typing import Any

import yaml

from lineal.model.datasets import Dataset
from lineal.model.profiles import Profile, ValueKind
from lineal.monitoring.records import MissingTest
from lineal.monitoring.series import is_key
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.wording import span
from lineal.sources.databases.shared import quoting

_BACKTICKS = ("mysql", "mariadb", "bigquery", "databricks", "spark", "hive")
_DAYS = {"sqlite": "date({})", "oracle": "TRUNC({})"}
_DBT_TESTS = {Sign.NULLS: "not_null", Sign.DUPLICATES: "unique"}


def confirming_query(signal: Signal, dataset: Dataset, profiles: Sequence[Profile]) -> str:
    """By day where the dataset has a time, so that the start shows."""
    last = profiles[-1] if profiles else Profile(dataset.key, 0, dialect=dataset.platform)
    mark = "`" if last.dialect in _BACKTICKS else '"'
    quoted = partial(quoting.quoted, mark=mark)
    table = last.relation or quoted(*dataset.name.split("."))
    column = quoted(_name(signal.column, dataset, profiles))
    if signal.sign is Sign.DUPLICATES and (key := signal.column or key_of(profiles)):
        key = quoted(_name(key, dataset, profiles))
        return f"SELECT {key}, count(*) AS copies FROM {table} GROUP BY {key} HAVING count(*) > 1"
    if signal.sign is Sign.SCHEMA_CHANGE:
        return f"SELECT * FROM {table} WHERE 1 = 0"
    figures = ", ".join(["count(*) AS row_count", *_figures(signal, column, last)])
    if not (time := _time_of(last)):
        return f"SELECT {figures} FROM {table}"
    day = _DAYS.get(last.dialect, "CAST({} AS DATE)").format(quoted(time))
    return f"SELECT {day} AS on_day, {figures} FROM {table} GROUP BY {day} ORDER BY 1 DESC"


def _figures(signal: Signal, column: str, last: Profile) -> list[str]:
    if not signal.column:
        return []
    nulls = f"count(*) - count({column}) AS null_count"
    kind = last.columns[signal.column].kind if signal.column in last.columns else None
    if signal.sign is Sign.NULLS or kind is ValueKind.OTHER:
        return [nulls]
    if kind is not ValueKind.NUMBER or signal.sign is Sign.DISTINCT:
        return [nulls, f"count(DISTINCT {column}) AS distinct_count"]
    zeros = f"sum(CASE WHEN {column} = 0 THEN 1 ELSE 0 END) AS zero_count"
    spread = [f"{each}({column}) AS {each}_value" for each in ("min", "avg", "max")]
    return [nulls, *([zeros] if signal.sign is Sign.BLANKS else []), *spread]


def _name(key: str, dataset: Dataset, profiles: Sequence[Profile]) -> str:
    measured = (p.columns[key].name for p in reversed(profiles) if key in p.columns)
    return next(measured, None) or next((c.name for c in dataset.columns if c.key == key), key)


def _time_of(profile: Profile) -> str:
    times = [c for c in profile.columns.values() if c.kind is ValueKind.TIME and c.high]
    newest = (profile.newest or 0) / 1e6
    return min(times, key=lambda c: abs((c.high or 0) - newest)).name if times else ""


def key_of(profiles: Sequence[Profile]) -> str:
    """The key with the most repeats now."""
    last = profiles[-1].columns if profiles else {}
    keys = [k for k in last if is_key([(p, p.columns[k]) for p in profiles if k in p.columns])]
    return min(keys, key=lambda key: (last[key].distinct or 0) + (last[key].nulls or 0), default="")


def missing_test(
    signal: Signal, dataset: Dataset, profiles: Sequence[Profile], tests: Sequence[tuple[str, str]]
) -> MissingTest | None:
    """`tests` are the dataset's, each with its column. Its limits come from before the fault."""
    healthy = [each for each in profiles if each.at < signal.since]
    key = signal.column or (key_of(profiles) if signal.sign is Sign.DUPLICATES else "")
    name = _name(key, dataset, profiles) if key else None
    built_in = _DBT_TESTS.get(signal.sign)
    if any(column == key and built_in and built_in in test for test, column in tests):
        return None
    if (rule := _rule(signal, key, healthy)) is None:
        return None
    message, own, dbt_test = rule
    contract = {"dataset": dataset.name, **({"columns": [{"name": name, **own}]} if name else own)}
    dbt = _yaml(_dbt(dataset, name, dbt_test))
    return MissingTest(dataset.name, name, message, _yaml(contract), dbt)


def _rule(
    signal: Signal, key: str, healthy: Sequence[Profile]
) -> tuple[str, dict[str, Any], Any] | None:
    own = [(p, p.columns[key]) for p in healthy if key in p.columns]
    test: dict[str, Any]
    if signal.sign is Sign.DUPLICATES and key:
        return "No test says that it is unique.", {"unique": True}, "unique"
    if signal.sign is Sign.NULLS and any(c.nulls for _, c in own):
        most = min(
            1.0, round(2 * max((c.nulls or 0) / (p.counted or 1) for p, c in own) + 0.005, 3)
        )
        test = {"dbt_utils.not_null_proportion": {"arguments": {"at_least": round(1 - most, 3)}}}
        return "No test limits its nulls.", {"max_nulls": f"{most * 100:g}%"}, test
    if key and signal.sign in (Sign.NULLS, Sign.SCHEMA_CHANGE):
        return "No test says that it must have a value.", {"required": True}, "not_null"
    numbers = [c for _, c in own if c.kind is ValueKind.NUMBER and c.low is not None]
    if numbers:
        low, high = min(c.low or 0 for c in numbers), max(c.high or 0 for c in numbers)
        bounds = {
            "min": _round(low / 2 if low > 0 else low * 2),
            "max": _round(max(high * 2, high / 2)),
        }
        test = {
            "dbt_utils.accepted_range": {"arguments": {f"{k}_value": v for k, v in bounds.items()}}
        }
        return "No test limits its range.", bounds, test
    if signal.sign is Sign.ROWS and signal.value is not None and signal.expected is not None:
        limit = (signal.value + signal.expected) / 2
        end = "min" if signal.value < signal.expected else "max"
        rows = floor(limit) if end == "max" else ceil(limit)
        test = {
            "dbt_expectations.expect_table_row_count_to_be_between": {
                "arguments": {f"{end}_value": rows}
            }
        }
        return "No test counts its rows.", {"row_count": {end: rows}}, test
    aged = [p for p in healthy if p.newest is not None]
    if signal.sign is Sign.STALE and aged and (time := _time_of(aged[-1])):
        seconds = max((p.at - (p.newest or 0)) / 1e6 for p in aged)
        hours = max(ceil((seconds + (signal.since - (signal.after or 0)) / 2e6) / 3_600), 1)
        test = {
            "dbt_utils.recency": {
                "arguments": {"datepart": "hour", "field": time, "interval": hours}
            }
        }
        message = f"No test says that its newest data is at most {span(hours * 3_600)} old."
        return message, {"freshness": {"column": time, "max_age": f"{hours}h"}}, test
    return None


def _round(value: float) -> float:
    rounded = float(f"{value:.2g}")
    return int(rounded) if rounded.is_integer() else rounded


def _dbt(dataset: Dataset, column: str | None, test: Any) -> dict[str, Any]:
    tests: dict[str, Any] = {"data_tests": [test]}
    body = {"columns": [{"name": column, **tests}]} if column else tests
    resource, _, *names = str(dataset.attributes.get("dbt_id", "..")).split(".")
    if resource in ("model", "seed", "snapshot"):
        return {f"{resource}s": [{"name": names[0], **body}]}
    source, table = (
        names[:2] if resource == "source" else ["default", *dataset.name.split(".")][-2:]
    )
    return {"sources": [{"name": source, "tables": [{"name": table, **body}]}]}


def _yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
