"""Where more of the subject's data may be than the plan lists."""

from collections import defaultdict
from collections.abc import Iterator, Set

from lineal.governance.erasure.holdings import Level
from lineal.governance.erasure.search import MOST_PLACES, Search
from lineal.governance.erasure.storage import WITH_ROWS
from lineal.governance.erasure.ties import stems
from lineal.governance.gaps import Gap, cut_short, gaps_around, reading_functions
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.queries import TouchRole


def gaps_of(search: Search, places: Set[DatasetKey]) -> Iterator[Gap]:
    snapshot = search.lineage.snapshot
    yield from [cut_short(MOST_PLACES)] if search.is_cut else []
    yield from gaps_around(snapshot, places, "downstream")
    yield from _unfollowed(search, places)
    yield from _namesakes(search, places)
    personal = [key for key in places if search.holdings.of(key) > Level.HASHED]
    yield from reading_functions(snapshot, personal, lambda *_: True)
    if count := len({t.origin for t in snapshot.touches(personal) if t.role is TouchRole.READ}):
        message = f"Logged queries that read these places: {count:,}. Their results may be saved."
        yield Gap("read-by-queries", message, "`lineal exposure` says who ran them.", on_path=False)


def _unfollowed(search: Search, places: Set[DatasetKey]) -> Iterator[Gap]:
    """What the subject's own rows draw on may be theirs, as an address, or everyone's."""
    lineage, is_subject = search.lineage, search.seeding.is_subject
    pairs = {(each.table, each.parent) for each in search.ties.declared if is_subject(each.table)}
    for key in filter(is_subject, places):
        pairs |= {(key, feed.source) for feed in lineage.into[key] if feed.effect is Effect.VALUES}
    for own, other in sorted((own, other) for own, other in pairs if other and other not in places):
        name = lineage.name(other)
        message = f"{lineage.name(own)} draws on {name}, whose rows no key ties to one subject."
        hint = "If they are personal, make a plan for its own key too."
        yield Gap("shared-rows", message, hint, name)


def _namesakes(search: Search, places: Set[DatasetKey]) -> Iterator[Gap]:
    """Source tables with a column that is named like a key, and that nothing ties to one."""
    lineage, names = search.lineage, set()
    for key, marks in search.marks.items():
        own = {lineage.column(key, each.column).name.lower() for each in marks.sound}
        names |= own - {"id"}
        names |= (
            {f"{stem}_id" for stem in stems(key)} if "id" in own and key in search.seeds else set()
        )
    named: dict[DatasetKey, list[str]] = defaultdict(list)
    for name in sorted(names):
        for key in set(lineage.snapshot.with_column(name)) - places:
            named[key].append(name)
    # A likely twin of a place is a gap of its own.
    twins = {key for own in lineage.twins(places).values() for key in own}
    for key, other in sorted(lineage.snapshot.datasets(named.keys() - twins).items()):
        if other.kind in WITH_ROWS and not other.derived:
            columns = ", ".join(named[key])
            message = f"{other.name} has {columns}, which nothing ties to the subject."
            hint = "If it refers to them, declare a foreign key or scan SQL that joins on it."
            yield Gap("possible-reference", message, hint, other.name)
