"""MySQL's SHOW and DESCRIBE statements, up to their LIKE or WHERE."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fnmatch import fnmatchcase

import pyarrow as pa

from lineal.sql.virtual.mysql.words import NOT_SUPPORTED, StatementError, Words
from lineal.virtual.gateway.columns import mysql_type
from lineal.virtual.gateway.dialect.catalog import (
    DATABASES,
    catalog_table,
    database_named,
    find_table,
    no_such_table,
    tables_in,
)
from lineal.virtual.gateway.dialect.layouts import schema_of
from lineal.virtual.gateway.dialect.variables import CHARSET, COLLATION, DEFAULTS, SessionVariables
from lineal.virtual.gateway.seam import DATABASE, Catalog, SqlError, Table

_SESSION = "character_set_client collation_connection Database+Collation"
_ROUTINES = f"Db Name Type Definer Modified@ Created@ Security_type Comment {_SESSION}"
_KEYS = (
    "Table Non_unique# Key_name Seq_in_index# Column_name Collation Cardinality# Sub_part# Packed"
    " Null Index_type Comment Index_comment Visible Expression"
)
_ALWAYS_EMPTY = {
    **dict.fromkeys(("WARNINGS", "ERRORS"), "Level Code# Message"),
    **dict.fromkeys(("PROCEDURE STATUS", "FUNCTION STATUS"), _ROUTINES),
    "STATUS": "Variable_name Value",
    "PLUGINS": "Name Status Type Library License",
    "PRIVILEGES": "Privilege Context Comment",
    "OPEN TABLES": "Database Table In_use# Name_locked#",
    "TRIGGERS": f"Trigger Event Table Statement Timing Created@ sql_mode Definer {_SESSION}",
    "EVENTS": "Db Name Definer Time+zone Type Execute+at@ Interval+value Interval+field Starts@"
    f" Ends@ Status Originator# {_SESSION}",
}
# A table of information_schema, and headings for its columns. A dash leaves one out.
_CHARSETS = ("character_sets", "Charset Default+collation Description Maxlen")
_ENGINES = ("engines", "Engine Support Comment Transactions XA Savepoints")
_RENAMED = {
    **dict.fromkeys(("CHARACTER SET", "CHARSET"), _CHARSETS),
    **dict.fromkeys(("ENGINES", "STORAGE ENGINES"), _ENGINES),
    "COLLATION": ("collations", "Collation Charset Id Default Compiled Sortlen Pad_attribute"),
}
_TABLE_STATUS = (
    "- - Name - Engine Version Row_format Rows Avg_row_length Data_length Max_data_length"
    " Index_length Data_free Auto_increment Create_time Update_time Check_time Collation Checksum"
    " Create_options Comment"
)
_FULL_COLUMNS = {
    **{"Field": "COLUMN_NAME", "Type": "COLUMN_TYPE", "Collation": "COLLATION_NAME"},
    **{"Null": "IS_NULLABLE", "Key": "COLUMN_KEY", "Default": "COLUMN_DEFAULT", "Extra": "EXTRA"},
    **{"Privileges": "PRIVILEGES", "Comment": "COLUMN_COMMENT"},
}


@dataclass(slots=True)
class Showing:
    catalog: Callable[[], Catalog]
    variables: SessionVariables
    database: str | None
    user: str
    connection_id: int

    def show(self, words: Words) -> pa.Table:
        words.take("EXTENDED")
        is_full = bool(words.take("FULL"))
        is_global = words.take("GLOBAL", "SESSION", "LOCAL") == "GLOBAL"
        if what := words.take(*_ALWAYS_EMPTY):
            self._database(words)
            return _rows(_ALWAYS_EMPTY[what], [])
        if what := words.take(*_RENAMED):
            name, headings = _RENAMED[what]
            return _headed(catalog_table(name), headings)
        if words.take("VARIABLES"):
            values = DEFAULTS if is_global else self.variables.system
            return _rows("Variable_name Value", [(n, _shown(values[n])) for n in sorted(values)])
        if words.take("CREATE"):
            return self._definition(words)
        return self._objects(words, is_full)

    def _objects(self, words: Words, is_full: bool) -> pa.Table:
        if words.take("DATABASES", "SCHEMAS"):
            return _rows("Database", [(name,) for name in DATABASES])
        if what := words.take("TABLES", "TABLE STATUS"):
            database = self._database(words)
            tables = catalog_table("tables", tables_in(self.catalog(), database))
            listing = f"- - Tables_in_{database}" + " Table_type" * is_full
            return _headed(tables, listing if what == "TABLES" else _TABLE_STATUS)
        if words.take("COLUMNS", "FIELDS"):
            words.expect("FROM", "IN")
            return self.columns(words, is_full)
        if words.take("KEYS", "INDEX", "INDEXES"):
            words.expect("FROM", "IN")
            self.table(words)
            return _rows(_KEYS, [])
        return self._own_account(words)

    def _own_account(self, words: Words) -> pa.Table:
        if words.take("GRANTS"):
            _skip_account(words, self.user)
            to = f"TO {_quoted(self.user)}@`%`"
            names = [f"{t.database}.{_quoted(t.name)}" for t in self.catalog().tables]
            grants = [f"GRANT USAGE ON *.* {to}", *(f"GRANT SELECT ON {n} {to}" for n in names)]
            return pa.table({f"Grants for {self.user}@%": grants})
        if words.take("PROCESSLIST"):
            row = (self.connection_id, self.user, "%", self.database, "Query", 0, "init", None)
            return _rows("Id# User Host db Command Time# State Info", [row])
        raise StatementError(f"The gateway has no SHOW {words.peek()}.", NOT_SUPPORTED)

    def columns(self, words: Words, is_full: bool = False) -> pa.Table:
        found = catalog_table("columns", [self.table(words)])
        full = pa.table({heading: found[name] for heading, name in _FULL_COLUMNS.items()})
        return full if is_full else full.drop_columns(["Collation", "Privileges", "Comment"])

    def table(self, words: Words) -> Table:
        parts = [words.name()]
        while words.take("."):
            parts.append(words.name())
        database = parts.pop(0).lower() if parts[1:] and parts[0].lower() in DATABASES else ""
        if words.take("FROM", "IN"):
            database = database_named(words.name())
        return self.table_named(database, ".".join(parts))

    def table_named(self, database: str, name: str) -> Table:
        here = database or self.database or DATABASE
        catalog = self.catalog()
        if found := find_table(catalog, here, name) or find_table(catalog, database, name):
            return found
        raise no_such_table(here, name)

    def _database(self, words: Words) -> str:
        return database_named(
            words.name() if words.take("FROM", "IN") else self.database or DATABASE
        )

    def _definition(self, words: Words) -> pa.Table:
        what = words.expect("TABLE", "VIEW", "DATABASE", "SCHEMA")
        if what in ("DATABASE", "SCHEMA"):
            words.take("IF NOT EXISTS")
            name = database_named(words.name())
            text = f"CREATE DATABASE `{name}` /*!40100 DEFAULT CHARACTER SET {CHARSET} */"
            return _rows("Database Create+Database", [(name, text)])
        table = self.table(words)
        if what == "VIEW":
            raise SqlError(f"'{table.database}.{table.name}' is not VIEW.", 1347, chatter=True)
        quote = '"' if "ANSI_QUOTES" in self.variables.modes else "`"
        return _rows("Table Create+Table", [(table.name, _create_table(table, quote))])


def like(text: str, pattern: str) -> bool:
    """fnmatch takes linear time, where a regular expression made from the pattern may not."""
    wildcards = {"%": "*", "_": "?"}

    def as_glob(found: re.Match[str]) -> str:
        return wildcards.get(found[0]) or re.sub(r"[*?[]", r"[\g<0>]", found[0][-1])

    return fnmatchcase(text.lower(), re.sub(r"(?s)\\?.", as_glob, pattern.lower()))


def _skip_account(words: Words, user: str) -> None:
    if words.take("FOR CURRENT_USER ( )", "FOR CURRENT_USER") or not words.take("FOR"):
        return
    if words.name() != user:
        raise SqlError("Access denied: you can see only your own grants.", 1044, "42000")
    if words.take("@"):
        words.name()


def _create_table(table: Table, quote: str) -> str:
    comments = dict(table.comments)
    columns = ",\n".join(
        f"  {_quoted(name, quote)} {mysql_type(kind).declared} DEFAULT NULL"
        + _comment(" COMMENT ", comments.get(name))
        for name, kind in table.columns
    )
    options = f"ENGINE=InnoDB DEFAULT CHARSET={CHARSET} COLLATE={COLLATION}"
    options += _comment(" COMMENT=", table.description)
    return f"CREATE TABLE {_quoted(table.name, quote)} (\n{columns}\n) {options}"


def _comment(lead: str, text: str | None) -> str:
    escapes = {"\\": "\\\\", "'": "''", "\n": "\\n", "\r": "\\r"}
    return f"{lead}'{text.translate(str.maketrans(escapes))}'" if text else ""


def _quoted(name: str, quote: str = "`") -> str:
    return f"{quote}{name.replace(quote, quote * 2)}{quote}"


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "ON" if value else "OFF"
    return "" if value is None else str(value)


def _rows(layout: str, rows: Iterable[tuple[object, ...]]) -> pa.Table:
    schema = schema_of(layout)
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)


def _headed(table: pa.Table, headings: str) -> pa.Table:
    named = zip(schema_of(headings).names, table.columns, strict=False)
    return pa.table({heading: column for heading, column in named if heading != "-"})
