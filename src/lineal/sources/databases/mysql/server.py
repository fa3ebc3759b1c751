"""MySQL and MariaDB: one database, or all where the URL names none."""

from collections.abc import Iterator, Sequence

from msgspec import structs

from lineal.connections.databases import Database, DatabaseError
from lineal.connections.failures import Failure
from lineal.model.errors import LinealError
from lineal.model.phrases import some_of
from lineal.sources.databases.metastore.backends import without_own_options
from lineal.sources.databases.metastore.server import held_metastore
from lineal.sources.databases.mysql import queries
from lineal.sources.databases.mysql.catalog import ServerCatalog
from lineal.sources.databases.mysql.connection import connected, namespace_of
from lineal.sources.databases.mysql.history import read_logs
from lineal.sources.databases.mysql.privileges import Privileges
from lineal.sources.databases.mysql.programs import programs_in
from lineal.sources.databases.objects import Instance, Name, Roles
from lineal.sources.databases.shared.rows import values
from lineal.sources.databases.shared.sight import partly_seen
from lineal.sources.protocol import Found, Site, Unread

_SYSTEM_DATABASES = ("information_schema", "mysql", "performance_schema", "sys")
_HINT = "Grant this user what docs/databases.md lists. All that it can see was read."


def fetch(site: Site) -> Iterator[Found]:
    with connected(without_own_options(site.address)) as database:
        database.all(queries.READ_ONLY)
        (server,) = database.all(queries.SERVER)
        instance = Instance.at(namespace_of(database), "mysql", site.settings)
        is_mariadb = "mariadb" in server["version"].lower()
        privileges = Privileges(database)
        _check_sight(database, privileges, instance.last_roles(site.previous), site)
        shown = [server["name"]] if server["name"] else _databases(database)
        names = [name for name in shown if server["name"] or not site.excludes(name)]
        if not (shown or privileges.allow(("columns", ""))):
            message = f"{site.address.shown} shows this user no database."
            yield Unread("databases", LinealError(message, _HINT), hides=False)
        if names:
            catalog = ServerCatalog(database, names, is_mariadb, privileges)
            yield from catalog.read(instance, site)
            programs = programs_in(database, names, is_mariadb, site)
            yield from map(instance.define, programs)
            yield from held_metastore(site, "mysql", catalog.tables)
        roles = catalog.roles() if names else Roles()
        yield instance.define(structs.replace(roles, sight=privileges.sight(names)))
        yield from _unseen(privileges, names, site)
        if site.settings.history is not False:
            yield from read_logs(database, server, instance, site)


def _databases(database: Database) -> list[str]:
    names = values(database.rows(queries.DATABASES), "name")
    return sorted(name for name in names if name.lower() not in _SYSTEM_DATABASES)


def _check_sight(database: Database, privileges: Privileges, last: Roles, site: Site) -> None:
    """information_schema leaves out what a user may not see, just as if it had been dropped."""
    named = site.address.path.rstrip("/").lower()
    in_scope = (each for each in last.sight if named in ("", each[1].lower()))
    lost = [each for each in in_scope if not (privileges.allow(each) or site.excludes(*each[1:]))]
    if lost and not site.allows_removal:
        cause = f"this user can no longer see {some_of(sorted(_described(lost)))}"
        hint = "Grant it again; if that is meant, `exclude` it or give --allow-removal."
        raise DatabaseError.of(database.address, Failure.PRIVILEGE, cause, hint)


def _unseen(privileges: Privileges, databases: list[str], site: Site) -> Iterator[Unread]:
    wanted = [(what, name) for name in databases for what in ("columns", "routines", "triggers")]
    if unseen := [each for each in wanted if not privileges.allow(each)]:
        what = "may hide from this user some of"
        yield partly_seen(site, "privileges", what, _described(unseen), _HINT, hides=False)


def _described(sights: Sequence[Name]) -> list[str]:
    return [f"the {what} of {'.'.join(name)}" for what, *name in sights]
