"""What a report could not see. Each gap may hide more of what the report lists."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Literal

from lineal.graph.effects import without_echoes
from lineal.graph.likely_pairs import likely_pairs
from lineal.graph.records import Namer
from lineal.graph.sources import sources
from lineal.model.edges import Coverage
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.phrases import in_utc
from lineal.model.problems import READ_FAILURES, Code, Problem
from lineal.store.pruned import Pruned
from lineal.store.snapshot import Snapshot

Direction = Literal["downstream", "upstream"]

# What is behind these could read or write any dataset.
_BLIND = READ_FAILURES | {
    *(Code.DYNAMIC_SQL, Code.UNKNOWN_PROCEDURE, Code.UNSUPPORTED, Code.TEMPLATE),
    *(Code.TRUNCATED_SQL, Code.BAD_EVENT, Code.EXTRACTION_ERROR, Code.MISSED_DEPENDENCY),
}
# Past this many names, reading all datasets is faster than looking each up.
_MOST_LOOKUPS = 100


@dataclass(slots=True)
class Gap:
    """`kind` is a problem's code, or a word of the report's own.

    A gap that is not `on_path` lies somewhere in the space, and may or may not concern the report.
    """

    kind: str
    message: str
    hint: str
    dataset: str | None = None
    file: str | None = None
    line: int | None = None
    on_path: bool = True


def gaps_around(
    snapshot: Snapshot, reached: Collection[DatasetKey], direction: Direction
) -> list[Gap]:
    """The gaps of a walk that reached these datasets, its start among them."""
    keys = set(reached)
    found = [
        *_problems(snapshot, keys, direction),
        *_untraced(snapshot, keys),
        *_unmerged(snapshot, keys),
        *_unread(snapshot),
    ]
    return sorted(found, key=lambda gap: not gap.on_path)


def reading_functions(
    snapshot: Snapshot, keys: Collection[DatasetKey], matters: Callable[[DatasetKey, str], bool]
) -> Iterator[Gap]:
    """What a function returns is not traced to its callers. It `matters` by the column read."""
    names = {
        use.name
        for use in snapshot.uses(keys)
        if use.user == "job"
        and not use.writes
        and (use.column == ANY_COLUMN or matters(use.dataset, use.column))
    }
    for name in sorted({job.name for job in snapshot.jobs(names) if job.kind == "function"}):
        message = f"The function {name} reads it, and may hand it to whoever calls that."
        yield Gap("unfollowed-function", message, "Check who calls it, and who may.")


def pruned_history(snapshot: Snapshot, since: int | None) -> Iterator[Gap]:
    pruned = Pruned(snapshot.tables)
    for kind in ("runs", "queries"):
        if before := pruned.missing(kind, since):
            message = f"The {kind} from before {in_utc(before)} were pruned."
            yield Gap("pruned-history", message, "Ask a store restored from an earlier backup.")


def cut_short(limit: int) -> Gap:
    return Gap("truncated", f"The search stopped after {limit:,} places.", "Raise the limit.")


def _problems(snapshot: Snapshot, keys: set[DatasetKey], direction: Direction) -> Iterator[Gap]:
    def is_blind(problem: Problem) -> bool:
        """Another dataset's unread definition can hide a reader, but not a writer."""
        return problem.code in _BLIND and (direction == "downstream" or problem.dataset is None)

    problems = snapshot.problems()
    near = [p for p in problems if p.dataset in keys]
    far = [p for p in problems if p.dataset not in keys and is_blind(p)]
    named = {p.dataset for p in (*near, *far) if p.dataset}
    namer = Namer(snapshot.datasets(named), snapshot.sources())
    for own in (near, far):
        for p in namer.problems(own):
            yield Gap(p.code, p.message, p.hint, p.dataset, p.file, p.line, own is near)


def _untraced(snapshot: Snapshot, keys: set[DatasetKey]) -> Iterator[Gap]:
    edges = without_echoes(snapshot.dataset_edges("source", keys))
    pairs = {e[:2] for e in edges if e.coverage is Coverage.UNKNOWN and e.target in keys}
    namer = Namer(snapshot.datasets({key for pair in pairs for key in pair}))
    named = sorted((namer.dataset(target), namer.dataset(source)) for source, target in pairs)
    for target, own in groupby(named, itemgetter(0)):
        *others, last = (source for _, source in own)
        feeding = f"{', '.join(others)} and {last} feed" if others else f"{last} feeds"
        message = f"{feeding} {target}, but it is not known through which columns."
        hint = "Scan the code that writes it, report column lineage, or use `lineal link`."
        yield Gap("no-column-lineage", message, hint, target)


def _unmerged(snapshot: Snapshot, keys: set[DatasetKey]) -> Iterator[Gap]:
    leaves = {key.leaf for key in keys}
    is_few = len(leaves) < _MOST_LOOKUPS
    alike = snapshot.datasets(
        {k for n in leaves for k in snapshot.spellings(n)} if is_few else None
    )
    for short, full in likely_pairs(snapshot, {k: d for k, d in alike.items() if k.leaf in leaves}):
        if (short.key in keys) != (full.key in keys):
            own, other = (short, full) if short.key in keys else (full, short)
            message = (
                f"{other.name} in {other.key.namespace} may be the same dataset as {own.name}, "
                "and was not followed."
            )
            yield Gap("unmerged-name", message, "See `lineal merges`.", own.name)


def _unread(snapshot: Snapshot) -> Iterator[Gap]:
    for source in sources(snapshot).sources:
        if source.last_scan and not source.last_scan.ok:
            message = f"The last scan of {source.name} failed: {source.last_scan.error}"
            yield Gap("failed-scan", message, "Scan it again.", on_path=False)
        elif source.listed and not (source.last_scan or source.origins):
            message = f"{source.name} is listed, but has never been scanned."
            yield Gap("unscanned-source", message, "Run `lineal scan`.", on_path=False)
    if count := snapshot.log.set_aside(1, 0)[1]:
        message = f"Messages that were no usable events: {count:,}."
        yield Gap("set-aside", message, "See `lineal set-aside`.", on_path=False)
