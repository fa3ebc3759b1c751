"""How many runs are listed, kept as they change, since counting a million takes a second."""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import sqlalchemy as sa

from lineal.store.run_history import happened, is_top_level
from lineal.store.schema import run_counts, runs, transfers
from lineal.store.tables import chunks

# Beside a dataset's roles, a count is of all runs, of a job's, or of a dataset's in any role.
ALL, JOB, ANY_ROLE = "all", "job", "any"
_FIELDS = run_counts.c.keys()
_ADD = sa.text(
    f"INSERT INTO run_counts VALUES ({', '.join(f':{name}' for name in _FIELDS)}) "
    f"ON CONFLICT ({', '.join(_FIELDS[:-1])}) "
    "DO UPDATE SET number = run_counts.number + excluded.number"
)


def counted(
    connection: sa.Connection,
    role: str,
    subjects: Collection[int],
    states: Collection[str],
    top_level: bool,
) -> int:
    own = run_counts.c
    query = sa.select(sa.func.sum(own.number)).where(own.role == role, own.subject_id.in_(subjects))
    query = query.where(own.state.in_(map(str, states))) if states else query
    return int(connection.scalar(query.where(own.is_top) if top_level else query) or 0)


@contextmanager
def following(
    connection: sa.Connection, old: Collection[str], new: Collection[str]
) -> Iterator[None]:
    """Surrounds a change of runs: `old` are those that it concerns before, and `new` after."""
    before = _counts_of(connection, old)
    yield
    change = _counts_of(connection, new)
    change.subtract(before)
    if rows := [dict(zip(_FIELDS, (*key, n), strict=True)) for key, n in change.items() if n]:
        connection.execute(_ADD, rows)


def recount(connection: sa.Connection) -> None:
    connection.execute(run_counts.delete())
    connection.execute(run_counts.insert().from_select(_FIELDS, _counting(of_some=False)))


def _counts_of(connection: sa.Connection, ids: Collection[str]) -> Counter[tuple[Any, ...]]:
    found: Counter[tuple[Any, ...]] = Counter()
    for chunk in chunks(ids):
        for *key, number in connection.execute(_counting(of_some=True), {"ids": chunk}):
            found[tuple(key)] += number
    return found


@cache
def _counting(of_some: bool) -> sa.CompoundSelect[*tuple[Any, ...]]:
    wanted = runs.c.id.in_(sa.bindparam("ids", expanding=True)) if of_some else sa.true()
    query = sa.select(*runs.c["id", "job_id", "state"], is_top_level().label("is_top"))
    listed = query.where(wanted, happened(runs)).cte("listed")
    own, moved, count = listed.c, transfers.c, sa.func.count
    kind, joined = (own.state, own.is_top), moved.run_id == own.id
    everything, job, any_role = (
        sa.literal_column(f"'{each}'", sa.Text) for each in (ALL, JOB, ANY_ROLE)
    )
    by_role = moved.dataset_id, moved.role, *kind
    return sa.union_all(
        sa.select(sa.literal_column("0"), everything, *kind, count()).group_by(*kind),
        sa.select(own.job_id, job, *kind, count()).group_by(own.job_id, *kind),
        sa.select(*by_role, count()).where(joined).group_by(*by_role),
        sa.select(moved.dataset_id, any_role, *kind, count(own.id.distinct()))
        .where(joined)
        .group_by(moved.dataset_id, *kind),
    )
