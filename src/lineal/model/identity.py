"""Which names are one dataset, and which of them it goes by."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Literal, NamedTuple

from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey
from lineal.model.namespaces import system_of

# Namespace schemes and dialects that name the same kind of system.
_PLATFORM_FAMILIES = {
    "postgresql": "postgres",
    "mssql": "tsql",
    "sqlserver": "tsql",
    "fabric": "tsql",
    "mariadb": "mysql",
    "awsathena": "athena",
    "unitycatalog": "spark",
    "databricks": "spark",
    "spark2": "spark",
    "hive": "spark",
    "presto": "trino",
}
# Where `database.table` is a full name.
_TWO_PARTS = frozenset(("mysql", "mariadb", "clickhouse", "teradata", "hive", "spark", "glue"))
_GLUE_ENGINES = ("athena", "spark")

HOSTLESS = "the only known dataset with this database, schema and table"
_REASONS = {
    "quotes": "events leave out the quotes of this name",
    "symlink": "an event lists it as a symlink",
    "place": "another name of the place that holds its data",
    "version": "the path of one version of this model",
    "merge": "merged by a person",
}


class Tie(NamedTuple):
    """Both of its names' claims carry it. A merged dataset goes by `major`, as a renamed one does.

    `apart` keeps the two from becoming one.
    """

    kind: Literal["quotes", "symlink", "place", "version", "merge", "apart", "rename"]
    minor: DatasetKey
    major: DatasetKey


class Identity(NamedTuple):
    """The name that a dataset goes by, and why another name means it."""

    key: DatasetKey
    reason: str = ""


Platforms = Mapping[DatasetKey, Collection[str]]


def relatives(
    key: DatasetKey,
    ties_of: Callable[[DatasetKey], Iterable[Tie]],
    namespaces_of: Callable[[str], Iterable[str]],
) -> set[DatasetKey]:
    """Every name that has a say in this one's identity."""
    found, queue = {key}, [key]
    for each in queue:
        near = {DatasetKey(namespace, each.name) for namespace in namespaces_of(each.name)}
        near.update(end for tie in ties_of(each) for end in (tie.minor, tie.major))
        queue += near - found
        found |= near
    return found


def identities(platforms: Platforms, ties: Collection[Tie]) -> dict[DatasetKey, Identity]:
    """For a set of relatives, each with the platforms that its origins stated."""
    joined: dict[DatasetKey, Identity] = {}
    apart = [tie for tie in ties if tie.kind == "apart"]

    def root(key: DatasetKey) -> DatasetKey:
        while key in joined:
            key = joined[key].key
        return key

    def join(minor: DatasetKey, major: DatasetKey, reason: str) -> None:
        ends = {root(minor), root(major)}
        if len(ends) == 2 and all({root(t.minor), root(t.major)} != ends for t in apart):
            joined[root(minor)] = Identity(root(major), reason)

    # A name that was taken out comes last, or it would take its neighbours in a chain with it.
    taken_out = {tie.minor for tie in apart}
    # A person may call two versions' paths two models.
    merged = {tie.minor for tie in ties if tie.kind == "merge"}
    ties = [tie for tie in ties if not (tie.kind == "version" and tie.minor in merged)]
    for is_late in (False, True):
        for kind, reason in _REASONS.items():
            for tie in sorted(tie for tie in ties if tie.kind == kind):
                if is_late == (tie.minor in taken_out):
                    join(tie.minor, tie.major, reason)
    for key in sorted(key for key in platforms if key.namespace == DEFAULT_NAMESPACE):
        hosts = {root(other) for other in platforms if _could_host(other, key, platforms)}
        if len(hosts) == 1:
            join(key, hosts.pop(), HOSTLESS)
    return {k: Identity(root(k), joined[k].reason if k in joined else "") for k in platforms}


def _could_host(hosted: DatasetKey, hostless: DatasetKey, platforms: Platforms) -> bool:
    if hosted.name != hostless.name or hosted == hostless:
        return False
    # A topic is often named after the table whose changes it carries.
    if system_of(hosted.namespace).kind and not any(platforms[hosted]):
        return False
    # A bare name is all that SQLite has, but in plain SQL it could be any system's.
    if _scheme(hosted) == "sqlite":
        return "sqlite" in platforms[hostless]
    stated = {*platforms[hosted], _scheme(hosted)}
    is_full = hosted.name.count(".") + 1 >= (2 if _is_two_part(hosted, stated) else 3)
    return is_full and are_compatible(platforms[hostless], stated)


def _scheme(key: DatasetKey) -> str:
    scheme, has_scheme, _ = key.namespace.partition("://")
    return scheme if has_scheme else ""


def _is_two_part(key: DatasetKey, stated: Collection[str]) -> bool:
    return _scheme(key) != "unitycatalog" and not _TWO_PARTS.isdisjoint(stated)


def are_compatible(one: Iterable[str], other: Iterable[str]) -> bool:
    """Whether two lists of platforms could describe one system."""
    first, second = _families(one), _families(other)
    return not first or not second or bool(first & second)


def _families(platforms: Iterable[str]) -> set[str]:
    found = {_PLATFORM_FAMILIES.get(platform, platform) for platform in platforms if platform}
    return found.union(_GLUE_ENGINES) if "glue" in found else found
