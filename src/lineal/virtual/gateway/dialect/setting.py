"""MySQL's SET statement."""

from collections.abc import Callable

from lineal.sql.virtual.mysql.words import Words
from lineal.virtual.gateway.dialect.variables import (
    CHARSET,
    CHARSETS,
    SessionVariables,
    charset_named,
)
from lineal.virtual.gateway.seam import SqlError

_SERVER_SCOPES = ("GLOBAL", "PERSIST", "PERSIST_ONLY")
_LEVELS = ("READ UNCOMMITTED", "READ COMMITTED", "REPEATABLE READ", "SERIALIZABLE")


def assigned(
    words: Words, before: SessionVariables, value_of: Callable[[Words], object]
) -> SessionVariables:
    """The variables after the statement. If one item fails, none has changed."""
    after = before.copy()
    for item in words.items():
        item.take("@@")
        if item.take(*_SERVER_SCOPES, "PASSWORD", "ROLE"):
            message = "Access denied: a client can set only its own connection's variables."
            raise SqlError(message, 1227, "42000")
        item.take("SESSION .", "LOCAL .", "SESSION", "LOCAL", "OPTION")
        _assign(item, after, value_of)
        after.check_size()
    return after


def _assign(item: Words, variables: SessionVariables, value_of: Callable[[Words], object]) -> None:
    if item.take("NAMES", "CHARACTER SET", "CHARSET"):
        _set_names(item, variables)
    elif item.take("TRANSACTION") or item.peek() in ("ISOLATION", "READ"):
        _set_transaction(item, variables)
    elif item.take("@"):
        name = item.name().lower()
        item.expect("=", ":=")
        variables.user[name] = value_of(item)
    else:
        name = item.name().lower()
        default = variables.get(name, is_global=True)
        item.expect("=", ":=", "TO")
        word = None if item.peek() == "NULL" else item.lone_name()
        is_default = item.peek() == "DEFAULT"
        variables.set(name, default if is_default else value_of(item) if word is None else word)


def _set_names(item: Words, variables: SessionVariables) -> None:
    charset = CHARSET if item.take("DEFAULT") else charset_named(item.name())
    collation = item.name() if item.take("COLLATE") else CHARSETS[charset][1]
    item.end()
    variables.set("collation_connection", collation)
    for side in ("client", "connection", "results"):
        variables.set(f"character_set_{side}", charset)


def _set_transaction(item: Words, variables: SessionVariables) -> None:
    if item.take("ISOLATION LEVEL"):
        variables.set("transaction_isolation", item.expect(*_LEVELS).replace(" ", "-"))
    else:
        mode = item.expect("READ ONLY", "READ WRITE")
        variables.set("transaction_read_only", mode == "READ ONLY")
    item.end()
