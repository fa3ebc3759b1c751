"""The SQL that steps write, judged by DuckDB against the same step on the last result."""

import os
import random
import subprocess
from collections import Counter

import duckdb
import pytest

from tests.projects import REPOSITORY
from tests.servers import require

CHAINS = int(os.environ.get("LINEAL_STEP_CHAINS", "45"))
TABLES = """
CREATE TABLE orders AS FROM (VALUES (1, 10, 5, 'it''s'), (2, 10, 7, '50%'), (3, 11, NULL, 'a_b'),
  (4, NULL, 7, NULL), (5, 12, 2, 'axb'), (6, 11, 9, 'a\\b')) t(id, "Customer Id", "order", note);
CREATE TABLE people AS FROM (VALUES (10, 'x', 1), (11, NULL, 2), (11, 'z', 2), (2, 'y', 7))
  t(id, "a""b", note);
"""
STARTS = [
    "SELECT * FROM orders",
    "from main.orders o;",
    'select id as note, note as id, "order" from orders where id = 1 or id > 2',
    'SELECT o.*, p."a""b" FROM orders o JOIN people p ON p.id = o."Customer Id"',
    'SELECT * FROM orders o LEFT JOIN people p ON p.id = o."Customer Id"',
    "-- mine\nWITH base AS (SELECT * FROM orders) -- why\nSELECT id, 'a\nb' AS t FROM base -- end",
    "SELECT id FROM orders UNION ALL SELECT id FROM people",
    'SELECT DISTINCT "order" FROM orders',
    "SELECT id, note FROM orders ORDER BY id DESC LIMIT 4",
    "SELECT id, count(*) OVER () AS n FROM orders",
    "SELECT 1 AS one, count(*) AS n FROM orders",
    'SELECT "order", sum(id) AS id, count(*) FROM orders GROUP BY 1',
    'SELECT "order" AS k, sum(id) AS id FROM orders GROUP BY k HAVING count(*) > 0',
    "SELECT id + 1 AS next, next AS again, id FROM orders WHERE next > 2",
    "SELECT id, unnest([1, 2]) AS n FROM orders",
]
NAMES = ["id", "note", "order", "Total $", 'q"', "é", "o", "base", "left", "n"]
TESTS = {
    "is": "{} = ?",
    "is not": "NOT coalesce({} = ?, false)",
    "is at least": "{} >= ?",
    "contains": "contains(lower({}), lower(?))",
}


@pytest.fixture(scope="module")
def with_step(browser):
    bundler = REPOSITORY / "web/node_modules/.bin/rolldown"
    require(bundler.exists(), "The web app's modules are not installed: run `npm ci` in web/")
    command = [bundler, "src/virtual/steps/steps.ts", "--format=iife", "--name=steps"]
    script = subprocess.run(command, cwd=REPOSITORY / "web", capture_output=True, check=True)
    with browser.new_context() as context:
        page = context.new_page()
        page.add_script_tag(content=script.stdout.decode())
        yield lambda *arguments: page.evaluate("all => steps.withStep(...all)", list(arguments))


@pytest.fixture(scope="module")
def database():
    with duckdb.connect(config={"threads": 1}) as opened:
        yield opened.execute(TABLES)


def q(name):
    return '"' + name.replace('"', '""') + '"'


