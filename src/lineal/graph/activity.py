"""How each job's newest run is going. It is cheap, so that a page can keep asking."""

from collections import defaultdict
from dataclasses import dataclass

from lineal.graph.reported import keys_of_reported
from lineal.graph.runs import RunRecord, run_records
from lineal.model.jobs import job_id
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

_LATEST_RUNS = 300


@dataclass(slots=True)
class Movement:
    """A run's read or write of the dataset with this id."""

    dataset: str
    role: str
    rows: int | None
    bytes: int | None


@dataclass(slots=True)
class JobActivity:
    """Where the newest run has counted nothing, `moved` has the counts of the last good one."""

    job: str
    run: RunRecord
    moved: list[Movement]


@dataclass(slots=True)
class Activity:
    """In a space that is `large`, it has only the jobs of the latest runs."""

    jobs: list[JobActivity]
    revision: int
    large: bool = False


def activity(snapshot: Snapshot, *, whole_up_to: int | None = None) -> Activity:
    """The newest run of every job, with the rows that it read and wrote.

    A space with more datasets than `whole_up_to` is large.
    """
    log = snapshot.log
    is_large = whole_up_to is not None and snapshot.dataset_count() > whole_up_to
    newest = _latest(snapshot) if is_large else log.newest_runs()
    transfers = log.transfers({run_id for pair in newest for run_id in pair if run_id})
    keys = keys_of_reported(snapshot, log.datasets({t.dataset_id for t in transfers}).values())
    moved: dict[str | None, dict[tuple[str, str], Movement]] = defaultdict(dict)
    for each in transfers:
        if key := keys.get(each.dataset_id):
            movement = Movement(key.uuid, each.role, each.row_count, each.byte_count)
            moved[each.run_id][key.uuid, each.role] = movement
    good = dict(newest)
    found = []
    for run in run_records(snapshot, list(log.runs(good).values())):
        counted = {place: m for place, m in moved[run.run_id].items() if m.rows is not None}
        own = moved[run.run_id] | moved[good[run.run_id]] | counted
        found.append(JobActivity(job_id(run.namespace, run.job), run, list(own.values())))
    return Activity(sorted(found, key=lambda each: each.job), snapshot.revision, is_large)


def _latest(snapshot: Snapshot) -> list[tuple[str, str | None]]:
    runs, _ = snapshot.log.find_runs(RunFilter(), _LATEST_RUNS)
    jobs = snapshot.log.jobs({run.job_id for run in runs}).values()
    return [(job.last_run_id, job.lineage_run_id) for job in jobs if job.listed and job.last_run_id]
