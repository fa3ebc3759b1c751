"""Picks the handler for a statement that is not about control flow."""

from collections.abc import Callable

from sqlglot import exp

from lineal.sql.cursor import Cursor
from lineal.sql.failures import unsupported
from lineal.sql.passages import STRING
from lineal.sql.query.context import Context
from lineal.sql.query.from_clause import named_by_position
from lineal.sql.query.queries import new_context, with_scope
from lineal.sql.query.scopes import Scope
from lineal.sql.statements import alter, create, files, inserts, selects, settings, updates
from lineal.sql.statements.inserts import Result, RunNested
from lineal.sql.statements.targets import column_names, table_name

_WRITES = ("INSERT", "REPLACE", "UPSERT", "UPDATE", "DELETE", "MERGE")
_TABLE_LIKE = (
    *("TABLE", "VIEW", "VDS", "MATERIALIZED VIEW", "FOREIGN TABLE", "EXTERNAL TABLE"),
    *(
        "DYNAMIC TABLE",
        "ICEBERG TABLE",
        "TEMPORARY TABLE",
        "TEMP TABLE",
        "TEMPORARY VIEW",
        "SYNONYM",
    ),
)
# Objects whose definition moves no data.
_INERT_OBJECTS = frozenset(
    [
        "INDEX",
        "SCHEMA",
        "DATABASE",
        "SEQUENCE",
        "TYPE",
        "ROLE",
        "USER",
        "GROUP",
        "LOGIN",
        "EXTENSION",
        "DOMAIN",
        "AGGREGATE",
        "OPERATOR",
        "CAST",
        "COLLATION",
        "CONVERSION",
        "LANGUAGE",
        "POLICY",
        "PUBLICATION",
        "SUBSCRIPTION",
        "SERVER",
        "STATISTICS",
        "TABLESPACE",
        "WAREHOUSE",
        "STAGE",
        "INTEGRATION",
        "TAG",
        "SHARE",
        "MONITOR",
        "SECRET",
        "CATALOG",
        "VOLUME",
        "LOCATION",
        "CREDENTIAL",
        "CONNECTION",
        "DIRECTORY",
        "CONTEXT",
        "PROFILE",
        "CERTIFICATE",
        "KEY",
        "ASSEMBLY",
        "AUDIT",
        "DEFAULT",
        "SCHEME",
        "QUEUE",
        "SERVICE",
        "CONTRACT",
        "SOURCE",
        "WRAPPER",
        "MAPPING",
        "CONFIGURATION",
        "PARSER",
        "TEMPLATE",
        "CLUSTER",
        "LIBRARY",
        "REFLECTION",
        "FOLDER",
        "SPACE",
        "BRANCH",
        "NAMESPACE",
        "RESERVATION",
        "STREAMLIT",
        "NOTEBOOK",
        "REPOSITORY",
        "POOL",
        "APPLICATION",
        "ACCOUNT",
        "FORMAT",
        "QUOTA",
        "TRIGGER",
        "SESSION",
        "DIMENSION",
        "EDITION",
        "JAVA",
        "LOG",
        "METHOD",
        "DATASHARE",
    ]
) | {"FILE FORMAT", "STORAGE INTEGRATION"}
# Statements that move no data between datasets.
_INERT_VERBS = frozenset(
    [
        "GRANT",
        "REVOKE",
        "DENY",
        "COMMIT",
        "ROLLBACK",
        "ABORT",
        "SAVEPOINT",
        "SAVE",
        "RELEASE",
        "START",
        "BEGIN",
        "END",
        "ANALYZE",
        "ANALYSE",
        "VACUUM",
        "OPTIMIZE",
        "REFRESH",
        "REINDEX",
        "CLUSTER",
        "LOCK",
        "UNLOCK",
        "SHOW",
        "DESC",
        "DESCRIBE",
        "EXPLAIN",
        "PRINT",
        "RAISE",
        "RAISERROR",
        "THROW",
        "SIGNAL",
        "RESIGNAL",
        "PRAGMA",
        "MSCK",
        "REPAIR",
        "CHECKPOINT",
        "FLUSH",
        "RESET",
        "UNSET",
        "DISCARD",
        "LISTEN",
        "NOTIFY",
        "UNLISTEN",
        "CLOSE",
        "DEALLOCATE",
        "EXIT",
        "CONTINUE",
        "LEAVE",
        "ITERATE",
        "BREAK",
        "GOTO",
        "NULL",
        "WAITFOR",
        "DBCC",
        "RECONFIGURE",
        "BACKUP",
        "RESTORE",
        "KILL",
        "REVERT",
        "GET",
        "LIST",
        "LS",
        "REMOVE",
        "RM",
        "PUT",
        "INSTALL",
        "ATTACH",
        "DETACH",
        "UNCACHE",
        "CLEAR",
        "SYSTEM",
        "SUMMARIZE",
        "MOVE",
        "SECURITY",
        "REASSIGN",
        "ENABLE",
        "DISABLE",
        "PURGE",
        "AUDIT",
        "NOAUDIT",
        "UNDROP",
        "CHECK",
        "COMPUTE",
        "INVALIDATE",
        "ADD",
        "FSCK",
        "GENERATE",
        "REORG",
        "ASSERT",
        "NOTHING",
        "COLLECT",
        "FORCE",
        "EXISTS",
    ]
) | {"BEGIN TRANSACTION", "START TRANSACTION", "LOCK TABLES", "UNLOCK TABLES", "UPDATE STATISTICS"}
_HANDLERS: dict[str, Callable[[Context, Cursor], None]] = {
    "USE": settings.use,
    "SET": settings.set_statement,
    "ALTER SESSION SET": settings.set_statement,
    "COPY": files.copy,
    "LOAD DATA": files.load_data,
    "LOAD XML": files.load_data,
    "BULK INSERT": files.load_data,
    "TRUNCATE": alter.truncate,
    "COMMENT": alter.comment,
    "RENAME TABLE": alter.rename_tables,
    "EXCHANGE TABLES": alter.exchange_tables,
}


