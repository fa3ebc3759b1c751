"""MySQL's functions that DuckDB lacks or defines otherwise. All others pass as they are."""

from collections.abc import Callable
from functools import partial

from sqlglot import exp

from lineal.sql.virtual.mysql import dates
from lineal.sql.virtual.mysql.values import (
    NUMBERS,
    Kind,
    kind_of,
    known_as,
    small_constant,
    written,
)
from lineal.sql.virtual.mysql.words import READ_ONLY, StatementError

_DAY_ZERO = "DATE '0001-01-01'"
_SECONDS = "(hour({0:time}) * 3600 + minute({0:time}) * 60 + second({0:time}))"
_SUBSTRING = "CASE WHEN {1:whole} = 0 OR -{1:whole} > length({0:text}) THEN left({0:text}, 0) ELSE "
_PARTS = "string_split({0:text}, {1:text})"

# Keys are names, with the number of arguments after a slash.
_TEMPLATES = {
    Kind.TEXT: {
        "lower/1 lcase/1": "lower({0:text})",
        "upper/1 ucase/1": "upper({0:text})",
        "ltrim/1": "ltrim({0:text})",
        "rtrim/1": "rtrim({0:text})",
        "left/2": "left({0:text}, CASE WHEN {1:whole} < 0 THEN 0 ELSE {1:whole} END)",
        "right/2": "right({0:text}, CASE WHEN {1:whole} < 0 THEN 0 ELSE {1:whole} END)",
        "lpad/3": "lpad({0:text}, CAST({1:whole} AS INTEGER), {2:text})",
        "rpad/3": "rpad({0:text}, CAST({1:whole} AS INTEGER), {2:text})",
        "replace/3": "replace({0:text}, {1:text}, {2:text})",
        "space/1": "repeat(' ', {0:whole})",
        "substring/2 mid/2": _SUBSTRING + "substring({0:text}, {1:whole}) END",
        "substring/3 mid/3": _SUBSTRING + "substring({0:text}, {1:whole},"
        " CASE WHEN {2:whole} < 0 THEN 0 ELSE {2:whole} END) END",
        "substring_index/3": f"array_to_string(CASE WHEN {{2:whole}} < 0 THEN list_slice({_PARTS},"
        f" {{2:whole}}, -1) ELSE list_slice({_PARTS}, 1, {{2:whole}}) END, {{1:text}})",
        "insert/4": "CASE WHEN {1:whole} NOT BETWEEN 1 AND length({0:text}) THEN {0:text} ELSE"
        " left({0:text}, {1:whole} - 1) || {3:text} || substring({0:text}, {1:whole} + {2:whole})"
        " END",
        "regexp_replace/3": "regexp_replace({0:text}, {1:text}, {2:text}, 'g')",
        "regexp_substr/2": "list_extract(regexp_extract_all({0:text}, {1:text}), 1)",
        "dayname/1": "dayname({0:date})",
        "monthname/1": "monthname({0:date})",
        "json_unquote/1": "CASE WHEN json_valid({0}) THEN json_extract_string({0}, '$')"
        " ELSE {0:text} END",
    },
    Kind.INTEGER: {
        "json_length/1": "CASE json_type({0}) WHEN 'ARRAY' THEN json_array_length({0})"
        " WHEN 'OBJECT' THEN len(json_keys({0})) ELSE sign(length({0:text})) END",
        "count/1": "count({0})",
        "length/1 octet_length/1": "strlen({0:text})",
        "char_length/1 character_length/1": "length({0:text})",
        "locate/2": "instr({1:text}, {0:text})",
        "instr/2": "instr({0:text}, {1:text})",
        "locate/3": "CASE WHEN {2:whole} < 1 OR instr(substring({1:text}, {2:whole}), {0:text}) = 0"
        " THEN 0 ELSE instr(substring({1:text}, {2:whole}), {0:text}) + {2:whole} - 1 END",
        "strcmp/2": "(CAST({0:text} > {1:text} AS BIGINT) - CAST({0:text} < {1:text} AS BIGINT))",
        "find_in_set/2": "coalesce(list_position(string_split({1:text}, ','), {0:text}),"
        " 0 * length({0:text} || {1:text}))",
        "year/1": "year({0:date})",
        "quarter/1": "quarter({0:date})",
        "month/1": "month({0:date})",
        "day/1 dayofmonth/1": "day({0:date})",
        "dayofyear/1": "dayofyear({0:date})",
        "dayofweek/1": "(isodow({0:date}) % 7 + 1)",
        "weekday/1": "(isodow({0:date}) - 1)",
        "weekofyear/1": "weekofyear({0:date})",
        "hour/1": "hour({0:time})",
        "minute/1": "minute({0:time})",
        "second/1": "second({0:time})",
        "microsecond/1": "(microsecond({0:time}) % 1000000)",
        "time_to_sec/1": f"CASE WHEN typeof({{0}}) = 'INTERVAL' THEN"
        f" CAST(epoch(TRY_CAST({{0:text}} AS INTERVAL)) AS BIGINT) ELSE {_SECONDS} END",
        "datediff/2": "({0:date} - {1:date})",
        "to_days/1": f"({{0:date}} - {_DAY_ZERO} + 366)",
        "to_seconds/1": f"(({{0:date}} - {_DAY_ZERO} + 366) * 86400 + {_SECONDS})",
        "period_diff/2": "(({0:whole} // 100 - {1:whole} // 100) * 12"
        " + {0:whole} % 100 - {1:whole} % 100)",
    },
    Kind.NUMBER: {
        "ln/1 log/1": "ln(CASE WHEN {0:number} > 0 THEN {0:number} END)",
        "log2/1": "log2(CASE WHEN {0:number} > 0 THEN {0:number} END)",
        "log10/1": "log10(CASE WHEN {0:number} > 0 THEN {0:number} END)",
        "log/2": "CASE WHEN {0:number} > 0 AND {0:number} <> 1 AND {1:number} > 0"
        " THEN ln({1:number}) / ln({0:number}) END",
        "sqrt/1": "sqrt(CASE WHEN {0:number} >= 0 THEN {0:number} END)",
        "asin/1": "asin(CASE WHEN abs({0:number}) <= 1 THEN {0:number} END)",
        "acos/1": "acos(CASE WHEN abs({0:number}) <= 1 THEN {0:number} END)",
        "atan/2": "atan2({0:number}, {1:number})",
        "mod/2": "({0:number} % nullif({1:number}, 0))",
        "truncate/2": "trunc({0:number}, CAST({1:whole} AS INTEGER))",
        "rand/0": "random()",
        "sum/1": "sum({0:number})",
        "abs/1": "abs({0:number})",
        "round/1": "round({0:number})",
        "round/2": "round({0:number}, CAST({1:whole} AS INTEGER))",
        "avg/1": "avg({0:number})",
        "std/1 stddev/1": "stddev_pop({0:number})",
        "variance/1": "var_pop({0:number})",
    },
    Kind.BOOLEAN: {
        "isnull/1": "({0} IS NULL)",
        "regexp_like/2": "regexp_matches({0:text}, {1:text})",
        "regexp_like/3": "regexp_matches({0:text}, {1:text}, {2})",
    },
    Kind.DATE: {
        "date/1": "{0:date}",
        "last_day/1": "last_day({0:date})",
        "from_days/1": f"({_DAY_ZERO} + CAST({{0:whole}} - 366 AS INTEGER))",
        "makedate/2": "CASE WHEN {1:whole} > 0"
        " THEN make_date({0:whole}, 1, 1) + CAST({1:whole} - 1 AS INTEGER) END",
    },
    Kind.DATETIME: {
        "timestamp/1": "{0:moment}",
        "timestamp/2 addtime/2": "({0:moment} + TRY_CAST({1:text} AS INTERVAL))",
        "subtime/2": "({0:moment} - TRY_CAST({1:text} AS INTERVAL))",
    },
    Kind.TIME: {"time/1": "{0:time}", "maketime/3": "make_time({0:whole}, {1:whole}, {2:number})"},
    Kind.UNKNOWN: {
        "timediff/2": "coalesce({0:moment} - {1:moment},"
        " to_microseconds(date_sub('microsecond', {1:time}, {0:time})))",
        "sec_to_time/1": "to_seconds({0:number})",
        "json_arrayagg/1": "json_group_array({0})",
    },
}
_BY_SIGNATURE = {
    signature: partial(written, template, kind=kind)
    for kind, templates in _TEMPLATES.items()
    for signatures, template in templates.items()
    for signature in signatures.split()
}


