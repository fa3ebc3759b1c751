"""How each system spells its privileges, and the statements that take one away."""

from collections.abc import Sequence
from typing import NamedTuple

from lineal.sources.databases.objects import Grant, Name
from lineal.sources.databases.shared.quoting import quoted

OWNER, SUPERUSER, READ_ALL = "OWNER", "SUPERUSER", "pg_read_all_data"
_OF_SQL_SERVER = ("db_owner", "db_datareader")


class Rules(NamedTuple):
    """`on` has the words before a name of so many parts, and `mark` quotes one.

    `to_role` and `to_user` go before a grantee. `needs` are privileges on a database and a schema,
    without which a grant is of no use. `built_in` roles can only lose members.
    """

    on: dict[int, str]
    mark: str = '"'
    everyone: str = "PUBLIC"
    reading: tuple[str, ...] = ("SELECT",)
    to_role: str = ""
    to_user: str = ""
    needs: tuple[str, ...] = ()
    built_in: tuple[str, ...] = ()
    # A statement runs in the table's database, and does not name it.
    is_local: bool = False


_NESTED = {1: "DATABASE ", 2: "SCHEMA ", 3: "TABLE "}
RULES = {
    "postgres": Rules(_NESTED, needs=("CONNECT", "USAGE"), built_in=(READ_ALL,), is_local=True),
    "mysql": Rules({}, "`"),
    "redshift": Rules(_NESTED, to_role="ROLE ", is_local=True),
    "snowflake": Rules(_NESTED, to_role="ROLE ", to_user="ROLE ", needs=("USAGE", "USAGE")),
    "databricks": Rules(
        {**_NESTED, 1: "CATALOG "},
        *("`", "account users", ("SELECT", "ALL_PRIVILEGES", "ALL PRIVILEGES")),
    ),
    "tsql": Rules(
        {2: "SCHEMA::", 3: "OBJECT::"},
        *("]", "public", ("SELECT", "CONTROL")),
        built_in=_OF_SQL_SERVER,
        is_local=True,
    ),
    "oracle": Rules({}, reading=("SELECT", "READ", "SELECT ANY TABLE", "READ ANY TABLE")),
    "trino": Rules({}, everyone="public", to_role="ROLE "),
    "hive": Rules(
        {1: "DATABASE ", 2: "TABLE "}, "`", "public", ("SELECT", "ALL"), "ROLE ", "USER "
    ),
    "dremio": Rules({}, to_role="ROLE ", to_user="USER "),
}


class Statements(NamedTuple):
    revoke: str
    undo: str


def revoking(dialect: str, grant: Grant, on: Name, kind: str, is_role: bool) -> Statements | None:
    """`kind` is that of a table or view, and empty for what holds them."""
    if (target := _target(dialect, grant, on, kind)) is None:
        return None
    what = grant.privilege.replace("_", " ")
    columns = f" ({', '.join(_name(dialect, [c]) for c in grant.columns)})" * bool(grant.columns)
    head = f"{what}{target}{columns}" if dialect == "tsql" else f"{what}{columns}{target}"
    who = _grantee(dialect, grant.grantee, is_role)
    texts = f"REVOKE {head} FROM {who};", f"GRANT {head} TO {who}{_option(grant)};"
    if grant.grantor:
        grantor = _grantee(dialect, grant.grantor, True)
        return Statements(*(f"SET ROLE {grantor}; {each} RESET ROLE;" for each in texts))
    return Statements(*texts)


def leaving(dialect: str, role: str, member: str) -> Statements:
    own, who = _name(dialect, [role]), _grantee(dialect, member, False)
    if dialect == "tsql":
        return Statements(*(f"ALTER ROLE {own} {verb} MEMBER {who};" for verb in ("DROP", "ADD")))
    return Statements(f"REVOKE {own} FROM {who};", f"GRANT {own} TO {who};")


def _option(grant: Grant) -> str:
    return " WITH GRANT OPTION" if grant.grantable else ""


def _target(dialect: str, grant: Grant, on: Name, kind: str) -> str | None:
    rules = RULES[dialect]
    if dialect == "mysql":
        parts = [_name(dialect, [each]) for each in ((grant.pattern,) if grant.pattern else on)]
        return f" ON {'.'.join([*parts, '*', '*'][:2])}"
    if not (name := _name(dialect, on[1:] if rules.is_local else on)):
        return ""
    if dialect == "redshift" and not kind:
        return f" FOR TABLES IN SCHEMA {name}"
    if dialect in ("snowflake", "dremio") and kind:
        return f" ON {kind.upper()} {name}"
    # Whether it is a source, a space or a folder is not kept.
    return None if dialect == "dremio" else f" ON {rules.on.get(len(on), '')}{name}"


def _grantee(dialect: str, name: str, is_role: bool) -> str:
    rules = RULES[dialect]
    if name == "PUBLIC" and dialect in ("postgres", "mysql", "oracle"):
        return name
    if dialect == "redshift" and name.upper() == "PUBLIC":
        return "PUBLIC"
    if dialect == "mysql" and "@" in name:
        user, _, host = name.rpartition("@")
        return "@".join(_name(dialect, [each]) for each in ([user, host] if host else [user]))
    own = "PUBLIC" if (dialect, name) == ("postgres", '"PUBLIC"') else name
    return (rules.to_role if is_role else rules.to_user) + _name(dialect, [own])


def _name(dialect: str, parts: Sequence[str]) -> str:
    if dialect == "tsql":
        return ".".join(f"[{part.replace(']', ']]')}]" for part in parts)
    if dialect == "postgres":
        return ".".join(map(_printable, parts))
    return quoted(*parts, mark=RULES[dialect].mark)


def _printable(part: str) -> str:
    """A control character would not survive a terminal or a page."""
    if part.isprintable():
        return quoted(part)
    escaped = (c if c.isprintable() and c != "\\" else f"\\+{ord(c):06X}" for c in part)
    return f"U&{quoted(''.join(escaped))}"