class DataStatements:
    """`nested` runs a statement inside another; `embedded` reads the SQL in a string token."""

    def __init__(self, nested: RunNested, embedded: Callable[[Cursor], Cursor]) -> None:
        self._nested = nested
        self._embedded = embedded

    def run(self, ctx: Context, cursor: Cursor, in_block: bool) -> Result | None:
        word = cursor.word
        if word == "CREATE":
            self._create(ctx, cursor)
        elif word == "WITH":
            return self._with(ctx, cursor, in_block)
        elif word == "FROM" and cursor.has("INSERT"):
            self._from_first(ctx, cursor, None)
        elif word in create.QUERY_STARTS or word == "(":
            return selects.select(ctx, cursor, in_block)
        elif word in _WRITES and not cursor.sees(
            "UPDATE STATISTICS", "REPLACE TABLE", "DELETE JAR"
        ):
            return self._write(ctx, cursor, None)
        elif phrase := cursor.take(*_HANDLERS):
            _HANDLERS[phrase](ctx, cursor)
        else:
            self._other(ctx, cursor)
        return None

    def _write(self, ctx: Context, cursor: Cursor, ctes: Scope | None) -> Result | None:
        verb = cursor.skip()
        if verb == "UPDATE":
            return updates.update(ctx, cursor, ctes)
        if verb == "DELETE":
            return updates.delete(ctx, cursor, ctes)
        if verb == "MERGE":
            return updates.merge(ctx, cursor, ctes)
        return inserts.insert(ctx, cursor, ctes, self._nested)

    def _with(self, ctx: Context, cursor: Cursor, in_block: bool) -> Result | None:
        whole, words = cursor.copy(), cursor.words
        main = next(
            (
                i
                for i in cursor.positions()
                if words[i - 1] == ")" and words[i] in (*_WRITES, "SELECT", "FROM")
            ),
            cursor.end,
        )
        clause = cursor.cut(main)
        if any(
            words[i] == "(" and words[i + 1] in _WRITES and words[i + 2] != "("
            for i in clause.positions()
            if i + 2 < main
        ):
            return self._with_writes(clause, cursor, ctx)
        if cursor.word not in _WRITES and not (cursor.word == "FROM" and cursor.has("INSERT")):
            return selects.select(ctx, whole, in_block)
        tree = ctx.session.parser.query(clause, "SELECT", "*")
        if cursor.word == "FROM":
            self._from_first(ctx, cursor, tree)
            return None
        return self._write(ctx, cursor, with_scope(ctx, tree.args["with_"], None))

    def _with_writes(self, clause: Cursor, main: Cursor, ctx: Context) -> Result | None:
        """CTEs that write are statements of their own, so each CTE becomes a temporary table."""
        session = ctx.session
        before = dict(session.state.temporaries)
        keywords = clause.cut(clause.index + (2 if clause.peek() == "RECURSIVE" else 1))
        keys = []
        try:
            for cte in clause.items():
                whole, name = cte.copy(), cte.copy().cut(cte.index + 1)
                key = session.naming.temporary_key(cte.name())
                own = new_context(session, whole)
                names = column_names(own, cte.group()) if cte.word == "(" else []
                cte.until("(")
                if cte.peek() in _WRITES:
                    result = self._write(own, cte.group(), None)
                else:
                    tree = session.parser.query(keywords, whole, "SELECT", "*", "FROM", name)
                    result = own, own.query(tree, None)
                if result is not None:
                    keys.append(key)
                    create.make_temporary(result[0], key, named_by_position(*result, names))
            return self.run(new_context(session, main), main, False)
        finally:
            for key in keys:
                session.state.temporaries.pop(key, None)
            session.state.temporaries.update((key, before[key]) for key in keys if key in before)

    def _from_first(self, ctx: Context, cursor: Cursor, with_tree: exp.Expr | None) -> None:
        shared = cursor.until("INSERT")
        while cursor.take("INSERT"):
            own = new_context(ctx.session, cursor)
            ctes = with_scope(own, with_tree.args["with_"], None) if with_tree else None
            inserts.insert(own, cursor.until("INSERT"), ctes, self._nested, shared)

    def _create(self, ctx: Context, cursor: Cursor) -> None:
        words, start = cursor.words, cursor.index
        for index in cursor.positions():
            word = words[index]
            if words[index - 1] in ("=", "@") or index > start + 24:
                continue
            modifiers = words[start:index]
            if (
                word in create.KINDS
                and words[index + 1 : index + 2] != ["LOG"]
                and "SEARCH" not in modifiers
            ):
                cursor.index = index
                create.create(ctx, cursor, modifiers)
                return
            if word in _INERT_OBJECTS:
                return
        cursor.skip()
        raise cursor.failure("Expected TABLE, VIEW or another kind of object")

    def _other(self, ctx: Context, cursor: Cursor) -> None:
        if cursor.take("ALTER"):
            self._alter(ctx, cursor)
        elif cursor.take("DROP"):
            if cursor.take(*_TABLE_LIKE):
                alter.drop(ctx, cursor)
        elif cursor.sees("REPLACE TABLE", "CACHE TABLE", "CACHE LAZY TABLE") and cursor.has(
            "AS", "SELECT", "("
        ):
            modifiers = ["TEMP"] if cursor.word == "CACHE" else []
            cursor.until("TABLE")
            create.create(ctx, cursor, modifiers)
        elif cursor.take("UNLOAD"):
            inside = cursor.group()
            query = self._embedded(inside) if inside.word == STRING else inside
            files.unload(ctx, ctx.query(ctx.session.parser.query(query), None), cursor)
        elif cursor.take("EXPORT DATA"):
            files.export_data(ctx, *create.split_off_query(cursor))
        elif cursor.word == "RENAME" and cursor.peek(2) == "TO":
            cursor.skip()
            alter.rename_tables(ctx, cursor)
        elif cursor.word in ("EXPORT", "IMPORT", "APPLY", "FLASHBACK", "CONVERT"):
            raise unsupported(cursor.copy().cut(cursor.index + 2).text, cursor.at)
        elif not is_inert(cursor):
            raise cursor.failure("Expected a statement")

    def _alter(self, ctx: Context, cursor: Cursor) -> None:
        probe = cursor.copy()
        if probe.take("SCHEMA") and (moved := probe.after("TRANSFER")):
            moved.take("OBJECT ::")
            parts = table_name(ctx, moved)
            alter.rename(ctx, [(parts, [*probe.name(), parts[-1]])], ctx.start)
        elif cursor.word == "VIEW" and create.split_off_query(cursor.copy())[1]:
            create.create(ctx, cursor, [])
        elif cursor.take(*_TABLE_LIKE):
            alter.alter_table(ctx, cursor)


def is_inert(cursor: Cursor) -> bool:
    return cursor.word in _INERT_VERBS or bool(
        cursor.sees("UPDATE STATISTICS", "LOAD", "CACHE", "DELETE JAR")
    )
