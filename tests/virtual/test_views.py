"""Virtual datasets in the graph: names, lineage, changes and history."""

import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import duckdb
import pytest

from lineal import BreakingChangeError, LinealError, NameLookupError
from lineal.sources.config import Project
from lineal.sql.redaction import redacted
from lineal.virtual.engine.running import Engine
from lineal.virtual.views import reading, trying
from tests.projects import write
from tests.sources.bi import test_tableau as tableau
from tests.sources.lake.samples import workbook

SPEND = """SELECT customers.name, email, sum(o.amount) AS total, max(o.id) + 1
FROM orders o JOIN customers ON customers.id = o.customer_id
WHERE country IN (SELECT country FROM budget."Q1 Plan") GROUP BY ALL"""


def alter(script):
    with closing(sqlite3.connect("app.db")) as database:
        database.executescript(script)


@pytest.fixture(scope="module")
def engine(tmp_path_factory):
    with Engine(Project(tmp_path_factory.mktemp("engine"))) as running:
        yield running


@pytest.fixture
def shop(local, folder, engine, monkeypatch):
    """Its tasks share one engine, whose start would cost more than all else."""

    @contextmanager
    def shared(_):
        engine._shared = engine._shared._replace(project=Project(folder))
        yield engine

    for module in (trying, reading):
        monkeypatch.setattr(module, "engine_for", shared)
    write({"data/customers.csv": "Id,Name,Email,Country\n1,Ann,a@x.org,DE\n2,=cmd(),b@x.org,FR\n"})
    sheets = {"Q1 Plan": [["country", "goal"], ["DE", 3]], "Q2": [["country", "goal"], ["FR", 4]]}
    Path("data/budget.xlsx").write_bytes(workbook(**sheets))
    alter("""CREATE TABLE orders (id integer, customer_id integer, Amount real);
        INSERT INTO orders VALUES (1, 1, 5.5), (2, 2, -7), (3, 1, 1)""")
    local.scan("data", "app.db")
    return local


def behind(lineal, name):
    return {(node.name, node.column, node.effect) for node in lineal.trace(name).nodes}


def names(lineal, view):
    return [column.name for column in lineal.view(view).columns]


def test_it_is_in_the_graph_with_its_columns_lineage_and_tags(shop):
    shop.tag("customers.csv.Email", "pii")
    made = shop.create_view("Spend", SPEND, description="By customer.")
    assert made.warnings == []
    assert names(shop, "spend") == ["Name", "Email", "total", "(max(o.id) + 1)"]
    assert shop.preview("spend").rows == [["Ann", "a@x.org", 6.5, 4]]
    assert behind(shop, "spend.total") >= {
        ("orders", "Amount", "values"),
        ("data/customers.csv", "Country", "rows"),
        ("data/budget.xlsx#Q1 Plan", "country", "rows"),
    }
    assert ("orders", "id", "values") in behind(shop, "spend.(max(o.id) + 1)")
    shop.create_view("top", "FROM lineal.spend")
    assert ("top", "Email") in {(each.name, each.column) for each in shop.tagged("pii").nodes}
    edges = [edge for edge in shop.export("+spend").edges if edge.target == "Spend"]
    assert not any("lineal_pin" in (edge.expression or "") for edge in edges)
    assert shop.code(edges[0].origin).text == SPEND
    assert shop.problems().problems == []
    assert [each.kind for each in shop.sources().sources][-1] == "virtual datasets"
    with pytest.raises(LinealError, match="lineal view drop"):
        shop.forget("(virtual)")