def call(name: str, arguments: list[exp.Expr]) -> exp.Expr | None:
    """None if DuckDB's function of that name is meant."""
    signature = f"{name}/{len(arguments)}"
    if any(isinstance(argument, exp.Distinct | exp.Order) for argument in arguments):
        return None
    rule = _BY_SIGNATURE.get(signature) or _RULES.get(signature) or _RULES.get(name)
    return rule(*arguments) if rule and (arguments or name not in _RULES) else None


def alike(branches: list[exp.Expr]) -> Kind:
    """Makes text of the results of a choice if they mix text and other types, as MySQL does."""
    kinds = {kind_of(branch) for branch in branches if not isinstance(branch, exp.Null)}
    if len(kinds) == 1:
        return kinds.pop()
    if Kind.TEXT in kinds and kinds & {*NUMBERS, Kind.BOOLEAN, Kind.DATE, Kind.DATETIME}:
        for branch in branches:
            branch.replace(written("{0:text}", branch, kind=Kind.TEXT))
        return Kind.TEXT
    return Kind.NUMBER if kinds <= set(NUMBERS) else Kind.UNKNOWN


def _fields(count: int, conversion: str = "", between: str = ", ", first: int = 0) -> str:
    return between.join(f"{{{at}:{conversion}}}" for at in range(first, count))


