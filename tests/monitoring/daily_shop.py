"""A DuckDB warehouse that is loaded, built and profiled once a day."""

import random
from copy import copy
from datetime import UTC, datetime, timedelta

import duckdb

from tests.projects import write

MODELS = """
CREATE OR REPLACE VIEW stg_orders AS SELECT id, customer, day, status, cents / 100 AS amount, note
FROM orders;
CREATE OR REPLACE TABLE paid AS
SELECT o.id, o.day, o.amount, o.note, c.region
FROM stg_orders o JOIN customers c ON c.id = o.customer WHERE o.status <> 'void';
CREATE OR REPLACE TABLE daily AS
SELECT day, region, sum(amount) AS revenue, count(*) AS orders FROM paid GROUP BY day, region;
CREATE OR REPLACE VIEW total AS SELECT sum(revenue) AS revenue FROM daily;
CREATE OR REPLACE VIEW largest AS SELECT region, max(amount) AS amount FROM paid GROUP BY region;
"""
_SETTINGS = "sources: [shop.duckdb, {path: sql, dialect: duckdb, database: shop}]"
_TABLES = """
CREATE TABLE customers AS
SELECT range::int AS id, ['north', 'south', 'east'][range % 3 + 1] AS region FROM range(60);
CREATE TABLE orders (id int, customer int, day date, status text, cents int, note text);
"""


class DailyShop:
    def __init__(self, lineal, days):
        """The day after the healthy ones comes in an hour, so after any scan."""
        self.lineal, self.models = lineal, MODELS
        self.now = datetime.now(UTC) - timedelta(days=days, hours=23)
        self._random, self._orders = random.Random(1), 0
        self.run(_TABLES + MODELS)
        self.scan()
        for _ in range(days):
            self.next_day()

    def continued_with(self, lineal):
        other = copy(self)
        other.lineal, other._random = lineal, random.Random(2)
        return other

    def run(self, sql):
        with duckdb.connect("shop.duckdb") as database:
            return database.execute(sql).fetchall()

    def scan(self):
        write({"sql/models.sql": self.models, "lineal.yml": _SETTINGS})
        self.lineal.scan()

    def next_day(self, fault="", orders=400):
        """`fault` runs after the load. In it, `today` holds for the new orders."""
        self.now += timedelta(days=1)
        pick, day = self._random, f"DATE '{self.now:%Y-%m-%d}'"
        rows = [
            f"({self._orders + n}, {pick.randrange(60)}, {day}, "
            f"'{pick.choice(['paid', 'paid', 'sent', 'void'])}', {pick.randint(500, 9000)}, 'hi')"
            for n in range(round(orders * pick.uniform(0.97, 1.03)))
        ]
        self._orders += len(rows)
        load = f"INSERT INTO orders VALUES {', '.join(rows)};" if rows else ""
        self.run(load + fault.replace("today", f"day = {day}") + ";" + self.models)
        self.lineal.profile(at=self.now)