def test_tables_are_named_as_people_write_them(shop):
    write({"old/customers.csv": "id\n9\n", "sql/a.sql": "CREATE TABLE x.plans (a int)"})
    shop.create_view("early", "SELECT count(*) AS n FROM customers")
    shop.scan("old", "sql")
    spellings = (
        *("'data/customers.csv'", '"./data/Customers.csv"', '"data/customers"', "q2"),
        *(
            "budget.q2",
            '"budget.xlsx#Q2"',
            "ORDERS",
            f'"orders in {shop.show("orders").dataset.namespace}"',
        ),
    )
    counts = " UNION ALL ".join(f"SELECT count(*) FROM {each}" for each in spellings)
    assert sorted(n for (n,) in shop.preview(counts).rows) == [1, 1, 1, 2, 2, 2, 3, 3]
    assert shop.preview("early").rows == [[2]]
    with pytest.raises(NameLookupError) as raised:
        shop.create_view("v", "FROM customers")
    assert raised.value.candidates == ['"data/customers.csv"', '"old/customers.csv"']
    for name, sql, said in [
        ("v", "FROM plans", "Scan the database"),
        ("v", "FROM ordres", "Did you mean"),
        ("v", "FROM 'unscanned.csv'", "No scanned table"),
        ("v", "SELECT nope FROM orders", "nope"),
        ("v", "SELECT nope(id) FROM orders", "nope"),
        ("v", "SELECT id, 1 AS ID FROM orders", "several columns called id"),
        ("v", "FROM v", "would read itself"),
        ("a.b.c", "SELECT 1", "cannot be called"),
        ("EARLY", "SELECT 1", "--replace"),
    ]:
        with pytest.raises(LinealError, match=said):
            shop.create_view(name, sql)
    found = shop.readable_tables("customers", limit=1)
    assert (found.total, found.tables[0].sql_name) == (2, '"data/customers.csv"')


def test_a_name_shared_with_a_table_leaves_what_yaml_says_with_the_table(shop):
    with duckdb.connect("dw.duckdb") as database:
        database.execute("CREATE TABLE people AS SELECT 1 AS id, 'a' AS mail")
    write({"notes.lineal.yml": "datasets: [{name: people, owner: ana}]"})
    shop.scan("dw.duckdb", "notes.lineal.yml")
    (warning,) = shop.create_view("people", "SELECT id FROM people").warnings
    assert "dw.main.people" in warning
    assert shop.show("people").dataset.namespace == "lineal"
    assert (shop.show("main.people").dataset.owners, shop.problems().problems) == (["ana"], [])


def test_it_follows_its_sources(shop):
    shop.create_view("every", "SELECT *, id + 1 FROM orders")
    shop.create_view("sums", "SELECT sum(amount) AS total FROM every")
    shop.create_view("most", "SELECT (SELECT max(id) FROM orders)")
    assert shop.preview("SELECT most.* FROM q2, most").rows == [[3]]
    shop.create_view("wide", "PIVOT customers ON country IN ('DE', 'FR') USING count(*)")
    assert names(shop, "wide") == ["Id", "Name", "Email", "DE", "FR"]
    alter("ALTER TABLE orders RENAME Amount TO paid")
    shop.scan("app.db")
    assert names(shop, "every") == ["id", "customer_id", "paid", "(id + 1)"]
    assert [each.name for each in shop.views().views if each.broken] == ["sums"]
    shop.forget("app.db")
    assert "no longer there" in shop.view("every").problems[0].message
    with pytest.raises(LinealError, match="every reads orders, which is no longer there"):
        shop.preview("sums")


def test_a_breaking_change_needs_force_also_when_going_back(shop):
    first = shop.create_view("base", "SELECT id FROM orders").revision
    shop.create_view("base", "SELECT id, amount FROM orders", replace=True)
    shop.create_view("star", "FROM base")
    shop.create_view("sums", "SELECT sum(amount) AS total FROM star")
    for sql in ("SELECT id FROM orders", "SELECT id, [amount] AS amount FROM orders"):
        with pytest.raises(BreakingChangeError) as raised:
            shop.create_view("base", sql, replace=True)
        assert [each.partition(":")[0] for each in raised.value.candidates] == ["sums"]
    with pytest.raises(LinealError, match="base -> sums -> star -> base"):
        shop.create_view("base", "FROM sums", replace=True)
    with pytest.raises(BreakingChangeError, match="star: reads base"):
        shop.drop_view("base")
    with pytest.raises(LinealError, match="breaking"):
        shop.rollback("base", apply=True)
    shop.create_view("base", "SELECT id::text AS id, amount, 1 AS x FROM orders", replace=True)
    assert [each.type for each in shop.view("star").columns] == ["VARCHAR", "DOUBLE", "INTEGER"]
    assert shop.rollback("base", to=first, apply=True, force=True).applied
    assert names(shop, "star") == ["id"]


