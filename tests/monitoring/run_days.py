"""Runs by the day and hour. Day 0 is Monday 2 March 2026, and times are minutes as in `events`."""

from datetime import datetime

from lineal.model.runs import microseconds
from tests.events import DB, at, event, parent


def on(day, hour=0.0):
    return 720 + day * 1_440 + hour * 60


def micro(minute):
    return microseconds(datetime.fromisoformat(at(minute)))


def ran(job, start, took=10, end="COMPLETE", writes=(), reads=(), within=None, facets=None):
    """With no `end` it is still going. `within` is its parent's job and start."""
    own = (facets or {}) | ({"parent": parent(within[0], within)} if within else {})
    times = [("START", start), (end, start + took)][: 2 if end else 1]
    return [event(job, kind, time, reads, writes, (job, start), own) for kind, time in times]


def daily(job, days, hour=2, **more):
    return [each for day in days for each in ran(job, on(day, hour), **more)]


def ask(lineal, question, *arguments, **named):
    with lineal._door._store.read() as snapshot:
        return question(snapshot, *arguments, **named)


def profile(name, minute, rows, **more):
    return {"dataset": [DB, name], "at": micro(minute), "rows": rows} | more
