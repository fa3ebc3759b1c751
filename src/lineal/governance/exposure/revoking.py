"""The statements that would take the rights away, and what each would break."""

from collections import defaultdict
from collections.abc import Callable, Iterator

from lineal.governance.exposure.dialects import (
    OWNER,
    RULES,
    SUPERUSER,
    Statements,
    leaving,
    revoking,
)
from lineal.governance.exposure.records import Revocation
from lineal.governance.exposure.rights import Right, Rights, is_public, is_role
from lineal.governance.exposure.spreading import Places
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of

# The jobs that run as an account of a system or, for None, as any.
JobsOf = Callable[[str, str | None], list[str]]
_UNPRINTABLE = "A name in it has a character that cannot be shown. Take it from the JSON."


def revocations(
    rights: list[Right], known: Rights, places: Places, jobs_of: JobsOf
) -> list[Revocation]:
    """What others have granted comes before the grants that let them."""
    found: dict[tuple[str | None, ...], Revocation] = {}
    owned: dict[tuple[str, str], list[str]] = defaultdict(list)
    view_owners = _view_owners(rights, places)
    for right in sorted(rights, key=lambda each: -_distance_from_owner(each)):
        table, grant = right.table, right.grant
        system, is_local = table.key.namespace, RULES[table.dialect].is_local
        database = table.relation.name[0] if is_local and right.on else None
        if grant.privilege == OWNER:
            owned[system, grant.grantee].append(places[table.key].dataset.name)
        for grantee, statements in _statements(right):
            sql, undo = statements or (None, None)
            key = system, database if sql else None, grantee, sql or grant.privilege
            if key not in found:
                affects = sorted(known.holders(table, grantee))
                warnings = [*_warnings(right, places, bool(sql))]
                warnings += _stopped(right, affects, jobs_of) if sql else ()
                warnings += [_UNPRINTABLE] if sql and not sql.isprintable() else []
                found[key] = Revocation(
                    system, key[1], table.dialect, grantee, sql, undo, affects, warnings
                )
            for owner, view in view_owners[table.key] if sql else ():
                warning = f"It may break the view {view}, which reads as its owner {owner}."
                is_hit = owner in found[key].affects and owner != table.relation.owner
                found[key].warnings += [warning] * (is_hit and warning not in found[key].warnings)
    for (system, owner), names in owned.items():
        warning = f"It owns {some_of(names)}. An owner can grant itself anything: change the owner."
        found[system, None, owner, OWNER].warnings.append(warning)
    return sorted(found.values(), key=lambda each: (each.system, not each.sql, each.database or ""))


def _statements(right: Right) -> Iterator[tuple[str, Statements | None]]:
    table, grant = right.table, right.grant
    if grant.privilege in (OWNER, SUPERUSER):
        yield grant.grantee, None
    elif grant.grantee in RULES[table.dialect].built_in and right.is_wide and len(right.on) < 2:
        for member in table.roles.members.get(grant.grantee, ()):
            yield member, None if member == "dbo" else leaving(table.dialect, grant.grantee, member)
    else:
        kind = "" if right.is_wide else table.relation.kind
        yield (
            grant.grantee,
            revoking(table.dialect, grant, right.on, kind, is_role(table, grant.grantee)),
        )


def _warnings(right: Right, places: Places, has_sql: bool) -> Iterator[str]:
    table, grant = right.table, right.grant
    wide = grant.pattern or ".".join(right.on) or "the server"
    if grant.privilege == SUPERUSER:
        yield "It is a superuser, which no REVOKE stops."
    elif not has_sql:
        yield from [f"Take away its {grant.privilege} on {wide} by hand."] * (
            grant.privilege != OWNER
        )
    elif right.is_wide:
        yield f"It takes away all of {wide}, not only what is exposed."
    elif not grant.columns and (others := _other_columns(places, table.key)):
        yield f"It also takes away columns that are not exposed: {some_of(others)}."
    if has_sql and is_public(table, grant.grantee):
        yield "It concerns everyone who has no other grant."
    elif has_sql and table.dialect == "redshift" and is_role(table, grant.grantee):
        yield "If the grantee is a group, write GROUP for ROLE."


def _other_columns(places: Places, key: DatasetKey) -> list[str]:
    place = places[key]
    return [c.name for c in place.dataset.columns if not place.gives(c.key)]


def _stopped(right: Right, affects: list[str], jobs_of: JobsOf) -> Iterator[str]:
    system = right.table.key.namespace
    if any(is_public(right.table, name) for name in affects) and (jobs := jobs_of(system, None)):
        yield f"It may stop pipelines: {some_of(jobs)}."
    for name in affects:
        user = name.rpartition("@")[0] if right.table.dialect == "mysql" and "@" in name else name
        if jobs := jobs_of(system, user):
            yield f"It may stop a pipeline: {name} runs {some_of(jobs)}."


def _view_owners(rights: list[Right], places: Places) -> dict[DatasetKey, list[tuple[str, str]]]:
    """For each table, the owners and names of the views on it."""
    found = defaultdict(list)
    for table, grant, *_ in rights:
        if grant.privilege == OWNER and table.relation.kind != "table":
            for source in places[table.key].feeds:
                found[source].append((grant.grantee, places[table.key].dataset.name))
    return found


def _distance_from_owner(right: Right) -> int:
    grants, above = right.table.relation.grants, {right.grant.grantor} - {""}
    while more := {g.grantor for g in grants if g.grantee in above and g.grantable} - above - {""}:
        above |= more
    return len(above)
