"""Erasure plans against real rows: a marker is planted, built, and searched for everywhere."""

import hashlib
import random
import shutil
import sqlite3
import uuid
from contextlib import closing
from pathlib import Path

import duckdb
import psycopg
import pytest

from lineal import Lineal
from tests import shop
from tests.projects import REPOSITORY, write

SUBJECT = 26
MARKER = "zq7marker"
EMAIL = f"{MARKER}@{MARKER}.example"
SIGNS = [MARKER, *(hashlib.new(name, EMAIL.encode()).hexdigest() for name in ("md5", "sha256"))]
PLANTING = f"""
update raw.customers set email = ' {EMAIL.upper()}', phone = '{MARKER}' where id = {SUBJECT};
update raw.orders set channel = '{MARKER}' where customer_id = {SUBJECT};
update raw.payments set method = '{MARKER}'
where order_id in (select id from raw.orders where customer_id = {SUBJECT});
delete from raw.refunds
where payment_id in (select id from raw.payments where method = '{MARKER}');
insert into raw.refunds select 9000 + id, id, 1, '{MARKER}', created_at
from raw.payments where method = '{MARKER}';
update raw.support_tickets set requester_email = '{EMAIL}' where customer_id = {SUBJECT};
insert into raw.support_tickets (id, customer_id, requester_email, topic, opened_at)
values (9000, {SUBJECT}, '{EMAIL}', '{MARKER}', timestamp '2026-02-01');
{{% endmacro %}}"""
EXPORTS = """
COPY (SELECT email_hash, churned FROM shop.ml.churn_training_set) TO 'exports/audience.csv';
COPY shop.finance.order_ledger TO 'exports/ledger.parquet';
COPY shop.finance.monthly_export TO 'exports/monthly.csv';
"""


def marked_rows(database, query, signs=SIGNS):
    rows = database.execute(query).fetchall()
    return [row for row in rows if any(sign in str(row).lower() for sign in signs)]


@pytest.mark.thorough
def test_the_plan_names_each_place_where_a_planted_marker_is_found(folder):
    shutil.copytree(REPOSITORY / "examples/shop", ".", ignore=shop.BUILD_OUTPUT, dirs_exist_ok=True)
    shop.edit("dbt/macros/load_raw_data.sql", "{% endmacro %}", PLANTING)
    shop.dbt("dbt", "build", "--exclude-resource-type", "test")
    write({"finance/04_exports.sql": EXPORTS})
    Path("exports").mkdir()
    with duckdb.connect("dbt/shop.duckdb") as database:
        for script in sorted(Path("finance").glob("*.sql")):
            database.execute(script.read_text())
    with Lineal(folder / ".lineal") as lineal:
        lineal.scan(".", "dbt/shop.duckdb", "exports")
        plan = lineal.find_subject("raw.customers.id", SUBJECT, count=True)

    places = {place.name: place for place in plan.places}
    with duckdb.connect("dbt/shop.duckdb", read_only=True) as database:
        tables = database.execute("SELECT database, schema, name FROM (SHOW ALL TABLES)").fetchall()
        every = {".".join(parts): ".".join(parts) for parts in tables}
        every |= {str(file): f"'{file}'" for file in Path("exports").iterdir()}
        found = {
            n: rows for n, sql in every.items() if (rows := marked_rows(database, f"FROM {sql}"))
        }
        assert len(found) == 18
        for name, rows in found.items():
            place = places[name]
            assert place.holds in ("clear", "hashed"), name
            assert (place.rows.count, place.rows.complete) == (len(rows), True), name
            if not place.rows.inputs:
                assert sorted(database.execute(place.rows.sql).fetchall()) == sorted(rows), name

    assert places["exports/audience.csv"].holds == "clear"
    assert places["exports/monthly.csv"].holds == "aggregates"
    assert places["metric.average_order_value"].holds == "aggregates"
    assert "shop.raw.products" not in places
    assert places["shop.raw.order_items"].rows.count > 0
    actions = {name.rpartition(".")[2]: place.action for name, place in places.items()}
    assert [actions[n] for n in ("fct_orders", "customers_snapshot", "dim_customers")] == [
        *("delete", "delete", "rebuild")
    ]
    assert actions["int_order_payments"] == actions["stg_orders"] == "nothing"
    assert actions["churn_model"] == "retrain"
    assert "pii" in places["shop.finance.order_ledger"].tags
    steps = [places[f"shop.{n}"].step for n in ("raw.refunds", "raw.payments", "raw.orders")]
    assert steps == sorted(set(steps))
    assert steps[-1] < places["shop.marts.fct_orders"].step < places["exports/ledger.parquet"].step


