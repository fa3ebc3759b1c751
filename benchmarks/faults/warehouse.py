"""Plays a warehouse's days on a real database: load, build, scan and profile."""

import json
from contextlib import chdir
from datetime import datetime, timedelta
from random import Random
from typing import Any
from unittest import mock

from benchmarks.faults.engines import REFUSALS, DuckDB, Postgres, SQLite
from benchmarks.faults.feeds import COLUMNS
from benchmarks.faults.incidents import Incident
from benchmarks.faults.shapes import Shape, Step
from lineal import Lineal


class Warehouse:
    """Its last day is just before `now`."""

    def __init__(self, shape: Shape, engine: DuckDB | SQLite | Postgres, now: datetime) -> None:
        self.shape, self.engine, self._now = shape, engine, now
        (engine.folder / "sql").mkdir(parents=True)
        scripts = {"path": "sql", "dialect": shape.engine, **engine.names}
        database = {"url" if "://" in engine.source else "path": engine.source, "history": False}
        (engine.folder / "lineal.yml").write_text(json.dumps({"sources": [database, scripts]}))
        with engine.connect() as connection:
            connection.execute("BEGIN")
            for name, feed in shape.feeds.items():
                columns = ", ".join(" ".join(each) for each in COLUMNS[name].items())
                connection.execute(f"CREATE TABLE {name} ({columns})")
                if backlog := [row for day in range(-feed.backlog, 0) for row in feed.rows(day)]:
                    engine.insert(connection, name, backlog)
            connection.execute("COMMIT")

    def load(self, day: int, incident: Incident | None = None) -> float:
        """Gives the day's revenue, as the end of the trunk has it afterwards."""
        shape = incident.shape if incident else self.shape
        with self.engine.connect() as connection:
            for statement in incident.alters if incident and day == shape.history else ():
                connection.execute(statement)
            self._deliver(connection, day, incident)
            if not self._build(connection, shape):
                return 0.0
            date = shape.feeds["raw_orders"].first_date + timedelta(day)
            total = f"SELECT sum(revenue) FROM {shape.trunk[-1]} WHERE day = '{date}'"
            return connection.execute(total).fetchone()[0] or 0.0

    def observe(self, day: int, *, scan: bool) -> int:
        """Gives the number of datasets that were profiled."""
        minutes = Random(f"{self.shape.seed} clock {day}").uniform(1, 40)
        at = self._now - timedelta(days=self.shape.last_day - day, minutes=minutes)
        with chdir(self.engine.folder), Lineal(self.engine.folder / ".lineal") as lineal:
            if scan:
                # A scan has no parameter for its time.
                with mock.patch("lineal.store.writer.datetime", wraps=datetime) as clock:
                    clock.now.return_value = at - timedelta(minutes=5)
                    lineal.scan(jobs=1)
            return len(lineal.profile(at=at).profiles)

    def _deliver(self, connection: Any, day: int, incident: Incident | None) -> None:
        connection.execute("BEGIN")
        for name, feed in self.shape.feeds.items():
            rows = feed.rows(day)
            for table, damage in incident.damage if incident else ():
                rows = damage(rows) if table == name else rows
            if rows and not feed.backlog:
                connection.execute(f"DELETE FROM {name}")
            if rows:
                self.engine.insert(connection, name, rows)
        connection.execute("COMMIT")

    def _build(self, connection: Any, shape: Shape) -> bool:
        """Tables have scripts, and views are in the catalog alone. A failure undoes the build."""
        scripts = {name: self._script(step) for name, step in shape.steps.items()}
        for name, script in scripts.items():
            if not shape.steps[name].is_view:
                (self.engine.folder / f"sql/{name}.sql").write_text(";\n".join(script) + ";\n")
        connection.execute("BEGIN")
        try:
            for statement in (each for script in scripts.values() for each in script):
                connection.execute(statement)
            connection.execute(f"SELECT * FROM {shape.trunk[-1]} LIMIT 0").fetchall()
        except REFUSALS:
            connection.execute("ROLLBACK")
            if shape is self.shape:
                raise
            return False
        connection.execute("COMMIT")
        return True

    def _script(self, step: Step) -> list[str]:
        what = f"{'VIEW' if step.is_view else 'TABLE'} {step.name}"
        if self.shape.engine == "duckdb":
            return [f"CREATE OR REPLACE {what} AS\n{step.select}"]
        drop = f"DROP {what.replace(' ', ' IF EXISTS ')}{self.engine.cascade}"
        return [drop, f"CREATE {what} AS\n{step.select}"]
