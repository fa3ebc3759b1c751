"""The jobs, tests, dashboards and people that an impact reaches."""

from collections import defaultdict
from dataclasses import dataclass

from lineal.graph.records import Namer
from lineal.graph.walk import Spot, Walk
from lineal.model.edges import Effect
from lineal.model.jobs import Use
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_DASHBOARD_KINDS = ("dashboard", "report", "chart")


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
    touched = [(use, effect) for use in uses if (effect := _effect_on(use, effects))]
    jobs = {
        move.edge.job: namer.file(move.edge.file, move.edge.origin)
        for moves in walked.arrivals.values()
        for move in moves
        if move.edge.job
    }
    readers = [use for use, _ in touched if use.user == "job" and not use.writes]
    dropped = ((walked.start.dataset, ""), walked.start[:2]) if drop else ()
    writers = [use for use in uses if use.writes and (use.dataset, use.column) in dropped]
    jobs |= {use.name: namer.file(use.file, use.origin) for use in (*readers, *writers)}
    return (
        [AffectedJob(*job) for job in sorted(jobs.items())],
        _tests(namer, [(use, effect) for use, effect in touched if use.user == "test"]),
        _dashboards(namer, spots[1:]),
        _people(namer, spots),
    )


def _effect_on(use: Use, effects: dict[tuple[DatasetKey, str], Effect]) -> Effect | None:
    effect = effects.get((use.dataset, use.column)) or effects.get((use.dataset, ""))
    if effect in (Effect.MENTION, Effect.STALE):
        return None
    return Effect.BREAKS if effect is Effect.DROPPED else effect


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
    for spot in sorted(spots, key=lambda spot: (spot.dataset, not spot.column)):
        dataset = namer.datasets[spot.dataset]
        if dataset.kind in _DASHBOARD_KINDS:
            owners, url = list(dataset.owners), dataset.attributes.get("url")
            found.setdefault(
                spot.dataset,
                AffectedDashboard(dataset.name, dataset.kind, spot.effect, owners, url),
            )
    return list(found.values())


def _people(namer: Namer, spots: list[Spot]) -> list[AffectedPerson]:
    owned: dict[str, set[str]] = defaultdict(set)
    for spot in spots:
        dataset, own = namer.datasets[spot.dataset], namer.column_fact(spot.dataset, spot.column)
        for owner in dataset.owners:
            owned[owner].add(dataset.name)
        for column in [own] if own else dataset.columns:
            for owner in column.attributes.get("owners", ()):
                owned[owner].add(f"{dataset.name}.{column.name}")
    return [AffectedPerson(owner, sorted(names)) for owner, names in sorted(owned.items())]
