"""Where a tag is although a rule says that it may not be."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase

from lineal.graph.effects import Edges
from lineal.graph.records import Namer
from lineal.graph.selectors import Selection
from lineal.graph.tags.carrying import spot_name, strongest_spots
from lineal.graph.tags.spelling import covers
from lineal.graph.tags.spreading import Spread, spread
from lineal.graph.tags.stated import Statements, statements
from lineal.graph.walk import Spot
from lineal.model.alerts import several
from lineal.model.datasets import VISUAL_KINDS, Dataset
from lineal.model.edges import Effect
from lineal.model.errors import NameLookupError
from lineal.model.names import DatasetKey
from lineal.model.tags import TagRule, TagViolation
from lineal.store.snapshot import Snapshot

_DEFAULT_SCHEMAS = ("public", "dbo", "main", "default")


@dataclass(slots=True)
class Breach:
    """`way` leads from where the tag is stated to here. At `entry` it first breaks the rule."""

    rule: TagRule
    spread: Spread
    way: list[Spot]
    entry: int

    @property
    def spot(self) -> Spot:
        return self.way[-1]

    @property
    def fails(self) -> bool:
        return self.rule.strict or self.spot.effect is Effect.VALUES


def stored_breaches(snapshot: Snapshot, rules: Sequence[TagRule]) -> list[Breach]:
    said = statements(snapshot)
    return [b for r in rules for b in breaches(snapshot, said, r, forbidden(snapshot, r))]


def forbidden(snapshot: Snapshot, rule: TagRule) -> set[DatasetKey]:
    """The datasets that a rule is about, before its exceptions."""
    datasets = snapshot.datasets()
    kinds = {kind.lower() for kind in several(rule.kinds)}
    kinds |= set(VISUAL_KINDS) if "dashboard" in kinds else set()
    selectors = [each for each in several(rule.datasets) if _is_selector(each)]
    found = {
        key
        for key, each in datasets.items()
        if each.kind in kinds
        or _fits(_schemas_of(each), several(rule.schemas))
        or _fits([each.name, *each.aliases], several(rule.datasets))
    }
    if selectors:
        namer = Namer(snapshot.datasets(columns=True), snapshot.sources())
        selection = Selection(snapshot, namer, snapshot.dataset_edges())
        for selector in selectors:
            with suppress(NameLookupError):
                found |= selection.of([selector], must_match=False)
    return found


def _schemas_of(dataset: Dataset) -> Sequence[str]:
    """SQL leaves the default schema out of a name."""
    schema = dataset.name.rpartition(".")[0]
    if not schema and dataset.kind in ("table", "view"):
        return _DEFAULT_SCHEMAS
    return () if dataset.kind == "file" else [schema]


def breaches(
    graph: Edges, said: Statements, rule: TagRule, keys: Collection[DatasetKey]
) -> Iterator[Breach]:
    for tag, stated in said.by_tag().items() if keys else ():
        if covers(rule.tag, tag):
            each = spread(graph, said, tag, stated)
            spots = dict.fromkeys(_offending(graph, each, rule, keys))
            places = {spot[:2] for spot in spots}
            for spot in spots:
                way = each.way_to(spot)
                entry = next(n for n, at in enumerate(way) if at[:2] in places)
                yield Breach(rule, each, way, entry)


def described(graph: Edges, found: Sequence[Breach], namer: Namer) -> list[TagViolation]:
    """`namer` knows the sources."""
    keys = {spot.dataset for breach in found for spot in breach.way}
    namer.datasets = graph.datasets(keys, columns=True)
    return [_violation(namer, breach) for breach in found]


def _violation(namer: Namer, breach: Breach) -> TagViolation:
    spot, entry, dataset = (
        breach.spot,
        breach.way[breach.entry],
        namer.datasets[breach.spot.dataset],
    )
    edge = breach.spread.arrivals[entry][0].edge if breach.spread.depths[entry] else None
    return TagViolation(
        *(breach.rule.title, breach.spread.tag, dataset.name),
        *(namer.column(spot.dataset, spot.column, spot.path), dataset.kind, spot.masked),
        *(spot.effect is Effect.VALUES, breach.fails),
        [spot_name(namer, each) for each in breach.way],
        file=namer.file(edge.file, edge.origin) if edge else None,
        line=edge.line or None if edge else None,
        id=spot.dataset.uuid,
    )


def _offending(
    graph: Edges, each: Spread, rule: TagRule, keys: Collection[DatasetKey]
) -> Iterator[Spot]:
    """A dataset that has the tag throughout stands for its columns."""
    chosen = [spots[0] for spots in strongest_spots(each, keys, not rule.allow_masked)]
    wholes = {spot.dataset for spot in chosen if not spot.column and spot.effect is Effect.UNKNOWN}
    namer = Namer(graph.datasets({spot.dataset for spot in chosen}, columns=True))
    for spot in chosen:
        is_doubt_repeated = spot.effect is Effect.UNKNOWN and spot.dataset in wholes
        if spot.column and (spot in each.wholes or is_doubt_repeated):
            continue
        column = namer.column(spot.dataset, spot.column)
        if not _is_excepted(namer.datasets[spot.dataset], column, rule):
            yield spot


def _is_excepted(dataset: Dataset, column: str | None, rule: TagRule) -> bool:
    names = [dataset.name, *dataset.aliases]
    names += [f"{name}.{column}" for name in names if column]
    return _fits(names, several(rule.exceptions))


def _fits(names: Iterable[str], patterns: Sequence[str]) -> bool:
    """By any dotted ending, in any letter case. Only `*` is special."""
    globs = [f"*.{each.strip().lower()}".replace("[", "[[]") for each in patterns]
    return any(fnmatchcase(f".{name.lower()}", glob) for name in names if name for glob in globs)


def _is_selector(text: str) -> bool:
    return "://" not in text and any(sign in text for sign in ":+")
