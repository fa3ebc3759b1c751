"""What a rerun is asked for, and all that it reaches."""

from collections.abc import Iterable
from typing import NamedTuple

from lineal.changes.rerun.works import Work, Works
from lineal.graph.effects import Changing
from lineal.graph.lookup import Found, find
from lineal.graph.walk import Move, Spot, Walk, walk
from lineal.model.edges import DatasetEdge, Effect
from lineal.model.errors import NameLookupError
from lineal.model.names import DatasetKey, best_matches
from lineal.store.snapshot import Snapshot

# A plan that stopped short would leave stale data behind without a word.
_NO_LIMIT = 2**62


class Subject(NamedTuple):
    name: str
    walk: Walk
    job: Work | None = None

    def makers(self, works: Works) -> set[Work]:
        return {self.job} if self.job else works.writers[self.walk.start.dataset]


def subject_of(snapshot: Snapshot, works: Works, name: str) -> Subject:
    """A dataset or column comes before a job, unless the name is all of a job's id."""
    if name in works.by_id and works.by_id[name].job.system != "dbt":
        return _of_job(snapshot, works, works.by_id[name])
    try:
        return _of_dataset(snapshot, find(snapshot, name))
    except NameLookupError as error:
        if error.message.startswith("No dataset") and (work := _job_named(works, name)):
            return _of_job(snapshot, works, work)
        message = error.message.replace("No dataset or column", "No dataset, column or job")
        raise NameLookupError(message, error.hint, error.candidates) from None


def _job_named(works: Works, name: str) -> Work | None:
    spellings = {key: [key, work.job.name] for key, work in works.by_id.items()}
    files = [key for key, work in works.by_id.items() if f"/{work.job.name}".endswith(f"/{name}")]
    found = files or best_matches(name, spellings)
    if len(found) > 1:
        message = f"{name} could mean any of these {len(found)} jobs."
        raise NameLookupError(message, "Give more of the name:", sorted(found)[:30])
    return works.by_id[found[0]] if found else None


def _of_dataset(snapshot: Snapshot, found: Found) -> Subject:
    column = found.column.key if found.column else ""
    start = Spot(found.dataset.key, column, Effect.VALUES, found.path)
    return Subject(found.name, walk(start, Changing(snapshot), limit=_NO_LIMIT))


def _of_job(snapshot: Snapshot, works: Works, work: Work) -> Subject:
    """A DAG or a caller writes what the jobs below it write."""
    for part in works.by_id.values():
        if work in part.ancestors():
            work.writes |= part.writes
    start = Spot(DatasetKey("job:", work.job.id), "", Effect.VALUES)
    changing = Changing(snapshot)

    def steps(frontier: list[Spot]) -> Iterable[Move]:
        if frontier != [start]:
            return changing(frontier)
        edges = (DatasetEdge(start.dataset, key) for key in work.writes)
        return [Move(start, edge, Spot(edge.target, "", Effect.VALUES)) for edge in edges]

    return Subject(work.job.name, walk(start, steps, limit=_NO_LIMIT), work)
