"""Search over names, columns, descriptions, tags and jobs."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lineal.graph.lookup import suggestions
from lineal.model.errors import LinealError
from lineal.model.jobs import job_id
from lineal.model.marks import marks_of
from lineal.model.names import leaf_of
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class Hit:
    """`marks` are its dataset's: deprecated, certified, authoritative, and a tier."""

    name: str
    column: str | None
    kind: str
    description: str | None
    tags: list[str]
    id: str
    marks: list[str] = field(default_factory=list)


@dataclass(slots=True)
class SearchResults:
    results: list[Hit]
    total: int
    suggestions: list[str]


def search(snapshot: Snapshot, text: str, *, limit: int = 50) -> SearchResults:
    """Datasets, columns and jobs that have every word, best first. A limit of 0 is none."""
    words = text.lower().split()
    if not words:
        raise LinealError("There is nothing to search for.", "Give a word or part of a name.")
    keys, columns = snapshot.search(words)
    datasets = snapshot.datasets({*keys, *(key for key, _ in columns)})
    ranked = [
        (
            _rank(words, (d.name, *d.aliases), d.tags),
            Hit(d.name, None, d.kind, d.description or None, list(d.tags), d.key.uuid),
        )
        for d in map(datasets.__getitem__, keys)
    ]
    for key, column in columns:
        described = column.description or None, list(column.tags)
        hit = Hit(datasets[key].name, column.name, "column", *described, key.uuid)
        ranked.append((_rank(words, (column.name,), column.tags), hit))
    jobs = {job_id(j.namespace, j.name): j.name for j in snapshot.jobs() if j.kind != "sql"}
    for own_id, name in jobs.items():
        if all(word in name.lower() for word in words):
            ranked.append((_rank(words, (name,), ()) + 1, Hit(name, None, "job", None, [], own_id)))
    marks = {key.uuid: own for key, d in datasets.items() if (own := marks_of(d).labels)}
    for _, hit in ranked if marks else ():
        hit.marks = marks.get(hit.id, [])
    ranked.sort(key=lambda pair: (pair[0], *_order(pair[1])))
    hits = [hit for _, hit in ranked]
    return SearchResults(
        hits[: limit if limit > 0 else None], len(hits), [] if hits else suggestions(snapshot, text)
    )


def _order(hit: Hit) -> tuple[bool, bool, bool, str, str]:
    """Among equal matches, the endorsed come first and the deprecated last."""
    is_endorsed = "certified" in hit.marks or "authoritative" in hit.marks
    standing = "deprecated" in hit.marks, not is_endorsed
    return hit.column is not None, *standing, hit.name, hit.column or ""


def _rank(words: list[str], names: Sequence[str], tags: Sequence[str]) -> int:
    leaves = [leaf_of(name) for name in names]
    wanted = [leaf_of(word) for word in words]
    if any(word in leaves for word in wanted):
        return 0
    if any(word in leaf for word in wanted for leaf in leaves):
        return 1
    return 2 if any(tag.lower() in words for tag in tags) else 3
