"""The first half of a scan, where the sources are: from targets to what the store should take."""

from collections import ChainMap, Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, structs

from lineal.connections.address import is_url
from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.model.queries import SHARED_BOOKMARK, Membership, QueryBatch, Size
from lineal.model.runs import Event
from lineal.model.sources import Source, SourceSettings
from lineal.scan.planning import Plan, Planner
from lineal.scan.reading import Past, Reading, beginning, read_site, read_source
from lineal.scan.sites import SitePlan, split_targets
from lineal.sources.config import working_project

# A scan that would retire over half of a source with this many origins is probably a mistake.
SIZEABLE_SOURCE = 10


class Holdings(Struct):
    """The sources of a space, the keys of each one's origins, and how far its logs were read."""

    sources: dict[str, Source] = {}
    keys: dict[str, set[str]] = {}
    bookmarks: dict[str, dict[str, str]] = {}

    def of(self, source: str) -> set[str]:
        return self.keys.get(source, set())


class Keeper(NamedTuple):
    """The store, as reading sees it. `keep` takes a source's queries and counts the new ones."""

    held: Holdings
    previous: Callable[[OriginId], Definition | None]
    keep: Callable[[str, QueryBatch], int]


class Delivery(Struct):
    """What a scan found, by source. `absorbed` are the sources that others now take in.

    Queries are only counted here: they went ahead, so that no log has to fit in memory.
    """

    summary: str
    definitions: dict[str, list[Definition]] = {}
    events: dict[str, list[Event]] = {}
    retired: list[OriginId] = []
    sources: list[Source] = []
    absorbed: list[str] = []
    sizes: dict[str, list[Size]] = {}
    # By project.
    memberships: dict[str, list[Membership]] = {}
    has_history: bool = False
    new_queries: int = 0
    # By source and file: the id, author and subject of its last commit.
    commits: dict[str, dict[str, tuple[str, str, str]]] = {}


def collect(
    keeper: Keeper,
    paths: Sequence[str | Path],
    flags: SourceSettings,
    allow_removal: bool,
    store: Path | None = None,
) -> Delivery:
    """`store` is a folder that no scan should read."""
    held, delivery = keeper.held, Delivery("")
    sites, places = split_targets(paths, held.sources, flags)
    local = {name: each for name, each in held.sources.items() if not is_url(each.location)}
    plans = [] if places is None else Planner(local, flags, store).plans(places)
    if len(plans) > 1:
        plans.sort(key=beginning)
    past = partial(_past, keeper, delivery)
    readings: list[tuple[Plan | SitePlan, Reading]] = [
        *((plan, _read(plan, held, past(plan.source.name))) for plan in plans),
        *((site, read_site(site, past(site.source.name), allow_removal)) for site in sites),
    ]
    seen: set[OriginId] = set()
    retired: set[OriginId] = set()
    for plan, reading in readings:
        name = plan.source.name
        seen |= {OriginId(name, definition.key) for definition in reading.definitions}
        retired |= {OriginId(name, key) for key in held.of(name) if reading.covers(key)}
        _add(delivery, name, reading)
    retired -= seen
    errors = [reading.error for _, reading in readings if reading.error]
    if errors and len(seen) == len(errors):
        raise errors[0]
    scanned = {plan.source.name for plan, _ in readings}
    absorbed = {n: path for plan in plans for n, path in plan.absorbs.items() if n not in scanned}
    renamed = [n for p, read in readings[len(plans) :] for n in p.absorbs if not read.error]
    replaced = {OriginId(name, key) for name in (*absorbed, *renamed) for key in held.of(name)}
    if not allow_removal:
        # What turns up under another source has only moved.
        keys = {origin.key for origin in seen}
        vanished = {name for name, path in absorbed.items() if not path.exists()}
        gone = {o for o in replaced if o.source in vanished and o.key not in keys}
        _check_removal(held.keys, retired | gone)
    if not seen and not retired and not replaced:
        raise _nothing_found([str(p.only or p.path) for p in plans] + sorted(scanned)[: len(sites)])
    names = delivery.definitions.keys()
    whole = [p.source for p in plans if p.only is None] + [site.source for site in sites]
    new = [plan.source for plan in plans if plan.source.name not in held.sources]
    delivery.summary = f"scan of {', '.join(names) or readings[0][0].source.name}"
    delivery.retired = sorted(retired | replaced)
    delivery.sources = list({s.name: s for s in (*new, *whole) if s.name in names}.values())
    delivery.absorbed = [*absorbed, *renamed]
    if (project := working_project()).config_file.is_file():
        delivery.memberships[project.config.project] = project.memberships
    return delivery


def _add(delivery: Delivery, source: str, reading: Reading) -> None:
    if reading.definitions:
        delivery.definitions.setdefault(source, []).extend(reading.definitions)
    if reading.events:
        delivery.events.setdefault(source, []).extend(reading.events)
    if reading.sizes:
        delivery.sizes.setdefault(source, []).extend(reading.sizes)


def _past(keeper: Keeper, delivery: Delivery, source: str) -> Past:
    def keep(batch: QueryBatch) -> None:
        delivery.has_history = True
        delivery.new_queries += keeper.keep(source, batch)
        for owner, name, body in batch.bookmarks_of(source):
            held.setdefault(owner, {})[name] = body

    held = keeper.held.bookmarks
    bookmarks = ChainMap(held.setdefault(source, {}), held.setdefault(SHARED_BOOKMARK, {}))
    return Past(lambda key: keeper.previous(OriginId(source, key)), bookmarks, keep)


def _read(plan: Plan, held: Holdings, past: Past) -> Reading:
    """An equal path in another folder is another checkout only if it has something in common."""
    source = plan.source
    reading = read_source(plan, past)
    other = held.sources.get(source.name)
    if other is None or other.location == source.location or not Path(other.location).exists():
        return reading
    keys = {definition.key for definition in reading.definitions}
    if plan.only is None and keys and keys.isdisjoint(held.of(source.name)):
        plan.source = structs.replace(source, name=source.location)
    return reading


def _check_removal(held: Mapping[str, Collection[str]], retired: set[OriginId]) -> None:
    for source, count in Counter(origin.source for origin in retired).items():
        size = len(held[source])
        if size >= SIZEABLE_SOURCE and count * 2 > size:
            message = f"This scan would remove {count} of the {size} files or nodes of {source!r}."
            hint = "Nothing was changed. If they are really gone, scan again with --allow-removal."
            raise LinealError(message, hint)


def _nothing_found(places: list[str]) -> LinealError:
    hint = "docs/sources.md lists what it reads."
    return LinealError(f"Nothing that Lineal reads was found in {', '.join(places[-3:])}.", hint)
