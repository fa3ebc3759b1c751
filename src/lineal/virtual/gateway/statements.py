"""What one MySQL statement is, given its connection's state."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache

import pyarrow as pa

from lineal.sql.virtual.mysql.parsing import Variables
from lineal.sql.virtual.mysql.translating import CATALOG, Context, Translation, translate
from lineal.sql.virtual.mysql.words import (
    NOT_SUPPORTED,
    READ_ONLY,
    StatementError,
    Words,
    words_of,
)
from lineal.virtual.gateway.columns import mysql_type
from lineal.virtual.gateway.dialect.catalog import (
    catalog_table,
    database_named,
    duckdb_columns,
    find_table,
    own_tables,
)
from lineal.virtual.gateway.dialect.setting import assigned
from lineal.virtual.gateway.dialect.showing import Showing, like
from lineal.virtual.gateway.dialect.variables import NO_LIMIT, SessionVariables
from lineal.virtual.gateway.seam import (
    GRAPH_DATABASE,
    SERVER_VERSION,
    Answer,
    Catalog,
    Column,
    Done,
    Kill,
    Prepared,
    Query,
    SqlError,
)

Evaluate = Callable[[str, Mapping[str, pa.Table]], pa.Table]
Catalogs = Callable[[], Catalog]
_QUERIES = ("SELECT", "WITH", "(", "TABLE", "VALUES", "FROM")
_DESCRIBES = ("DESCRIBE", "DESC", "EXPLAIN")
_WITHOUT_EFFECT = (
    *("BEGIN", "START TRANSACTION", "COMMIT", "ROLLBACK", "SAVEPOINT", "RELEASE SAVEPOINT"),
    *("UNLOCK TABLES", "DO"),
)
_WRITES = (
    *("INSERT", "UPDATE", "DELETE", "REPLACE", "MERGE", "TRUNCATE", "LOAD", "CALL", "COPY"),
    *("CREATE", "ALTER", "DROP", "RENAME", "GRANT", "REVOKE", "LOCK TABLES", "LOCK", "FLUSH"),
    *("ANALYZE", "OPTIMIZE", "REPAIR", "VACUUM", "CHECKPOINT", "SHUTDOWN", "RESET", "PRAGMA"),
    *("ATTACH", "DETACH", "INSTALL", "UNINSTALL", "FORCE", "IMPORT", "EXPORT", "COMMENT"),
)


class Conversation:
    """`evaluate` runs DuckDB's SQL in the engine, on the given tables alone."""

    def __init__(self, connection_id: int, user: str, evaluate: Evaluate) -> None:
        self.database: str | None = None
        self._connection_id, self._user, self._evaluate = connection_id, user, evaluate
        self._variables = SessionVariables()

    @property
    def autocommit(self) -> bool:
        return bool(self._variables.get("autocommit"))

    @property
    def backslash_escapes(self) -> bool:
        return "NO_BACKSLASH_ESCAPES" not in self._variables.modes

    @property
    def client_charset(self) -> str:
        return str(self._variables.get("character_set_client"))

    @client_charset.setter
    def client_charset(self, name: str) -> None:
        self._variables.system.update(character_set_client=name, character_set_connection=name)

    @property
    def results_charset(self) -> str:
        return str(self._variables.get("character_set_results") or "utf8mb4")

    @results_charset.setter
    def results_charset(self, name: str) -> None:
        self._variables.system["character_set_results"] = name

    def use(self, database: str) -> None:
        self.database = database_named(database)

    def interpret(
        self, sql: str, catalog: Catalogs, parameters: Sequence[object] | None = None
    ) -> Done | Answer | Kill | Query:
        with _numbered_errors():
            words = words_of(sql, self._variables.modes).bound(parameters or ())
            catalog = cache(catalog)
            return self._read(words, catalog) or self._act(words, catalog)

    def prepare(self, sql: str, catalog: Catalogs) -> Prepared:
        with _numbered_errors():
            words = words_of(sql, self._variables.modes)
            count = words.parameters
            _refuse_writes(words)
            return Prepared(count, self._read(words.bound([None] * count), cache(catalog)))

    def showing(self, catalog: Catalogs) -> Showing:
        return Showing(catalog, self._variables, self.database, self._user, self._connection_id)

    def _read(self, words: Words, catalog: Catalogs) -> Answer | Query | None:
        if words.peek() in _QUERIES:
            limit = self._variables.get("sql_select_limit")
            return self._query(words, catalog, None if limit == NO_LIMIT else int(str(limit)))
        if words.take("SHOW"):
            return Answer(self._filtered(self.showing(catalog).show(words), words, catalog))
        if not words.take(*_DESCRIBES):
            return None
        if words.peek() in (*_QUERIES, "ANALYZE", "FORMAT"):
            raise StatementError("The gateway does not explain queries.", NOT_SUPPORTED)
        columns = self.showing(catalog).columns(words)
        return Answer(self._filtered(columns, words.after("LIKE") if words else words, catalog))

    def _act(self, words: Words, catalog: Catalogs) -> Done | Kill:
        _refuse_writes(words)
        if words.take("SET"):
            self._variables = assigned(words, self._variables, lambda v: self._value(v, catalog))
        elif words.take("USE"):
            name = words.name()
            words.end()
            self.use(name)
        elif words.take("KILL"):
            only_query = words.take("QUERY", "CONNECTION") == "QUERY"
            number = self._value(words, catalog)
            if not isinstance(number, int):
                raise StatementError("KILL takes a connection's id.")
            return Kill(number, only_query)
        elif words:
            words.expect(*_WITHOUT_EFFECT)
        elif not words.text.strip():
            raise SqlError("Query was empty.", 1065, "42000", chatter=True)
        return Done()

    def _query(self, words: Words, catalog: Catalogs, limit: int | None) -> Answer | Query:
        query = self._translated(words, catalog, limit)
        if query.constants and query.names:
            return Answer(pa.table([[value] for value in query.constants], list(query.names)))
        if not query.catalog_tables:
            return Query(query.sql, query.names)
        visible = (*own_tables(), *catalog().tables)
        tables = {name: catalog_table(name, visible) for name in query.catalog_tables}
        rows = self._evaluate(query.sql, tables)
        return Answer(rows.rename_columns(list(query.names)) if query.names else rows)

    def _value(self, words: Words, catalog: Catalogs) -> object:
        query = self._translated(words.after("SELECT"), catalog)
        if query.constants:
            return query.constants[0]
        values = self._evaluate(query.sql, {}).column(0)
        return values[0].as_py() if len(values) else None

    def _filtered(self, rows: pa.Table, words: Words, catalog: Catalogs) -> pa.Table:
        if words.peek() == "WHERE" and rows.num_rows:
            query = self._translated(
                words.after(f"SELECT * FROM {CATALOG}.shown"), catalog, shown=rows
            )
            return self._evaluate(query.sql, {"shown": rows})
        if words.take("LIKE"):
            pattern = words.name()
            fits = [like(name, pattern) for name in rows.column(0).to_pylist()]
            rows = rows.filter(pa.array(fits, pa.bool_()))
        if rows.num_rows:
            words.end()
        return rows

    def _translated(
        self,
        words: Words,
        catalog: Catalogs,
        limit: int | None = None,
        shown: pa.Table | None = None,
    ) -> Translation:
        def columns(database: str, name: str) -> Sequence[tuple[str, str]]:
            if shown is not None:
                return duckdb_columns(shown.schema)
            place = database or (GRAPH_DATABASE if self.database == GRAPH_DATABASE else "")
            table = find_table(catalog(), place, name)
            return table.columns if table else ()

        variables = self._variables
        context = Context(
            Variables(variables.get, variables.user.get),
            self._facts(),
            columns,
            in_catalog=self.database == CATALOG,
            pipes_join="PIPES_AS_CONCAT" in variables.modes,
            zone=str(variables.get("time_zone")),
            limit=limit,
        )
        return translate(words, context)

    def _facts(self) -> dict[str, str | int | None]:
        users = ("user", "current_user", "session_user", "system_user")
        return {
            **dict.fromkeys(users, f"{self._user}@%"),
            **dict.fromkeys(("database", "schema"), self.database),
            "version": SERVER_VERSION,
            "connection_id": self._connection_id,
            "last_insert_id": 0,
            "current_role": "NONE",
        }


def field_list(
    conversation: Conversation, catalog: Catalogs, table: str, wildcard: str
) -> list[Column]:
    columns = conversation.showing(catalog).table_named("", table).columns
    return [mysql_type(kind).column(name) for name, kind in columns if like(name, wildcard or "%")]


def _refuse_writes(words: Words) -> None:
    """Tableau tries temporary tables at each connection, and does without them."""
    is_probe = "#Tableau" in words.text and words.peek() in ("CREATE", "DROP")
    if what := words.take(*_WRITES):
        message = f"The gateway is read-only, so it cannot execute {what}."
        raise SqlError(message, READ_ONLY, chatter=is_probe)


@contextmanager
def _numbered_errors() -> Iterator[None]:
    try:
        yield
    except StatementError as error:
        state = "HY000" if error.code == READ_ONLY else "42000"
        raise SqlError(error.message, error.code, state) from None
