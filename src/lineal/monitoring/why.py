"""The likely causes of a wrong number."""

from collections.abc import Iterator

from lineal.graph.records import Namer
from lineal.graph.revisions import revision_given
from lineal.graph.times import when_given
from lineal.graph.walk import Spot
from lineal.model.datasets import Dataset
from lineal.model.edges import Effect
from lineal.model.errors import LinealError
from lineal.model.phrases import some_of
from lineal.model.runs import microseconds, time_of
from lineal.monitoring.aftermath import also_hit, lost_rows
from lineal.monitoring.bands import FEWEST_POINTS
from lineal.monitoring.causes import Causes
from lineal.monitoring.confirming import confirming_query, missing_test
from lineal.monitoring.evidence import Evidence
from lineal.monitoring.ranking import Ranked, ranked
from lineal.monitoring.records import PathStep, Suspect, Why
from lineal.monitoring.signals import OF_FIGURES, Sign, Signal
from lineal.store.snapshot import Snapshot

# A faint signal is left out beside one that is this many times as likely, or if chance gives such.
_OUTSHONE, _NOISE = 2.5, 0.25
_STORED_KINDS = ("table", "view", "file")


def why(snapshot: Snapshot, name: str, *, since: int | str | None = None, limit: int = 10) -> Why:
    """What upstream may have made a column or dataset wrong, best first.

    `since` is a time or revision at which it was still right. A limit of 0 is all.
    """
    if limit < 0:
        raise LinealError("A limit cannot be negative.", "A limit of 0 lists all.")
    evidence = Evidence(snapshot, name, _time(snapshot, since))
    found = evidence.found
    keys = {spot.dataset for each in evidence.signals for spot in evidence.path_of(each)}
    keys |= set(evidence.above.datasets)
    namer = Namer({k: Dataset(k, k.name) for k in keys} | snapshot.datasets(keys, columns=True))
    roots = ranked(
        evidence.signals, Causes(snapshot, evidence.signals, evidence.profiles), evidence.path_of
    )
    roots = [each for each in roots if _is_worth_telling(each, roots[0])]
    own = [s for s in evidence.signals if s.sign in OF_FIGURES and len(evidence.path_of(s)) == 1]
    result = Why(
        *(found.dataset.name, found.column.name if found.column else None, time_of(evidence.since)),
        symptoms=[
            _said(each, namer, found.column.key if found.column else "")
            for each in sorted(own, key=lambda s: -s.strength)
            if each.ongoing
        ][:3],
        suspects=list(_suspects(roots, evidence, namer))[: limit or None],
        lost_rows=list(lost_rows(snapshot, evidence, namer)),
        gaps=list(_gaps(evidence, namer)),
    )
    if roots and (key := roots[0].signal.dataset):
        shown = _shown(roots[0])
        tests = [(use.name, use.column) for use in snapshot.uses([key]) if use.user == "test"]
        result.also_hit = also_hit(snapshot, evidence, roots[0], _column(roots[0]))
        result.missing_test = missing_test(
            shown, namer.datasets[key], evidence.measured(key), tests
        )
        if result.missing_test and any(each.sign is Sign.VIOLATION for each in roots[0].same):
            result.missing_test.message = "A contract notices it, but no test stops the build."
    return result


def _is_worth_telling(root: Ranked, best: Ranked) -> bool:
    signal = root.signal
    matters = signal.sign is Sign.ROWS and signal.ongoing and signal.strength > _NOISE
    is_noise = root.score < _NOISE and not matters
    return signal.alarming or not (is_noise or root.score * _OUTSHONE < best.score)


def _time(snapshot: Snapshot, since: int | str | None) -> int | None:
    if since is None:
        return None
    when = when_given(since, start=True)
    if isinstance(when, int):
        return (
            microseconds(snapshot.revision_record(revision_given(snapshot, when) or 1).learnt_at)
            + 1
        )
    return microseconds(when)


