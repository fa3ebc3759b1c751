"""The one query that measures a table, in each dialect."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineal.model.profiles import ValueKind
from lineal.sources.data.live import LiveColumn, LiveData

# A row's number times the golden ratio, modulo a prime, spreads a sample evenly from old to new.
_PRIME, _STEP = 1_000_003, 618_036
# Beyond it squares overflow. NaN and infinity are not within it either.
_LARGEST = "1e100"


class Forms(NamedTuple):
    """`widest` is how many columns fit in one query, which has seven results for each."""

    real: str = "CAST({} AS DOUBLE)"
    seconds: str = "extract(epoch FROM {})"
    length: str = "length({})"
    truth: str = "CASE WHEN {0} THEN 1 WHEN NOT {0} THEN 0 END"
    deviation: str = "stddev_pop({})"
    distinct_text: str = "{}"
    number: str = "row_number() OVER ()"
    modulo: str = "mod({}, {})"
    counting: str = "count"
    widest: int = 230


_PERCENT = "({}) % {}"
_PRECISION = "CAST({} AS DOUBLE PRECISION)"
FORMS = {
    "duckdb": Forms(seconds="epoch({})", length="length(CAST({} AS VARCHAR))"),
    "postgres": Forms(
        _PRECISION,
        length="length(CAST({} AS text))",
        # Sorting by a language's rules takes several times as long, and gives the same count.
        distinct_text='CAST({} AS text) COLLATE "C"',
    ),
    "sqlite": Forms(
        "CAST({} AS REAL)",
        "round((julianday({}) - 2440587.5) * 86400, 3)",
        deviation="avg({0} * {0})",
        modulo=_PERCENT,
    ),
    "mysql": Forms(
        "({} + 0e0)", "timestampdiff(MICROSECOND, '1970-01-01', {}) / 1e6", "char_length({})"
    ),
    "redshift": Forms(_PRECISION),
    "snowflake": Forms(
        seconds="date_part(epoch_second, CAST({} AS TIMESTAMP_TZ))", number="seq8()"
    ),
    "bigquery": Forms(
        "CAST({} AS FLOAT64)",
        "unix_seconds(CAST({} AS TIMESTAMP))",
        number="farm_fingerprint(to_json_string(t)) >> 1",
    ),
    "databricks": Forms(
        seconds="unix_seconds(CAST({} AS TIMESTAMP))", number="monotonically_increasing_id()"
    ),
    "trino": Forms(
        seconds="to_unixtime(CAST({} AS TIMESTAMP WITH TIME ZONE))",
        length="length(CAST({} AS VARCHAR))",
    ),
    "dremio": Forms(seconds="unix_timestamp(CAST({} AS TIMESTAMP))"),
    "tsql": Forms(
        *("CAST({} AS FLOAT)", "datediff_big(second, '1970-01-01', CAST({} AS datetimeoffset))"),
        *("len({})", "{}", "stdevp({})"),
        number="row_number() OVER (ORDER BY (SELECT NULL))",
        modulo=_PERCENT,
        counting="count_big",
    ),
    "oracle": Forms(
        "CAST({} AS BINARY_DOUBLE)",
        "(CAST({} AS DATE) - DATE '1970-01-01') * 86400",
        number="ROWNUM",
        widest=140,
    ),
}


class Asked(NamedTuple):
    """`newest` is the column that gives freshness, whose times after `latest` do not count."""

    sample: int
    newest: LiveColumn | None
    latest: float
    only_nulls: bool = False


def profile_query(data: LiveData, columns: Sequence[LiveColumn], asked: Asked) -> str:
    """Its row has `total`, `newest`, `looked`, and for column 3 `filled3`, `mean3` and so on."""
    forms = FORMS[data.dialect]
    inner = ["lineal_total", "lineal_newest"]
    figures = ["max(lineal_total) AS total", "max(lineal_newest) AS newest"]
    figures.append(f"{forms.counting}(*) AS looked")
    for at, column in enumerate(columns):
        kind = ValueKind.OTHER if asked.only_nulls else column.kind
        inner += _inputs(forms, column, kind, at)
        figures += (f"{sql} AS {name}{at}" for name, sql in _figures(forms, kind, at))
    rows, picked = _sampled(data, forms, columns, asked.sample)
    return (
        f"WITH lineal_whole AS ({_whole(data, forms, asked)}) SELECT {', '.join(figures)} "
        f"FROM (SELECT {', '.join(inner)} FROM {rows} CROSS JOIN lineal_whole w{picked}) s"
    )


def _whole(data: LiveData, forms: Forms, asked: Asked) -> str:
    newest = "0"
    if asked.newest and not asked.only_nulls:
        seconds = _measure(forms, asked.newest, ValueKind.TIME)
        newest = f"max(CASE WHEN {seconds} <= {asked.latest:.0f} THEN {seconds} END)"
    total = f"{forms.counting}(*) AS lineal_total"
    return f"SELECT {total}, {newest} AS lineal_newest FROM {data.relation}"


def _sampled(
    data: LiveData, forms: Forms, columns: Sequence[LiveColumn], sample: int
) -> tuple[str, str]:
    """The rows, and a condition that leaves about `sample` of them, or all if there are no more."""
    if not sample:
        return f"{data.relation} t", ""
    if data.is_stored and data.dialect == "postgres":
        share = f"(SELECT 100.0 * {sample} / greatest(lineal_total, {sample}) FROM lineal_whole)"
        return f"{data.relation} t TABLESAMPLE BERNOULLI ({share}) REPEATABLE (1)", ""
    rows, number = f"{data.relation} t", "abs(t.rowid)"
    if not data.is_stored:
        listed = ", ".join([*(c.sql for c in columns), f"{forms.number} AS lineal_number"])
        rows, number = f"(SELECT {listed} FROM {rows}) t", "lineal_number"
    draw = forms.modulo.format(f"{forms.modulo.format(number, _PRIME)} * {_STEP}", _PRIME)
    return rows, f" WHERE {draw} * lineal_total < {sample * _PRIME}"


def _inputs(forms: Forms, column: LiveColumn, kind: ValueKind, at: int) -> Iterator[str]:
    if kind is ValueKind.OTHER:
        # A row type is "not null" only if none of its fields is.
        yield f"CASE WHEN {column.sql} IS NULL THEN NULL ELSE 1 END AS v{at}"
        return
    yield f"{(forms.distinct_text if kind is ValueKind.TEXT else '{}').format(column.sql)} AS v{at}"
    yield f"{_measure(forms, column, kind)} AS x{at}"


def _measure(forms: Forms, column: LiveColumn, kind: ValueKind) -> str:
    """The number that stands for a value."""
    form = {
        ValueKind.TIME: forms.seconds,
        ValueKind.TEXT: forms.length,
        ValueKind.TRUTH: forms.truth,
    }
    plain = form.get(kind, "{}").format(column.value)
    if kind in (ValueKind.TEXT, ValueKind.TRUTH):
        return forms.real.format(plain)
    return (
        f"CASE WHEN {plain} BETWEEN -{_LARGEST} AND {_LARGEST} THEN {forms.real.format(plain)} END"
    )


def _figures(forms: Forms, kind: ValueKind, at: int) -> Iterator[tuple[str, str]]:
    yield "filled", f"{forms.counting}(v{at})"
    if kind is ValueKind.OTHER:
        return
    yield "different", f"{forms.counting}(DISTINCT v{at})"
    if kind in (ValueKind.NUMBER, ValueKind.TEXT):
        yield "blanks", f"{forms.counting}(CASE WHEN x{at} = 0 THEN 1 END)"
    yield from (("low", f"min(x{at})"), ("high", f"max(x{at})"), ("mean", f"avg(x{at})"))
    yield "deviation", forms.deviation.format(f"x{at}")
