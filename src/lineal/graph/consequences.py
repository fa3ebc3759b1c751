"""The jobs, tests, dashboards and people that an impact reaches."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter

from lineal.graph.records import Namer
from lineal.graph.walk import Spot, Walk
from lineal.model.datasets import VISUAL_KINDS
from lineal.model.edges import Effect
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.jobs import ANY_COLUMN, Job, Use
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_has_notes = attrgetter("attributes")
_FOR_A_USE: dict[Effect | None, Effect | None] = {
    Effect.MENTION: None,
    Effect.STALE: None,
    Effect.DROPPED: Effect.BREAKS,
}


@dataclass(slots=True)
class AffectedJob:
    name: str
    file: str | None


@dataclass(slots=True)
class AffectedTest:
    """After a drop, `breaks` is a test that can no longer run; after a change, any may fail."""

    name: str
    dataset: str
    column: str | None
    effect: str
    file: str | None


@dataclass(slots=True)
class AffectedDashboard:
    name: str
    kind: str
    effect: str
    owners: list[str]
    url: str | None


@dataclass(slots=True)
class AffectedPerson:
    name: str
    owns: list[str]


def consequences(
    snapshot: Snapshot, namer: Namer, walked: Walk, spots: list[Spot], drop: bool
) -> tuple[list[AffectedJob], list[AffectedTest], list[AffectedDashboard], list[AffectedPerson]]:
    """`spots` begins with the start."""
    effects = {(spot.dataset, spot.column): spot.effect for spot in reversed(spots)}
    uses = snapshot.uses({spot.dataset for spot in spots})
    touched = [
        (use, effect) for use in uses if not use.writes and (effect := _effect_on(use, effects))
    ]
    changed = {key for (key, _), effect in effects.items() if effect != "mention"}
    dropped = ((walked.start.dataset, ""), walked.start[:2]) if drop else ()
    users = [
        *(use for use, _ in touched if use.user == "job"),
        *(use for use in uses if use.writes and (use.dataset, use.column) in dropped),
        *_reported_users([use for use in uses if use.dataset in changed], walked.start),
    ]
    edges = [move.edge for moves in walked.arrivals.values() for move in moves]
    places = [(e.job, e.file, e.origin) for e in edges] + [
        (u.name, u.file, u.origin) for u in users
    ]
    jobs: dict[str, str | None] = {name: None for name, _, _ in places if name}
    for name, file, origin in places:
        if name and file and origin and origin.source != EVENTS_SOURCE:
            jobs[name] = namer.file(file, origin)
    return (
        [AffectedJob(*job) for job in sorted(jobs.items())],
        _tests(namer, [(use, effect) for use, effect in touched if use.user == "test"]),
        _dashboards(namer, spots),
        _people(namer, spots, snapshot.jobs(jobs)),
    )


def _reported_users(uses: list[Use], start: Spot) -> list[Use]:
    """Jobs that may read any column, and those that run a step which code traces for them."""
    reading = {use.origin for use in uses if not use.writes}
    return [
        use
        for use in uses
        if use.column == ANY_COLUMN
        or (use.writes and use.dataset != start.dataset and not use.file and use.origin in reading)
    ]


def _effect_on(use: Use, effects: dict[tuple[DatasetKey, str], Effect]) -> Effect | None:
    effect = effects.get((use.dataset, use.column)) or effects.get((use.dataset, ""))
    return _FOR_A_USE.get(effect, effect)


def _tests(namer: Namer, touched: list[tuple[Use, Effect]]) -> list[AffectedTest]:
    tests: dict[str, AffectedTest] = {}
    for use, effect in sorted(
        touched,
        key=lambda pair: (
            pair[0].name,
            pair[1] is not Effect.VALUES,
            not pair[0].column,
            pair[0][2:4],
        ),
    ):
        column, file = namer.column(use.dataset, use.column), namer.file(use.file, use.origin)
        tests.setdefault(
            use.name, AffectedTest(use.name, namer.dataset(use.dataset), column, effect, file)
        )
    return list(tests.values())


def _dashboards(namer: Namer, spots: list[Spot]) -> list[AffectedDashboard]:
    found: dict[DatasetKey, AffectedDashboard] = {}
    shown = [spot for spot in spots[1:] if namer.datasets[spot.dataset].kind in VISUAL_KINDS]
    for spot in sorted(shown, key=lambda spot: (spot.dataset, not spot.column)):
        dataset = namer.datasets[spot.dataset]
        owners, url = list(dataset.owners), dataset.attributes.get("url")
        found.setdefault(
            spot.dataset,
            AffectedDashboard(dataset.name, dataset.kind, spot.effect, owners, url),
        )
    return [*found.values(), *_exposures(namer, spots, {each.name for each in found.values()})]


def _exposures(namer: Namer, spots: list[Spot], known: set[str]) -> Iterator[AffectedDashboard]:
    """Those that only events name, without saying which columns they use."""
    for spot in spots:
        for each in namer.datasets[spot.dataset].attributes.get("exposures", ()):
            if each["name"] not in known and spot.effect is not Effect.MENTION:
                known.add(each["name"])
                effect = Effect.UNKNOWN if spot.column else spot.effect
                yield AffectedDashboard(
                    each["name"], each["type"] or "report", effect, [], each["url"]
                )


def _people(namer: Namer, spots: list[Spot], jobs: list[Job]) -> list[AffectedPerson]:
    owned: dict[str, set[str]] = defaultdict(set)
    for job in jobs:
        for owner in job.owners:
            owned[owner].add(job.name)
    datasets = [namer.datasets[key] for key in {spot.dataset for spot in spots}]
    for dataset in datasets:
        for owner in dataset.owners:
            owned[owner].add(dataset.name)
    noted = {each.key for each in datasets if any(map(_has_notes, each.columns))}
    for spot in (spot for spot in spots if spot.dataset in noted):
        dataset, own = namer.datasets[spot.dataset], namer.column_fact(spot.dataset, spot.column)
        for column in [own] if own else filter(_has_notes, dataset.columns):
            for owner in column.attributes.get("owners", ()):
                owned[owner].add(f"{dataset.name}.{column.name}")
    return [AffectedPerson(owner, sorted(names)) for owner, names in sorted(owned.items())]
