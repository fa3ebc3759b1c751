"""Who is able to read the exposed places, and where that is not known."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from lineal.governance.exposure.catalogs import Catalogued, catalogued
from lineal.governance.exposure.dialects import RULES
from lineal.governance.exposure.periods import LATEST
from lineal.governance.exposure.records import ExposedReader, ExposureAccess, Revocation
from lineal.governance.exposure.revoking import revocations
from lineal.governance.exposure.rights import Rights
from lineal.governance.exposure.shares import UNSHARED_READERS, shared_access, unsharing
from lineal.governance.exposure.spreading import Place, Places
from lineal.governance.exposure.timeline import Stay
from lineal.governance.gaps import Gap
from lineal.graph.readership import Readership
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.virtual import NAMESPACE
from lineal.store.snapshot import Snapshot

_UNREAD_PARTS = ("grants", "roles", "system privileges")
# Their catalogs do not say who administers them.
_WITH_ADMINISTRATORS = ("postgres", "mysql")


class Access(NamedTuple):
    able: list[ExposureAccess]
    revocations: list[Revocation]
    gaps: list[Gap]


def access_to(
    snapshot: Snapshot, places: Places, stays: dict[DatasetKey, Stay], jobs: list[ExposedReader]
) -> Access:
    """A place is left out if it no longer exists, or never had more than a say in its rows."""
    holding = {key: place for key, place in places.items() if _can_be_read(place)}
    virtual = {key: holding.pop(key) for key in list(holding) if key.namespace == NAMESPACE}
    tables = sorted(filter(_has_grants, catalogued(snapshot, holding)), key=lambda each: each[:2])
    known, pipelines = Rights(), Readership(snapshot, (), None)
    rights = [right for table in tables for right in known.on(table, places[table.key])]
    running: dict[tuple[str, str | None], set[str]] = defaultdict(set)
    for each in jobs:
        for user in (each.name.lower(), None) if each.origin == "queries" else ():
            running[each.system, user].update(each.jobs)

    def jobs_of(system: str, user: str | None) -> list[str]:
        listed = pipelines.groups_of("pipeline", user) if user else []
        return sorted({*running[system, user and user.lower()], *listed})

    unshared = [UNSHARED_READERS] if virtual else []
    return Access(
        [*known.access(rights, places), *shared_access(snapshot, places, stays)],
        [*revocations(rights, known, places, jobs_of), *unsharing(snapshot, virtual)],
        [*_unread(holding, tables), *_partly_read(snapshot, tables), *unshared],
    )


def _can_be_read(place: Place) -> bool:
    is_fed = not place.depth or place.is_stored or LATEST in place.feeds.values()
    is_inline = place.dataset.attributes.get("materialized") == "ephemeral"
    return place.effect != "rows" and is_fed and not (place.is_gone or is_inline)


def _has_grants(table: Catalogued) -> bool:
    """A catalog with none at all was read by a connector that does not ask for them."""
    roles = table.roles
    return table.dialect in RULES and bool(table.relation.grants or roles.grants or roles.members)


def _unread(holding: Places, tables: list[Catalogued]) -> Iterator[Gap]:
    read, unread = {table.key for table in tables}, defaultdict(list)
    for key in holding.keys() - read:
        unread[key.namespace].append(holding[key].dataset.name)
    for system, names in sorted(unread.items()):
        message = f"No grants in {system} are known for {some_of(sorted(names), 3)}."
        hint = "Scan its catalog if it is a database with grants. Else ask its owners who can read."
        yield Gap("no-grants", message, hint)


def _partly_read(snapshot: Snapshot, tables: list[Catalogued]) -> Iterator[Gap]:
    refused = {
        problem.origin.source
        for problem in snapshot.problems()
        if problem.origin and problem.file.partition(" of ")[0] in _UNREAD_PARTS
    }
    for table in {each.source: each for each in tables}.values():
        system = table.key.namespace
        if table.roles.are_hidden or table.source in refused:
            message = f"The last scan of {system} could not see all grants and roles."
            yield Gap("hidden-grants", message, "Scan it as a user who may read them.")
        if table.dialect not in _WITH_ADMINISTRATORS:
            message = f"{system} may have administrators, owners and groups that no grant shows."
            yield Gap("unlisted-access", message, "Check them in the system itself.")
