"""Formulas that are written in SQL, as Superset's and Looker's are."""

import re
from functools import lru_cache

from lineal.model.edges import Reveals, Subtype
from lineal.model.names import DatasetKey
from lineal.model.problems import READ_FAILURES
from lineal.schemas.view import SchemaView
from lineal.sql.dialects import is_dialect
from lineal.sql.inputs import Settings, Text
from lineal.sql.naming import FullName
from lineal.sql.resolve import resolve_query

RESULT = FullName(DatasetKey("(result)", "result"), "result")
_OWN = "lineal_own_table"
_PLAIN = re.compile(r"[^\W\d]\w*(?:\.[^\W\d]\w*)?")
_MAY_BE_KEYWORD = re.compile(r"null|true|false|(?:session_|system_)?user|(?:current_|local|sys)\w+")
# Finding too many does no harm: the parser decides which of them are used.
_QUALIFIER = re.compile(r'(?<![\w.])([^\W\d]\w*|"\w[\w ]*"|`\w[\w ]*`|\[\w[\w ]*\])\.(?=[\w"`\[])')

Used = tuple[str, Subtype, Reveals]


def columns_in(expression: str, dialect: str) -> list[Used] | None:
    """The columns that one expression uses and how, or None if it does not parse.

    `t.c` stays qualified, and so is a column of a table that a subquery reads.
    """
    text = expression.strip()
    if _PLAIN.fullmatch(text) and not _MAY_BE_KEYWORD.fullmatch(text.lower()):
        return [(text, Subtype.IDENTITY, Reveals.CLEAR)]
    if not dialect or not is_dialect(dialect):
        dialect = "mysql" if "`" in text else ""
    found = _parsed(text, dialect) if text else None
    return None if found is None else list(found)


@lru_cache(maxsize=8192)
def _parsed(text: str, dialect: str) -> tuple[Used, ...] | None:
    sql = f"SELECT {text}\nFROM {_OWN}"
    qualifiers = {name.strip('"`[]').lower(): name for name in _QUALIFIER.findall(text)}
    aliases = {f"{_OWN}{index}": name for index, name in enumerate(qualifiers.values())}
    # In an outer query the qualifiers cannot claim the bare names.
    if aliases:
        tables = ", ".join(f"{table} AS {alias}" for table, alias in aliases.items())
        sql = f"SELECT ({sql}) FROM {tables}"
    schemas = SchemaView(lambda _: None)
    facts = resolve_query(Text("", sql), Settings(dialect), schemas, RESULT, {})
    if any(problem.code in READ_FAILURES for problem in facts.problems):
        return None
    prefixes = {_OWN: ""} | {table: alias.strip('"`[]') + "." for table, alias in aliases.items()}
    names = {
        (table.key, column.key): prefixes.get(table.name, f"{table.name}.") + column.name
        for table in facts.datasets
        for column in table.columns
    }
    uses = (
        (names[edge.source, edge.source_column], edge.subtype, edge.reveals)
        for edge in facts.column_edges
        if (edge.source, edge.source_column) in names
    )
    return tuple(dict.fromkeys(uses))