def _concat(*parts: exp.Expr) -> exp.Expr:
    return written(f"({_fields(len(parts), 'text', ' || ')})", *parts, kind=Kind.TEXT)


def _coalesce(*options: exp.Expr) -> exp.Expr:
    node = exp.Anonymous(this="coalesce", expressions=list(options))
    return known_as(node, alike(list(options)))


def _extreme(name: str, *options: exp.Expr) -> exp.Expr:
    known = _fields(len(options), between=" IS NOT NULL AND ")
    template = f"CASE WHEN {known} IS NOT NULL THEN {name}({_fields(len(options))}) END"
    kinds = set(map(kind_of, options))
    return written(template, *options, kind=kinds.pop() if len(kinds) == 1 else Kind.UNKNOWN)


def _elt(*arguments: exp.Expr) -> exp.Expr:
    cases = " ".join(f"WHEN {at} THEN {{{at}:text}}" for at in range(1, len(arguments)))
    return written(f"CASE {{0:whole}} {cases} END", *arguments, kind=Kind.TEXT)


def _field(*arguments: exp.Expr) -> exp.Expr:
    cases = " ".join(f"WHEN {{{at}}} THEN {at}" for at in range(1, len(arguments)))
    return written(f"CASE {{0}} {cases} ELSE 0 END", *arguments, kind=Kind.INTEGER)


def _shift(sign: str, moment: exp.Expr, span: exp.Expr) -> exp.Expr:
    if isinstance(span, exp.Interval) and span.unit:
        return dates.shifted(moment, span.this, dates.unit_of(span.unit), sign)
    return dates.shifted(moment, span, "DAY", sign)


def _format_number(number: exp.Expr, places: exp.Expr) -> exp.Expr | None:
    if number.is_string and "{" in number.name:
        return None
    digits = small_constant(places, "FORMAT's number of places")
    template = f"format('{{{{:,.{digits}f}}}}', CAST(round({{0:number}}, {digits}) AS DOUBLE))"
    return written(template, number, kind=Kind.TEXT)


def _format_time(moment: exp.Expr, layout: exp.Expr) -> exp.Expr:
    return dates.formatted(written("(DATE '1970-01-01' + {0:time})", moment), layout)


def _load_file(*_: exp.Expr) -> exp.Expr:
    raise StatementError("The gateway reads no files, so LOAD_FILE is refused.", READ_ONLY)


_RULES: dict[str, Callable[..., exp.Expr | None]] = {
    "concat": _concat,
    "coalesce": _coalesce,
    "ifnull/2": _coalesce,
    "greatest": partial(_extreme, "greatest"),
    "least": partial(_extreme, "least"),
    "min/1": lambda value: written("min({0})", value, kind=kind_of(value)),
    "max/1": lambda value: written("max({0})", value, kind=kind_of(value)),
    "elt": _elt,
    "field": _field,
    "format/2": _format_number,
    "load_file": _load_file,
    **dict.fromkeys(("date_add/2", "adddate/2"), partial(_shift, "+")),
    **dict.fromkeys(("date_sub/2", "subdate/2"), partial(_shift, "-")),
    "timestampadd/3": lambda unit, count, at: dates.shifted(at, count, dates.unit_of(unit), "+"),
    "timestampdiff/3": dates.difference,
    **dict.fromkeys(("week/1", "week/2"), dates.week),
    **dict.fromkeys(("yearweek/1", "yearweek/2"), partial(dates.week, with_year=True)),
    "date_format/2": dates.formatted,
    "time_format/2": _format_time,
    "str_to_date/2": dates.read_date,
    "convert_tz/3": dates.in_zone,
}
