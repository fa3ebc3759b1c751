"""A column, and the rows that break a rule, as SQL. A contract's values appear only as literals."""

from dataclasses import dataclass
from decimal import Decimal, InvalidOperation

from lineal.model.contracts import BOUNDS, MOMENTS, NUMBERS, Kind, Rule, kind_of_type
from lineal.monitoring.contracts import spellings
from lineal.monitoring.contracts.tables import Table, Typing
from lineal.sources.data.live import text_in

_AS_IT_IS = (Kind.UNKNOWN, Kind.STRING, Kind.BINARY)
_TEXT = {"mysql": "CHAR", "bigquery": "STRING", "databricks": "STRING", "sqlite": "TEXT"}
_TEXT |= {"oracle": "VARCHAR2(4000)", "tsql": "NVARCHAR(MAX)", "redshift": "VARCHAR(MAX)"}
_TIMESTAMP = {"mysql": "DATETIME(6)", "tsql": "DATETIME2"}
_LENGTH = {"mysql": "CHAR_LENGTH", "tsql": "LEN"}
# These would otherwise ignore letter case.
_EXACTLY = {"mysql": "CAST({} AS BINARY)", "tsql": "{} COLLATE Latin1_General_BIN2"}
_EXACTLY |= {"sqlite": "{} COLLATE BINARY"}
_JSON_TYPES = {
    **dict.fromkeys(NUMBERS, "'BIGINT', 'UBIGINT', 'DOUBLE'"),
    **{Kind.BOOLEAN: "'BOOLEAN'", Kind.ARRAY: "'ARRAY'", Kind.OBJECT: "'OBJECT'"},
}
# SQLite's own functions would take February 30th for a day.
_SQLITE_DAY = "date(substr({0}, 1, 10), '+0 days') = substr({0}, 1, 10)"
_SQLITE = {
    Kind.INTEGER: ("typeof({0}) IN ('integer', 'real') AND {0} = CAST({0} AS INTEGER)", "{0}"),
    Kind.NUMBER: ("typeof({0}) IN ('integer', 'real')", "{0}"),
    Kind.STRING: ("typeof({0}) = 'text'", "{0}"),
    Kind.BINARY: ("typeof({0}) = 'blob'", "{0}"),
    Kind.BOOLEAN: ("lower({0}) IN ('0', '1', 'true', 'false')", "lower({0}) IN ('1', 'true')"),
    Kind.DATE: (_SQLITE_DAY + " AND time({0}) = '00:00:00'", "datetime({0})"),
    Kind.TIMESTAMP: (_SQLITE_DAY, "datetime({0})"),
    Kind.TIME: ("{0} LIKE '__:__%'", "time({0})"),
    Kind.ARRAY: ("json_valid({0}) AND ltrim({0}) LIKE '[%'", "{0}"),
    Kind.OBJECT: ("json_valid({0}) AND ltrim({0}) LIKE '{{%'", "{0}"),
}


