"""Queries for the subject's rows, as parts without the subject's value, and as SQL."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

from lineal.governance.erasure.records import SubjectRows, ValuesQuery
from lineal.model.errors import LinealError
from lineal.sources.data.live import DataPlace, kind_of_type, name_in, text_in

PLACEHOLDER = ":subject"
_NUMBER = re.compile(r"-?[0-9]{1,38}(\.[0-9]{1,38})?")
_PLAIN_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")
_QUOTES_LIKE = dict.fromkeys(("spark", "hive", "clickhouse"), "databricks")
_QUOTES_LIKE |= dict.fromkeys(("doris", "starrocks"), "mysql")
_TEXT_TYPES = {
    **dict.fromkeys(("bigquery", "databricks", "spark", "hive", "clickhouse"), "String"),
    **{"mysql": "CHAR", "oracle": "VARCHAR2(4000)", "tsql": "VARCHAR(4000)", "sqlite": "TEXT"},
}


@dataclass(slots=True)
class Operand:
    """A column with the SQL around it. One without a name is the subject's value."""

    column: str = ""
    type: str = ""
    before: str = ""
    after: str = ""


@dataclass(slots=True)
class RowTest:
    """`right` is a column in the rows of `inner`, if there is one. That may lie `elsewhere`."""

    left: Operand
    right: Operand
    inner: "RowQuery | None" = None
    elsewhere: bool = False


@dataclass(slots=True)
class RowQuery:
    """The subject's rows pass any of the tests. `place` is where they can be counted."""

    dataset: str
    dialect: str
    relation: str
    is_file: bool
    place: DataPlace | None
    tests: list[RowTest] = field(default_factory=list)


def quoted(dialect: str, *parts: str) -> str:
    """In an unknown dialect, a quoted name might be taken for a string."""
    if not dialect:
        return ".".join(p if _PLAIN_NAME.fullmatch(p) else name_in("", p) for p in parts)
    return name_in(_QUOTES_LIKE.get(dialect, dialect), *parts)


def is_number(type_name: str) -> bool:
    return kind_of_type(type_name) == "number" or bool(re.match(r"\w*serial|long", type_name, re.I))


def literal(dialect: str, value: str, type_name: str = "") -> str:
    if is_number(type_name) and _NUMBER.fullmatch(value):
        return value
    if not dialect and "\\" in value:
        message = "Its dialect is not known, so a backslash in a value cannot be quoted safely."
        raise LinealError(message, "Scan it with --dialect.")
    text = text_in(_QUOTES_LIKE.get(dialect, dialect), value)
    return f"N{text}" if dialect == "tsql" and not value.isascii() else text


def checked(subject: str, key: str, type_name: str) -> str:
    """Its errors do not repeat the value."""
    if not subject.strip() or not subject.isprintable():
        raise LinealError(
            "The subject's value is empty, or not one line of text.", f"Give a {key}."
        )
    if not is_number(type_name):
        return subject
    if not _NUMBER.fullmatch(subject := subject.strip()):
        raise LinealError(f"{key} holds numbers, and the subject's value is none.", "Give digits.")
    return subject if "." in subject else str(int(subject))


class Writer:
    """`fetch` gives what stands for the values of a test whose inner query runs elsewhere."""

    def __init__(self, subject: str | None, fetch: Callable[[RowTest, str], str]) -> None:
        self._subject, self._fetch = subject, fetch

    def select(self, query: RowQuery, what: str = "*", relation: str = "", depth: int = 0) -> str:
        tests = (self._test(query, test, depth) for test in query.tests)
        where = " OR ".join(tests)
        return f"SELECT {what} FROM {relation or query.relation} {_alias(depth)} WHERE {where}"

    def values(self, test: RowTest, relation: str = "") -> str:
        """For one whose inner query runs elsewhere."""
        assert test.inner is not None
        what = f"DISTINCT {_column(test.inner, test.right, 0)} AS value_of_key"
        return self.select(test.inner, what, relation)

    def _test(self, query: RowQuery, test: RowTest, depth: int) -> str:
        left, right, dialect = test.left, test.right, query.dialect
        own, kind = _column(query, left, depth), "" if left.before else left.type
        # Text against a number is an error in some engines, and never equal or too often in others.
        is_loose = not (left.before or right.before) and (
            query.is_file or (dialect == "sqlite" and not kind)
        )
        if test.inner is None:
            value = self._value(dialect, right.type if right.before else "" if is_loose else kind)
            own = _as_text(own, dialect) if is_loose else own
            return f"{own} = {right.before}{value}{right.after}"
        if test.elsewhere:
            own = _as_text(own, dialect) if query.is_file or is_loose else own
            return f"{own} IN ({self._fetch(test, '' if query.is_file or is_loose else kind)})"
        other = _column(test.inner, right, depth + 1)
        kinds = {is_number(each.type) for each in (left, right) if each.type and not each.before}
        if is_loose or len(kinds) > 1:
            own, other = _as_text(own, dialect), _as_text(other, dialect)
        return f"{own} IN ({self.select(test.inner, other, depth=depth + 1)})"

    def _value(self, dialect: str, type_name: str) -> str:
        return PLACEHOLDER if self._subject is None else literal(dialect, self._subject, type_name)


def _alias(depth: int) -> str:
    return f"t{depth or ''}"


def _column(query: RowQuery, operand: Operand, depth: int) -> str:
    """With its table, or a missing one could be taken for text or for an outer query's."""
    name = quoted(query.dialect, operand.column)
    return f"{operand.before}{_alias(depth)}.{name}{operand.after}"


def _as_text(sql: str, dialect: str) -> str:
    return f"CAST({sql} AS {_TEXT_TYPES.get(dialect, 'VARCHAR')})"


def _lookups(query: RowQuery) -> list[str]:
    """The datasets that it looks into."""
    inner = [test.inner for test in query.tests if test.inner]
    return list(dict.fromkeys(name for each in inner for name in (each.dataset, *_lookups(each))))


def rows_of(query: RowQuery, subject: str | None, is_complete: bool) -> SubjectRows:
    inputs: list[ValuesQuery] = []

    def fetch(test: RowTest, _: str) -> str:
        assert test.inner is not None
        sql = writer.values(test)
        inputs.append(ValuesQuery(f":values_{len(inputs) + 1}", test.inner.dataset, sql))
        return inputs[-1].placeholder

    writer = Writer(subject, fetch)
    return SubjectRows(writer.select(query), query.dialect, is_complete, _lookups(query), inputs)
