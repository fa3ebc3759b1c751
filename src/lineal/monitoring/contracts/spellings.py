"""Reads text as a type, in DuckDB's SQL. What is not of that type gives null."""

from lineal.model.contracts import Kind
from lineal.sources.databases.shared.quoting import string

# The two ways in which the same text can be a number, or a date.
MARKS, ORDERS = (".", ","), ("dmy", "mdy")
_SPACES = "' \u2019\xa0\u202f"
_TRUE = "true t yes y 1 wahr vrai verdadero verdadeiro vero waar sant sand prawda ja"
_FALSE = "false f no n 0 falsch faux falso onwaar falskt falsk fałsz nein"
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
_NAMED_DAYS = [
    f"{day} {year}"
    for month in ("%b", "%B")
    for day in (f"%d {month}", f"{month} %d", f"%A {month} %d", f"%A %d {month}")
    for year in ("%y", "%Y")
]


def plainly(text: str, kind: Kind) -> str:
    """Only as programs write it, which is several times faster."""
    integer, double = f"TRY_CAST({text} AS BIGINT)", f"TRY_CAST({text} AS DOUBLE)"
    return {
        # A cast alone would round 1.5.
        Kind.INTEGER: f"CASE WHEN CAST({integer} AS VARCHAR) = {text} THEN {integer} END",
        Kind.NUMBER: f"CASE WHEN isfinite({double}) THEN {double} END",
        Kind.BOOLEAN: f"CASE {text} WHEN 'true' THEN true WHEN 'false' THEN false END",
        Kind.DATE: f"CASE WHEN {_is_iso(text, '= 10')} THEN TRY_CAST({text} AS DATE) END",
        Kind.TIMESTAMP: f"CASE WHEN {_is_iso(text, 'IN (10, 19)')}"
        f" THEN TRY_CAST({text} AS TIMESTAMP) END",
    }.get(kind) or thoroughly(text, kind, "")


def _is_iso(text: str, length: str) -> str:
    return f"strlen({text}) {length} AND instr({text}, '-') = 5"


def thoroughly(text: str, kind: Kind, way: str) -> str:
    """Also as spreadsheets and people write it. `way` is a decimal mark, or an order of dates."""
    text = f"trim({text})"
    if kind in (Kind.INTEGER, Kind.NUMBER):
        return _number(text, kind, way or MARKS[0])
    if kind is Kind.BOOLEAN:
        true, false = (", ".join(map(string, words.split())) for words in (_TRUE, _FALSE))
        return f"CASE WHEN lower({text}) IN ({true}, {false}) THEN lower({text}) IN ({true}) END"
    if kind is Kind.TIMESTAMP:
        return _moment(text, way)
    if kind is Kind.DATE:
        day = "CASE WHEN m = CAST(m AS DATE) THEN CAST(m AS DATE) END"
        return f"list_transform([{_moment(text, way)}], lambda m: {day})[1]"
    if kind is Kind.TIME:
        return f"CAST(try_strptime({text}, {_listed([c.strip() for c in _CLOCKS[1:]])}) AS TIME)"
    opening = "[" if kind is Kind.ARRAY else "{"
    return f"CASE WHEN json_valid({text}) AND prefix({text}, '{opening}') THEN {text} END"


def _number(text: str, kind: Kind, mark: str) -> str:
    # Accountants write (5) or 5- for -5.
    text = rf"regexp_replace({text}, '^\((.*)\)$|^(.*)-$', '-\1\2')"
    groups = _SPACES + ("," if mark == "." else ".")
    whole = rf"\d+|[1-9]\d{{0,2}}([{groups}]\d{{3}})+|[1-9]\d?(,\d\d)+,\d{{3}}"
    whole = whole if mark == "." else whole.rpartition("|")[0]
    form = rf"({whole})([{mark}]0*)?"
    if kind is Kind.NUMBER:
        form = rf"(({whole})([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d{{1,2}})?"
    plain = f"translate({text}, {string(mark + chr(0x2212) + groups)}, '.-')"
    is_one = f"regexp_full_match({text}, {string(f'[-+{chr(0x2212)}]?{form}')})"
    cast = f"TRY_CAST({plain} AS {'DOUBLE' if kind is Kind.NUMBER else 'HUGEINT'})"
    return f"CASE WHEN {is_one} THEN {cast} END"


def _moment(text: str, order: str) -> str:
    short = "%m %d" if order == "mdy" else "%d %m"
    spaced = rf"regexp_replace({text}, '[-/, ]+|\. *(\d+)\. *', ' \1 ', 'g')"

    def read(*days: str) -> str:
        return f"try_strptime({spaced}, {_listed([d + c for d in days for c in _CLOCKS])})"

    return rf"""CASE WHEN regexp_matches({text}, '^\d{{4}}-\d\d-\d\d[T ].*([Zz]|UTC|[-+][\d:]+)$')
          THEN CAST(TRY_CAST({text} AS TIMESTAMPTZ) AS TIMESTAMP)
        WHEN regexp_matches({text}, '^\d{{4}}[-/.]')
          THEN coalesce({read("%Y %m %d")}, TRY_CAST({text} AS TIMESTAMP))
        WHEN regexp_matches({text}, '^\d{{8}}$') THEN try_strptime({text}, '%Y%m%d')
        WHEN regexp_matches({text}, '^\d\d?\. ?\d\d?\. ?\d\d') THEN {read("%d %m %y", "%d %m %Y")}
        WHEN regexp_matches({text}, '^\d\d?[-/]\d\d?[-/]\d\d')
          THEN {read(f"{short} %y", f"{short} %Y")}
        ELSE {read(*_NAMED_DAYS)} END"""


def _listed(formats: list[str]) -> str:
    return f"[{', '.join(map(string, formats))}]"