@dataclass(frozen=True, slots=True)
class Reading:
    """`value` is null where `raw` is not of the `kind`. Rules know them as r`n` and v`n`."""

    number: int
    kind: Kind
    raw: str
    value: str
    dialect: str
    is_text: bool

    @classmethod
    def of(cls, table: Table, number: int, name: str, kind: Kind, way: str | None) -> "Reading":
        """With a `way`, text is read thoroughly."""
        raw, declared = table.columns[name]
        value, is_text = raw, table.typing in (Typing.TEXT, Typing.JSON)
        if table.typing is Typing.DECLARED:
            kind = kind_of_type(declared)
            is_text = kind is Kind.STRING and "char" in declared.lower()
        elif table.typing is Typing.SQLITE and kind:
            value = "CASE WHEN {} THEN {} END".format(*(e.format(raw) for e in _SQLITE[kind]))
        elif table.typing is Typing.JSON:
            types, raw = _JSON_TYPES.get(kind, "'VARCHAR'"), f"({value} ->> '$')"
            read = raw if kind in _AS_IT_IS else _parsed(raw, kind, way)
            value = f"CASE WHEN json_type({value}) IN ({types}) THEN {read} END" if kind else raw
        elif kind not in _AS_IT_IS:
            raw, value = raw if way is None else f"nullif(trim({raw}), '')", _parsed(raw, kind, way)
        return cls(number, kind, raw, value, table.dialect, is_text)

    @property
    def r(self) -> str:
        return f"r{self.number}"

    @property
    def v(self) -> str:
        return f"v{self.number}"

    @property
    def text(self) -> str:
        return self.r if self.is_text else f"CAST({self.r} AS {_TEXT.get(self.dialect, 'VARCHAR')})"

    @property
    def exact_text(self) -> str:
        return _EXACTLY.get(self.dialect, "{}").format(self.text)

    @property
    def key(self) -> str:
        """What two rows must share to be duplicates."""
        is_comparable = self.kind in (*NUMBERS, *MOMENTS, Kind.BOOLEAN, Kind.TIME)
        return self.v if is_comparable else self.exact_text

    @property
    def moment(self) -> str:
        return self._timestamp(self.v)

    def broken(self, rule: Rule) -> str:
        name = rule.name
        if name == "required":
            return f"{self.r} IS NULL"
        if name == "type":
            return f"{self.r} IS NOT NULL AND {self.v} IS NULL"
        if name == "missing_values":
            listed = [self._string(each) for each in rule.values if each is not None] or ["NULL"]
            nulls = f" OR {self.r} IS NULL" if {None, ""} & {*rule.values} else ""
            return f"{self.exact_text} IN ({', '.join(listed)}){nulls}"
        if name == "enum":
            return self._outside([each or "" for each in rule.values])
        if name == "pattern":
            return f"NOT regexp_matches({self.text}, {self._string(rule.values[1] or '')})"
        if name in BOUNDS:
            return f"NOT ({self._compared(rule.value, BOUNDS[name])})"
        if name == "multiple_of":
            times = f"{self.v} * 1e0 / {Decimal(rule.value):f}"
            return f"ABS({times} - FLOOR({times} + 0.5)) > 1e-6"
        sign = "<" if name == "min_length" else ">"
        return f"{_LENGTH.get(self.dialect, 'LENGTH')}({self.text}) {sign} {int(rule.value)}"

    def _outside(self, values: list[str]) -> str:
        if self.kind in NUMBERS:
            numbers = [f"{number:f}" for each in values if (number := _number(each)) is not None]
            return f"{self.v} NOT IN ({', '.join(numbers)})" if numbers else f"{self.v} IS NOT NULL"
        if self.kind is Kind.BOOLEAN:
            truths = {"true": "1", "yes": "1", "false": "0", "no": "0"}
            listed = ", ".join(truths.get(v.lower(), v if v in "01" and v else "2") for v in values)
            return f"CAST({self.v} AS INTEGER) NOT IN ({listed})"
        if self.kind in (*MOMENTS, Kind.TIME):
            return f"NOT ({' OR '.join(self._compared(each, '=') for each in values)})"
        return f"{self.exact_text} NOT IN ({', '.join(map(self._string, values))})"

    def _compared(self, value: str, sign: str) -> str:
        """A day as a bound takes in all of that day."""
        if self.kind in NUMBERS:
            return f"{self.v} {sign} {Decimal(value):f}"
        if self.kind is Kind.TIME:
            return f"{self.v} {sign} {self._string(value)}"
        if len(value) > len("2026-01-31"):
            literal = self._string(value)
            own = f"TIMESTAMP {literal}" if self.dialect == "oracle" else self._timestamp(literal)
            return f"{self.moment} {sign} {own}"
        day = {"sqlite": "date({})", "oracle": "TO_CHAR({}, 'YYYY-MM-DD')"}.get(self.dialect)
        if day:
            return f"{day.format(self.v)} {sign} {self._string(value)}"
        return f"CAST({self.v} AS DATE) {sign} CAST({self._string(value)} AS DATE)"

    def _timestamp(self, sql: str) -> str:
        name = _TIMESTAMP.get(self.dialect, "TIMESTAMP")
        return f"datetime({sql})" if self.dialect == "sqlite" else f"CAST({sql} AS {name})"

    def _string(self, value: str) -> str:
        return "N" * (self.dialect == "tsql") + text_in(self.dialect, value)


def _parsed(text: str, kind: Kind, way: str | None) -> str:
    return spellings.plainly(text, kind) if way is None else spellings.thoroughly(text, kind, way)


def _number(text: str) -> Decimal | None:
    try:
        number = Decimal(text)
    except InvalidOperation:
        return None
    return number if number.is_finite() and abs(number.adjusted()) < 300 else None
