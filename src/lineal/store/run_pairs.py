"""Which datasets the same run read and wrote, over all runs and not only each job's newest."""

from collections.abc import Collection
from typing import NamedTuple

import sqlalchemy as sa

from lineal.model.runs import Role, RunKind
from lineal.store.schema import runs, transfers
from lineal.store.snapshot import End, Snapshot


class RunPair(NamedTuple):
    """`first` and `last` are the times of the runs, in microseconds."""

    source_id: int
    target_id: int
    job_id: int
    first: int
    last: int


def run_pairs(
    snapshot: Snapshot, end: End, ids: Collection[int], since: int | None, until: int | None
) -> list[RunPair]:
    """A run that failed counts, since it may have written a part."""
    read, written = transfers.alias(), transfers.alias()
    ends = (read.c.dataset_id, written.c.dataset_id, runs.c.job_id)
    ended = sa.func.coalesce(runs.c.ended, runs.c.at)
    query = (
        sa.select(*ends, sa.func.min(runs.c.at), sa.func.max(ended))
        .join_from(read, written, written.c.run_id == read.c.run_id)
        .join(runs, runs.c.id == read.c.run_id)
        .where(read.c.role == str(Role.INPUT), written.c.role == str(Role.OUTPUT))
        .where(runs.c.kind == str(RunKind.REPORTED))
        .where(*([] if since is None else [ended >= since]))
        .where(*(runs.c.at <= at for at in (until, snapshot.moment) if at is not None))
        .group_by(*ends)
    )
    found = snapshot.tables.select_in(query, ends[end == "target"], ids)
    return sorted(RunPair(*row) for row in found)