SOURCES = """
CREATE TABLE people (id int PRIMARY KEY, email text, boss int, who text);
CREATE TABLE orders (id int PRIMARY KEY, person int REFERENCES people (id), who text);
CREATE TABLE lines (id int, order_id int REFERENCES orders (id), who text);
CREATE TABLE firms (id int, who text);
INSERT INTO people SELECT i, 'P' || i || '@x', i % 5 + 1, '<' || i || '>' FROM range(1, 7) t (i);
INSERT INTO orders SELECT i, i % 5 + 1, '<' || (i % 5 + 1) || '>' FROM range(1, 12) t (i);
INSERT INTO lines SELECT i, i % 9 + 1, '<' || ((i % 9 + 1) % 5 + 1) || '>' FROM range(1, 20) t (i);
INSERT INTO firms SELECT i, 'firm' FROM range(1, 7) t (i);
"""


class Pipeline:
    """Each query has text columns a and b, and `who` lists all whose values are in the row.

    A column's meaning is tracked so that joins make sense, as those of real pipelines do.
    """

    STARTS = (
        ("SELECT id::text AS a, email AS b, who FROM people", "person", "email"),
        ("SELECT person::text AS a, id::text AS b, who FROM orders", "person", "order"),
        ("SELECT order_id::text AS a, id::text AS b, who FROM lines", "order", "line"),
        ("SELECT id::text AS a, NULL::text AS b, who FROM firms", None, None),
        (
            "SELECT e.id::text AS a, m.id::text AS b, e.who || m.who AS who "
            "FROM people e JOIN people m ON e.boss = m.id",
            *("person", None),
        ),
    )

    def __init__(self, seed):
        self.random, self.made, self.script = random.Random(seed), [], []
        for number in range(14):
            sql, *meanings = self.query(2)
            self.script.append(f"CREATE TABLE t{number} AS {sql};")
            self.made.append((f"SELECT * FROM t{number}", *meanings))

    def query(self, depth):
        if not depth:
            return self.random.choice([*self.STARTS, *self.made[-4:]])
        sql, a, b = self.query(depth - 1)
        others = [self.query(self.random.randrange(depth)) for _ in range(4)]
        other, c, d = max(others, key=lambda each: each[1] == a)
        x, y, both = f"({sql}) x", f"({other}) y", "concat(x.who, y.who) AS who"
        wrap = self.random.choice(["md5", "lower", "trim", "sha256"])
        side = self.random.choice(["", "LEFT", "RIGHT", "FULL"])
        losing = [
            (f"SELECT left(a, 1) AS a, b, who FROM {x} WHERE b <> '2'", None, b),
            (f"SELECT * FROM {x} UNION ALL SELECT * FROM {y}", a == c and a, b == d and b),
            (f"SELECT coalesce(a, b) AS a, NULL::text AS b, who FROM {x}", None, None),
            (f"SELECT a, b, concat(who, lag(who) OVER (ORDER BY who)) AS who FROM {x}", a, b),
        ]
        options = [
            (f"WITH x AS ({sql}) SELECT b AS a, a AS b, who FROM x", b, a),
            (f"SELECT {wrap}(a) AS a, b, who FROM {x}", a and wrap + a, b),
            (f"SELECT a, max(b) AS b, string_agg(who) AS who FROM {x} GROUP BY a", a, None),
            (f"SELECT a, b, concat(who, lag(who) OVER (PARTITION BY a)) AS who FROM {x}", a, b),
            self.random.choice(losing),
        ]
        if a and a == c:
            inner = f"(SELECT string_agg(y.who) FROM {y} WHERE y.a = x.a)"
            options += [
                (f"SELECT * FROM {x} UNION SELECT * FROM {y}", a, b == d and b),
                (f"SELECT x.a, y.b, {both} FROM {x} {side} JOIN {y} ON x.a = y.a", a, d),
                (f"SELECT y.b AS a, x.b, {both} FROM {x} {side} JOIN {y} USING (a)", d, b),
                (f"SELECT a, x.b, {both} FROM {x} {side} JOIN {y} USING (a)", a, b),
                (f"SELECT a, b, concat(who, {inner}) AS who FROM {x}", a, b),
            ]
        return self.random.choice(options)


def check_generated(seed, lineal):
    """How many tables had SQL that claims to be complete."""
    pipeline, whole = Pipeline(seed), 0
    write({"sql/0.sql": SOURCES} | {f"sql/t{n}.sql": sql for n, sql in enumerate(pipeline.script)})
    lineal.scan("sql", dialect="duckdb")
    places = {p.name.rpartition(".")[2]: p for p in lineal.find_subject("people.id", 3).places}
    with duckdb.connect() as database:
        database.execute(SOURCES + "\n".join(pipeline.script))
        for number, sql in enumerate(pipeline.script):
            own, place = marked_rows(database, f"FROM t{number}", ["<3>"]), places.get(f"t{number}")
            assert not own or place.holds == "clear", sql
            if place and place.rows:
                found = database.execute(place.rows.sql).fetchall()
                assert all("<3>" in row[2] for row in found), (sql, place)
                assert not place.rows.complete or len(found) == len(own), (sql, place)
                whole += place.rows.complete
    return whole


