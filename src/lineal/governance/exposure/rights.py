"""Which grants open an exposed table, and who has each through roles."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec import structs

from lineal.governance.exposure.catalogs import Catalogued
from lineal.governance.exposure.dialects import OWNER, READ_ALL, RULES, SUPERUSER
from lineal.governance.exposure.records import ExposureAccess
from lineal.governance.exposure.spreading import Place, Places
from lineal.sources.databases.objects import Grant, Name
from lineal.sql.dialects import rules_for

_DATABASE_OWNER = "pg_database_owner"


class Holder(NamedTuple):
    """`through` ends with the grantee, and is empty for the grantee itself."""

    name: str
    through: tuple[str, ...] = ()
    set_role: bool = False


class Right(NamedTuple):
    """A grant with only its exposed columns. It is `on` the table, or on what holds it."""

    table: Catalogued
    grant: Grant
    on: Name
    holders: list[Holder]

    @property
    def is_wide(self) -> bool:
        return self.on != self.table.relation.name


def is_public(table: Catalogued, name: str) -> bool:
    everyone = RULES[table.dialect].everyone
    return name.upper() == everyone if table.dialect == "redshift" else name == everyone


def is_role(table: Catalogued, name: str) -> bool:
    groups = table.roles.groups
    return is_public(table, name) or name in (table.roles.members if groups is None else groups)


class Rights:
    def __init__(self) -> None:
        self._holders: dict[tuple[str, str, str], dict[str, Holder]] = {}

    def on(self, table: Catalogued, place: Place) -> Iterator[Right]:
        for grant, on in _reading_grants(table):
            fold = rules_for(table.dialect).columns.key
            shown = [c for c in grant.columns if place.gives(fold(c, True))]
            if shown or not grant.columns:
                holders = list(self.holders(table, grant.grantee).values())
                if grant.privilege == SUPERUSER:
                    holders = [each._replace(set_role=bool(each.through)) for each in holders]
                yield Right(table, structs.replace(grant, columns=tuple(shown)), on, holders)

    def holders(self, table: Catalogued, role: str) -> dict[str, Holder]:
        key = table.source, table.relation.name[0], role
        if key not in self._holders:
            inherited, every = (_members(table, role, each) for each in (False, True))
            self._holders[key] = every | inherited
        return self._holders[key]

    def lacks(self, right: Right, holder: Holder) -> str | None:
        table, name = right.table, right.table.relation.name
        if right.grant.privilege == SUPERUSER or is_public(table, holder.name):
            return None
        for length, need in enumerate(RULES[table.dialect].needs, 1):
            place = ".".join(name[:length])
            having = [g.grantee for g in table.roles.grants.get(place, ()) if _gives(g, need)]
            having += [READ_ALL] * (table.dialect == "postgres" and need == "USAGE")
            # A role does not connect.
            is_moot = need == "CONNECT" and is_role(table, holder.name)
            if not is_moot and not any(self._has(table, holder.name, each) for each in having):
                return f"{need} on {place}"
        return None

    def _has(self, table: Catalogued, name: str, role: str) -> bool:
        return is_public(table, role) or name in self.holders(table, role)

    def access(self, rights: list[Right], places: Places) -> list[ExposureAccess]:
        found: dict[tuple[object, ...], ExposureAccess] = {}
        for right in rights:
            table, grant = right.table, right.grant
            name, system = places[table.key].dataset.name, table.key.namespace
            on = (grant.pattern or ".".join(right.on) or "the server") if right.is_wide else None
            for holder in right.holders:
                lacks = self.lacks(right, holder)
                key = system, holder, grant.privilege, on, lacks
                if key not in found:
                    found[key] = ExposureAccess(
                        *(
                            holder.name,
                            system,
                            "grants",
                            _kind(table, holder.name),
                            grant.privilege,
                        ),
                        *(on, list(holder.through), holder.set_role, lacks, []),
                    )
                found[key].datasets += [f"{name}.{each}" for each in grant.columns] or [name]
        for each in found.values():
            each.datasets = sorted(set(each.datasets))
        return sorted(
            found.values(), key=lambda e: (e.system, e.kind != "everyone", e.name, e.through)
        )


def _kind(table: Catalogued, name: str) -> Literal["account", "role", "everyone"]:
    return "everyone" if is_public(table, name) else "role" if is_role(table, name) else "account"


def _gives(grant: Grant, privilege: str) -> bool:
    return grant.privilege in (privilege, "OWNERSHIP")


def _reading_grants(table: Catalogued) -> Iterator[tuple[Grant, Name]]:
    relation, roles, reading = table.relation, table.roles, RULES[table.dialect].reading
    owners = [relation.name[0] if table.dialect == "oracle" else relation.owner]
    owners += [grant.grantee for grant in relation.grants if grant.privilege == "OWNERSHIP"]
    yield from ((Grant(each, OWNER), relation.name) for each in dict.fromkeys(owners) if each)
    yield from ((each, relation.name) for each in relation.grants if each.privilege in reading)
    for on in (relation.name[:length] for length in range(len(relation.name))):
        wide = roles.grants.get(".".join(on), ())
        yield from ((each, on) for each in wide if each.privilege in (*reading, SUPERUSER))
    if table.dialect == "postgres" and READ_ALL in roles.members:
        yield Grant(READ_ALL, "SELECT"), ()


def _members(table: Catalogued, role: str, may_switch: bool) -> dict[str, Holder]:
    """Each by a shortest chain of roles."""
    members: dict[str, tuple[str, ...]] = defaultdict(tuple, table.roles.members)
    on_database = table.roles.grants.get(table.relation.name[0], ())
    members[_DATABASE_OWNER] += tuple(
        g.grantee for g in on_database if g.privilege == "DATABASE OWNER"
    )
    found = {role: Holder(role)}
    waiting = [role]
    for own in waiting:
        switching = table.roles.not_inherited.get(own, ())
        for member in members[own]:
            if member not in found and (may_switch or member not in switching):
                set_role = found[own].set_role or member in switching
                found[member] = Holder(member, (own, *found[own].through), set_role)
                waiting.append(member)
    return found
