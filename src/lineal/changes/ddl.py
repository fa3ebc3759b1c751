"""The DDL that gives a view an earlier text, from what its catalog said."""

import re
from collections.abc import Iterator, Sequence

from lineal.sources.databases.objects import Relation
from lineal.sources.databases.shared.quoting import quoted, string

_BACKTICKS = ("mysql", "bigquery", "databricks", "spark", "hive")
# These name a view within the database that one is connected to.
_TWO_PARTS = ("postgres", "redshift", "tsql", "duckdb", "oracle")
_CREATE = re.compile(
    r"\A((?:\s|--[^\n]*+|/\*.*?\*/)*+)create\s+(?:or\s+(?:replace|alter)\s+)?", re.I | re.S
)
_IF_NEW = re.compile(r"(\bview\s+)if\s+not\s+exists\s+", re.IGNORECASE)


def identifier(dialect: str, *parts: str) -> str:
    return quoted(*parts, mark="`" if dialect in _BACKTICKS else '"')


def name_of(view: Relation, dialect: str) -> str:
    return identifier(dialect, *view.name[-2 if dialect in _TWO_PARTS else 0 :])


def script(statements: Sequence[str]) -> str:
    ends = ("\n;\n" if "--" in each.rpartition("\n")[2] else ";\n" for each in statements)
    return "".join(map(str.__add__, statements, ends))


def replacing(create: str, name: str, dialect: str, drop_first: bool = False) -> list[str]:
    """From a CREATE VIEW, the statements that work whether or not the view exists."""
    if drop_first or dialect == "sqlite":
        return [f"DROP VIEW IF EXISTS {name}", create]
    verb = "CREATE OR ALTER " if dialect == "tsql" else "CREATE OR REPLACE "
    return [_IF_NEW.sub(r"\1", _CREATE.sub(rf"\g<1>{verb}", create), count=1)]


def must_drop(dialect: str, now: Sequence[object], wanted: Sequence[object]) -> bool:
    """Given their columns. PostgreSQL replaces a view only by one that adds columns at the end."""
    return dialect in ("postgres", "redshift") and list(wanted[: len(now)]) != list(now)


def is_recreated(dialect: str, now: Relation | None, wanted: Relation) -> bool:
    if now is None or "materialized view" in (now.kind, wanted.kind):
        return True
    return must_drop(dialect, *([(c.name, c.type) for c in v.columns] for v in (now, wanted)))


def creation(view: Relation, dialect: str, options: str = "") -> str:
    sql = view.sql.strip().removesuffix(";").rstrip()
    if _CREATE.match(sql):
        return sql
    # These keep the names of a view's columns apart from its query.
    is_listed = dialect in ("oracle", "databricks", "spark", "hive") and view.columns
    names = ", ".join(identifier(dialect, column.name) for column in view.columns)
    head = f"CREATE {view.kind.upper()} {name_of(view, dialect)}"
    return f"{head}{f' ({names})' if is_listed else ''}{options} AS\n{sql}"


def view_statements(dialect: str, now: Relation | None, wanted: Relation) -> list[str]:
    name, create = name_of(wanted, dialect), creation(wanted, dialect)
    if not is_recreated(dialect, now, wanted):
        return replacing(create, name, dialect)
    drop = [f"DROP {now.kind.upper()} {name}"] if now else []
    rights = _rights(now or wanted, wanted) if dialect == "postgres" else ()
    return [*drop, create, *rights]


def _rights(view: Relation, wanted: Relation) -> Iterator[str]:
    name, columns = name_of(view, "postgres"), {column.name for column in wanted.columns}
    if view.owner:
        yield f"ALTER {wanted.kind.upper()} {name} OWNER TO {quoted(view.owner)}"
    for grant in view.grants:
        kept = [quoted(column) for column in grant.columns if column in columns]
        if grant.grantee != view.owner and (kept or not grant.columns):
            grantee = "PUBLIC" if grant.grantee == "PUBLIC" else quoted(grant.grantee)
            listed = f" ({', '.join(kept)})" if kept else ""
            yield f"GRANT {grant.privilege}{listed} ON {name} TO {grantee}"
    if view.comment:
        yield f"COMMENT ON {wanted.kind.upper()} {name} IS {string(view.comment)}"