@pytest.mark.parametrize("seed", (13, 23))
def test_sql_for_generated_pipelines_finds_nobody_else_and_all_that_it_claims(seed, local):
    assert check_generated(seed, local)


BANK = """
CREATE TABLE users (id int PRIMARY KEY, wallet int REFERENCES wallets);
CREATE TABLE wallets (id int PRIMARY KEY, holder int NOT NULL REFERENCES users);
CREATE TABLE arriving (id int, payer int);
CREATE TABLE transfers (id int PRIMARY KEY, payer int REFERENCES users);
CREATE TABLE fees (transfer int REFERENCES transfers);
CREATE TABLE chats (sender int REFERENCES users, reader int REFERENCES users);
INSERT INTO users VALUES (1, 3), (2, NULL);
INSERT INTO wallets VALUES (3, 1);
INSERT INTO arriving VALUES (5, 1), (6, 2);
INSERT INTO transfers SELECT * FROM arriving;
DELETE FROM arriving;
INSERT INTO fees VALUES (5), (5), (6);
"""


def test_a_scripts_plan_is_counted_in_its_database_and_foreign_keys_allow_its_order(local):
    def planned():
        return {p.name: p for p in local.find_subject("users.id in default", 1, count=True).places}

    write({"bank.sql": BANK})
    with closing(sqlite3.connect("bank.db", isolation_level=None)) as database:
        database.executescript(f"{BANK} PRAGMA foreign_keys = ON;")
        local.scan(".")
        places = planned()
        counts = {name: place.rows.count for name, place in places.items() if place.rows.count}
        assert counts == {"fees": 2, "transfers": 1, "wallets": 1, "users": 1}
        assert "users.wallet would refuse" in places["wallets"].notes[-1]
        assert "someone else's" in places["chats"].notes[-1]
        database.execute("UPDATE users SET wallet = NULL WHERE id = 1")
        for place in places.values():
            database.execute(place.rows.sql.replace("SELECT *", "DELETE").replace(" t ", " AS t "))
        assert database.execute("SELECT * FROM fees").fetchall() == [(6,)]

    after = planned()
    assert [after[name].rows.complete for name in ("fees", "transfers")] == [False, True]
    assert {gap.kind for gap in local.erasure("users.id in default").gaps} == {"unmerged-name"}


CLINIC = """
CREATE TABLE "Patients" ("Mail" text PRIMARY KEY, id int UNIQUE, mentor text REFERENCES "Patients");
CREATE TABLE visits (no serial PRIMARY KEY, patient int REFERENCES "Patients" (id));
CREATE TABLE "order" (visit int REFERENCES visits, drug text);
INSERT INTO "Patients" VALUES ('a@x.org', 1, NULL), ('O''Neil\\%s@x.org', 2, NULL);
INSERT INTO "Patients" VALUES ('b@x.org', 3, 'O''Neil\\%s@x.org');
INSERT INTO visits (patient) VALUES (1), (2), (2), (3);
INSERT INTO "order" VALUES (1, 'a'), (2, 'b'), (3, 'c'), (3, 'd');
CREATE MATERIALIZED VIEW hashed AS SELECT md5(lower("Mail")) AS h FROM "Patients";
CREATE VIEW gone AS SELECT * FROM visits;
"""


def test_counts_on_postgres_follow_foreign_keys_and_survive_a_failure(postgres_url, local):
    name = f"clinic{uuid.uuid4().hex}"
    with psycopg.connect(postgres_url, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
    url = f"{postgres_url.rpartition('/')[0]}/{name}"
    with psycopg.connect(url, autocommit=True) as database:
        database.execute(CLINIC)
        local.scan(url)
        database.execute("DROP VIEW gone")
        plan = local.find_subject("Patients.Mail", "O'Neil\\%s@x.org", count=True)
        places = {place.name.rpartition(".")[2]: place for place in plan.places}
        gone = places.pop("gone")
        by_engine = {n: len(database.execute(p.rows.sql).fetchall()) for n, p in places.items()}

    assert by_engine == {name: place.rows.count for name, place in places.items()}
    assert list(by_engine.items()) == [("order", 3), ("visits", 2), ("Patients", 1), ("hashed", 1)]
    assert (places["hashed"].holds, places["hashed"].action) == ("hashed", "refresh")
    notes = places["Patients"].notes
    assert "Other rows may point to the subject's in mentor: clear it first." in notes
    assert gone.rows.count is None
    assert gone.notes[0].startswith("Not counted:")
