"""Says what a match shares with the subject, what it lacks, and what reads it."""

from collections.abc import Iterator, Mapping, Sequence

from lineal.changes.similar.profiles import Profile, closure, linked
from lineal.changes.similar.records import SimilarMatch
from lineal.changes.similar.scoring import Scorer
from lineal.graph.records import Namer
from lineal.model.names import DatasetKey
from lineal.store.snapshot import Snapshot

_NAMED = 4


def described(
    snapshot: Snapshot,
    scorer: Scorer,
    subject: Profile,
    own: set[DatasetKey],
    chosen: Mapping[DatasetKey, Profile],
    scores: Mapping[DatasetKey, float],
) -> list[SimilarMatch]:
    readers = linked(snapshot, "source", chosen)
    keys = {*chosen, *subject.roots, *(each for key in chosen for each in readers[key])}
    datasets = snapshot.datasets(keys) | snapshot.datasets(subject.sources, columns=True)
    namer = Namer(datasets, snapshot.sources())
    files = {
        link.target: namer.file(link.file, link.origin)
        for link in snapshot.dataset_edges("target", chosen)
        if link.file and link.learnt == "parsed" and (link.job or "#" not in link.file)
    }
    matches = []
    for key, profile in chosen.items():
        dataset = datasets[key]
        match = SimilarMatch(dataset.name, key.uuid, dataset.kind, files.get(key), scores[key])
        _add_shared(match, scorer, namer, profile)
        match.lacks = [
            name for each, name in subject.columns.items() if each not in profile.columns
        ]
        match.read_by = sorted(map(namer.dataset, readers[key]))
        match.downstream = len(closure(readers, readers[key]) - {key})
        match.reasons = list(_reasons(match, subject))
        if key in subject.upstream or own & profile.upstream:
            side = "upstream" if key in subject.upstream else "downstream"
            match.reasons.append(f"It is {side} of this one already.")
        matches.append(match)
    return matches


def _add_shared(match: SimilarMatch, scorer: Scorer, namer: Namer, profile: Profile) -> None:
    match.sources = [*map(namer.dataset, scorer.shared("sources", profile))]
    match.root_sources = [*map(namer.dataset, scorer.shared("roots", profile))]
    match.source_columns = [
        f"{namer.dataset(key)}.{namer.column(key, column)}"
        for key, column in scorer.shared("source_columns", profile)
    ]
    match.columns = [profile.columns[each] for each in scorer.shared("columns", profile)]
    logic = (f"{each[0]}: {profile.logic[each]}" for each in scorer.shared("logic", profile))
    match.logic = list(dict.fromkeys(logic))


def _reasons(match: SimilarMatch, subject: Profile) -> Iterator[str]:
    if match.sources:
        yield f"Reads {_part(match.sources, len(subject.sources), 'source')}."
    roots = [name for name in match.root_sources if name not in match.sources]
    if roots and len(match.sources) < len(subject.sources):
        yield f"Goes back to the same {_listed(roots)}."
    if match.source_columns:
        short = [".".join(name.split(".")[-2:]) for name in match.source_columns]
        yield f"Uses {_part(short, len(subject.source_columns), 'source column')}."
    if match.columns:
        yield f"Has {_part(match.columns, len(subject.columns), 'column')}."
    for kind in ("join", "filter", "grouping", "expression"):
        if same := [each.partition(": ")[2] for each in match.logic if each.startswith(kind)]:
            yield f"Has the same {kind}{'s' * (len(same) > 1)}: {_listed(same, '; ')}."


def _part(names: Sequence[str], total: int, noun: str) -> str:
    count = "the same" if len(names) == total else f"{len(names):,} of the {total:,}"
    return f"{count} {noun}{'s' * (total > 1)}: {_listed(names)}"


def _listed(names: Sequence[str], separator: str = ", ") -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return separator.join(names[:_NAMED]) + more