def any_step(chance, types):
    """A step, and the query with its parameters that does the same to the table `last`."""
    names = list(types)
    column, some = chance.choice(names), [n for n in names if chance.random() < 0.6] or names[:1]
    name = chance.choice([each for each in NAMES if each not in names])
    is_text, own, listed = types[column] == "VARCHAR", q(column), ", ".join(map(q, some))
    test = chance.choice(list(TESTS)[: 3 + is_text])
    value = chance.choice(["it's", "%", "_", "\\", "a\nb"] if is_text else ["2", "7", "10"])
    formula = chance.choice([f"{own} IS NULL", f"count({own}) OVER ()", f"{own} -- same"])
    formula = formula.replace(f"{own} IS NULL", f"({own} IS NULL)::INT")
    measure = {"how": "Count of values", "column": column, "name": name}
    on = [{"column": column, "other": 'a"b' if is_text else "id"}]
    join = {"table": "people", "stem": "people", "keepsAll": chance.random() < 0.5, "on": on}
    steps = {
        "choose": ({"columns": some}, f"SELECT {listed} FROM last"),
        "rename": (
            {"column": column, "name": name},
            f"SELECT * RENAME ({own} AS {q(name)}) FROM last",
        ),
        "filter": (
            {"column": column, "type": types[column], "test": test, "value": value},
            f"FROM last WHERE {TESTS[test].format(own)}",
        ),
        "calculate": (
            {"name": name, "expression": formula},
            f"SELECT *, {formula}\nAS {q(name)} FROM last",
        ),
        "group": (
            {"by": some, "measures": [measure]},
            f"SELECT {listed}, count({own}) AS {q(name)} FROM last GROUP BY ALL",
        ),
        "sort": ({"column": column, "isDescending": True}, "FROM last"),
        "join": (
            join | {"columns": ["note"]},
            f"SELECT last.*, people.note FROM last {'LEFT' * join['keepsAll']} JOIN people "
            f"ON last.{own} = people.{q(on[0]['other'])}",
        ),
    }
    kind = chance.choice(list(steps))
    return {"kind": kind, **steps[kind][0]}, steps[kind][1], [value] * (kind == "filter")


def test_any_chain_of_steps_gives_the_right_rows(with_step, database):
    for seed in range(CHAINS):
        chance, sql = random.Random(seed), STARTS[seed % len(STARTS)]
        for _ in range(4):
            columns = [each[0] for each in database.execute(sql).description]
            database.execute(f"CREATE OR REPLACE TABLE last AS {sql}")
            types = dict(each[:2] for each in database.execute("DESCRIBE last").fetchall())
            step, plain, parameters = any_step(chance, types)
            sql = with_step(sql, columns, step)
            expected = database.execute(plain, parameters).fetchall()
            names = [each[0] for each in database.description]
            rows = database.execute(sql).fetchall()
            assert Counter(rows) == Counter(expected), (seed, step, sql)
            if step["kind"] != "join":
                assert [each[0] for each in database.description] == names, (seed, step, sql)
            if step["kind"] == "sort":
                values = [row[names.index(step["column"])] for row in rows]
                known = [each for each in values if each is not None]
                assert known == sorted(known, reverse=True), (seed, sql)


def test_steps_write_what_a_person_would(with_step, database):
    on = [{"column": "Customer Id", "other": "id"}]
    join = {"table": "people", "stem": "people", "keepsAll": True, "on": on, "columns": ["note"]}
    total = {"how": "Sum", "column": "order", "name": "total"}
    sql = "SELECT * FROM orders"
    for step in [
        {"kind": "join", **join},
        {"kind": "filter", "column": "note", "type": "VARCHAR", "test": "is not", "value": "it's"},
        {"kind": "group", "by": ["people_note"], "measures": [total]},
        {
            "kind": "filter",
            "column": "total",
            "type": "HUGEINT",
            "test": "is at least",
            "value": "3",
        },
        {"kind": "sort", "column": "total", "isDescending": True},
        {"kind": "rename", "column": "total", "name": "Total $"},
    ]:
        sql = with_step(sql, [each[0] for each in database.execute(sql).description], step)
    assert sql.splitlines() == [
        'SELECT p.note AS people_note, sum(o."order") AS "Total $"',
        "FROM orders AS o",
        'LEFT JOIN people AS p ON o."Customer Id" = p.id',
        "WHERE o.note IS DISTINCT FROM 'it''s'",
        "GROUP BY p.note",
        'HAVING sum(o."order") >= 3',
        'ORDER BY "Total $" DESC',
    ]


def test_every_keyword_can_name_a_column(with_step, database):
    words = sorted({row[0] for row in database.execute("FROM duckdb_keywords()").fetchall()})
    database.execute(f"CREATE TABLE words AS SELECT {', '.join(f'1 AS {q(w)}' for w in words)}")
    sql = with_step("FROM words", words, {"kind": "group", "by": words, "measures": []})
    assert database.execute(sql).fetchall() == [(1,) * len(words)]