def _suspects(roots: list[Ranked], evidence: Evidence, namer: Namer) -> Iterator[Suspect]:
    """The origins, and after them the places that inherit from one."""
    listed: dict[tuple[object, str], int] = {}
    for root in roots:
        if (place := (root.signal.dataset, _column(root))) not in listed:
            listed[place] = len(listed)
            yield _suspect(root, evidence, namer)
    for root in roots:
        below = [each for each in root.below if each.alarming and each.sign in OF_FIGURES]
        for signal in sorted(below, key=lambda s: (-len(evidence.path_of(s)), -s.strength)):
            if signal.place not in listed and len(path := evidence.path_of(signal)) > 1:
                listed[signal.place] = len(listed)
                suspect = _suspect(Ranked(signal, path), evidence, namer)
                suspect.inherits = listed[root.signal.dataset, _column(root)]
                suspect.score = round(min(each.score for each in roots) / 2, 2)
                yield suspect


def _shown(root: Ranked) -> Signal:
    """How the fault shows in the data, if it does."""
    if root.signal.sign in OF_FIGURES or root.signal.sign is Sign.SCHEMA_CHANGE:
        return root.signal
    figures = [each for each in root.same if each.sign in OF_FIGURES]
    return max(
        figures,
        key=lambda s: (s.alarming, s.sign is not Sign.MEAN, s.strength),
        default=root.signal,
    )


def _column(root: Ranked) -> str:
    """A changed filter is a matter of the dataset, whichever column it shows in."""
    is_of_rows = root.signal.sign is Sign.SQL_CHANGE
    return root.signal.column or ("" if is_of_rows else _shown(root).column)


def _suspect(root: Ranked, evidence: Evidence, namer: Namer) -> Suspect:
    signal, shown, key = root.signal, _shown(root), root.signal.dataset
    assert key is not None
    dataset, column = namer.datasets[key], _column(root)
    path = evidence.path_of(shown) if column and not signal.column else root.path
    others = [each for each in root.same if each.alarming or each is shown]
    said = [_said(each, namer, column) for each in others]
    if signal.sign in OF_FIGURES and not signal.alarming:
        said.append("This alone is too faint to raise an alarm.")
    first = path[0]._replace(column=column)
    can_be_read = dataset.kind in _STORED_KINDS
    return Suspect(
        *(dataset.name, namer.column(key, column), signal.sign, signal.reason),
        evidence=list(dict.fromkeys([*signal.evidence, *said[-5:]])),
        since=time_of(min(signal.since, shown.since)),
        score=round(root.score, 2),
        path=[_step(namer, spot) for spot in (first, *path[1:])],
        query=confirming_query(shown, dataset, evidence.measured(key)) if can_be_read else None,
        job=signal.job or None,
        run_id=signal.run_id or None,
        id=key.uuid,
    )


def _said(signal: Signal, namer: Namer, column: str) -> str:
    """With its column, unless that is the one that is spoken of."""
    if signal.dataset is None or signal.column in ("", column) or signal.sign not in OF_FIGURES:
        return signal.reason
    return f"{namer.column(signal.dataset, signal.column)}: {signal.reason}"


def _step(namer: Namer, spot: Spot) -> PathStep:
    effect = spot.effect if spot.column or spot.effect is Effect.UNKNOWN else Effect.ROWS
    return PathStep(namer.dataset(spot.dataset), namer.column(*spot[:2]), effect, spot.dataset.uuid)


def _gaps(evidence: Evidence, namer: Namer) -> Iterator[str]:
    datasets = [namer.datasets[key] for key in evidence.above.datasets]
    stored = [d for d in datasets if d.kind in _STORED_KINDS]
    stored = [d for d in stored if d.attributes.get("materialized") != "ephemeral"]
    if few := [d.name for d in stored if len(evidence.measured(d.key)) <= FEWEST_POINTS]:
        names = some_of(few, 4)
        yield f"Too few profiles to judge: {names}. `lineal profile` needs to run four times."
    if pairs := [f"{short} for {full}" for short, full in sorted(evidence.twins.assumed)]:
        yield f"Took {some_of(pairs, 4)}. Give the SQL its --database, or see `lineal merges`."
    if partial := [each.name for each in datasets if each.partial]:
        yield f"Lineage is not complete in {some_of(partial, 4)}: see `lineal problems`."
    if evidence.above.walked.truncated:
        yield "The walk upstream was cut short."