def test_a_dashboard_on_the_gateway_is_a_dependant(shop):
    shop.create_view("base", "SELECT id, amount FROM orders")
    gateway = "class='mysql' server='127.0.0.1' port='3307' dbname='lineal'"
    source = tableau.source(
        tableau.table("base", "[base]"),
        "base.amount",
        tableau.calculation("c", "[amount] * 2", "Double"),
        connection=gateway,
    )
    write({"sales.twb": tableau.workbook(source)})
    shop.scan("sales.twb")
    with pytest.raises(BreakingChangeError, match=r"Shop: names base\.amount"):
        shop.create_view("base", "SELECT id FROM orders", replace=True)


def test_it_has_a_history_that_outlives_it(shop, cli):
    write({"next.sql": "\ufeffSELECT id\r\nFROM orders WHERE id > 1;\r\n"})
    first = cli("view", "create", "ids", "SELECT id FROM orders", "--format", "json").json
    assert cli("view", "preview", "ids", "--limit", "2").out.split() == [
        "id",
        "1",
        "2",
        "2",
        "rows",
    ]
    explained = cli("view", "preview", "FROM ids WHERE id = 2", "--explain").out
    assert "orders: SELECT" in explained
    assert "Recent queries" in cli("view", "replace", "ids", "next.sql").out
    assert "Nothing changed" in cli("view", "replace", "ids", "next.sql").out
    assert cli("view", "replace", "other", "next.sql").status == 2
    assert [c.kind for c in shop.compare(first["revision"]).diff.changes] == ["rows-changed"]
    assert cli("view", "drop", "ids").status == 0
    assert "No virtual datasets" in cli("view", "list").out
    assert "SELECT id FROM orders" in cli("view", "show", "ids", "--as-of", first["revision"]).out
    assert "WHERE id > 1" in cli("history", "ids").out
    assert len(shop.versions("ids").versions) == 3
    assert "Restored ids" in cli("rollback", "ids", "--apply").out
    assert shop.preview("ids").rows == [[2], [3]]
    assert [each.action for each in shop.audit_log().entries][:2] == ["create_view", "drop_view"]


def test_exports_are_safe_whole_and_logged(shop):
    shop.create_view(
        "odd",
        """SELECT name AS "=n", -id AS minus, [id] AS list, 'nan'::double AS f, 1.50 AS d,
        DATE 'infinity' AS day, 9007199254740993 AS big FROM customers WHERE id = 2""",
    )
    big = 9007199254740993
    assert shop.preview("odd").rows == [["=cmd()", -2, "[2]", "nan", "1.50", "infinity", f"{big}"]]
    assert [shop.export_view("odd", f"o.{e}").rows for e in ("csv", "jsonl", "parquet")] == [1] * 3
    assert Path("o.csv").read_text().split() == [
        "'=n,minus,list,f,d,day,big",
        f"'=cmd(),-2,[2],nan,1.50,infinity,{big}",
    ]
    for file in ("o.jsonl", "o.parquet"):
        row = duckdb.sql(f"""SELECT "=n", list, big FROM '{file}'""").fetchall()
        assert row == [("=cmd()", [2], big)]
    assert shop.audit_log(action="export").entries[0].subject == "odd"
    assert shop.queries("odd", application="lineal export").queries
    before = {each: each.read_bytes() for each in Path().glob("o.*")}
    shop.suspend_view("odd")
    with pytest.raises(LinealError, match="suspended"):
        shop.export_view("odd", "o.csv")
    assert {each: each.read_bytes() for each in Path().glob("o.*")} == before
    assert not list(Path().glob(".lineal-*"))


@pytest.mark.parametrize("link", ["postgresql://ana:hunter2@db/shop", "host=db;password=hunter2"])
def test_sql_that_was_shown_masked_cannot_replace_its_secret(shop, link):
    sql = f"SELECT id, '{link}' AS link FROM orders"
    shop.create_view("links", sql)
    with pytest.raises(LinealError, match="shown masked"):
        shop.create_view("links", f"{redacted(sql)} LIMIT 1", replace=True)
    assert "hunter2" in shop.preview("links").rows[0][1]
