"""MySQL and MariaDB: one statement replaces a view and keeps its grants, but not its options."""

import re
from contextlib import AbstractContextManager
from pathlib import Path

from lineal.changes import ddl
from lineal.changes.live_views.replacing import Live
from lineal.connections.address import Address
from lineal.connections.databases import Database
from lineal.sources.databases.metastore.backends import without_own_options
from lineal.sources.databases.mysql.connection import connected, texts
from lineal.sources.databases.objects import Relation
from lineal.sources.databases.shared.own_queries import marked

_VIEW = marked("""
    SELECT view_definition, check_option FROM information_schema.views
    WHERE table_schema = %s AND table_name = %s""")
_HEAD = re.compile(r"CREATE (ALGORITHM=.*? SQL SECURITY \w+ )", re.DOTALL)


def opened(
    address: Address, root: Path, view: Relation, writing: bool
) -> AbstractContextManager[Database]:
    return connected(without_own_options(address))


def inspect(database: Database, now: Relation | None, wanted: Relation) -> Live:
    create = ddl.creation(wanted, "mysql")
    view = next(iter(texts(database.rows(_VIEW, wanted.name))), None)
    if view is None:
        return Live(None, [create])
    (shown,) = texts(database.rows(f"SHOW CREATE VIEW {ddl.name_of(wanted, 'mysql')}"))
    if (head := _HEAD.match(shown["create view"])) is None:
        return Live(view["view_definition"], [], "The server does not show the view's options.")
    check = "" if view["check_option"] == "NONE" else f" WITH {view['check_option']} CHECK OPTION"
    statement = f"CREATE OR REPLACE {head[1]}{create.removeprefix('CREATE ')}{check}"
    return Live(view["view_definition"], [statement])
