"""Erasure plans: what they list, in which order, and when they give SQL."""

import io
import sqlite3
from contextlib import closing
from pathlib import Path

import duckdb
import pytest

from lineal import Lineal, LinealError
from tests import events
from tests.projects import write

TABLES = """
CREATE TABLE customers (id int PRIMARY KEY, email text, name text, referrer int);
CREATE TABLE orders (id int, customer_id int, total int, status text);
CREATE TABLE suppliers (id int, name text);
"""


def scan(lineal, dialect="duckdb", **scripts):
    write({f"sql/{name}.sql": sql for name, sql in ({"tables": TABLES} | scripts).items()})
    lineal.scan("sql", dialect=dialect)


def by_name(plan):
    return {place.name.rpartition(".")[2]: place for place in plan.places}


def planned(lineal, sql="", key="customers.id"):
    scan(lineal, made=sql)
    return by_name(lineal.erasure(key))


def where(place):
    return place.rows and place.rows.sql.partition(" WHERE ")[2].replace('"', "")


@pytest.mark.parametrize(
    ("query", "holds", "condition"),
    [
        ("SELECT id AS who, name FROM customers", "clear", "t.who = :subject"),
        ("SELECT md5('c' || id) AS h FROM customers", "hashed", "t.h = MD5(('c' || :subject))"),
        (
            "WITH a AS (SELECT trim(email) e FROM customers) SELECT md5(e) AS h FROM a",
            "hashed",
            "t.h IN (SELECT MD5(TRIM(t1.email)) FROM customers t1 WHERE t1.id = :subject)",
        ),
        ("SELECT name FROM customers", "clear", None),
        ("SELECT id, to_json(c) AS o FROM customers c", "clear", "t.id = :subject"),
        ("SELECT id % 10 AS id, name FROM customers", "clear", None),
        ("SELECT md5(id || random()) AS id FROM customers", "hashed", None),
        ("SELECT max(id) AS id, string_agg(name) AS names FROM customers", "clear", None),
        ("SELECT count(*) AS n, avg(id) AS mean FROM customers", "aggregates", None),
        ("SELECT name, count(*) AS n FROM customers GROUP BY 1", "clear", None),
        ("SELECT id, count(*) AS n FROM customers GROUP BY 1", "clear", "t.id = :subject"),
        ("SELECT id, name FROM customers UNION ALL SELECT * FROM suppliers", "clear", None),
        ("SELECT coalesce(c.id, s.id) AS id FROM customers c, suppliers s", "clear", None),
    ],
)
def test_what_a_copy_holds_and_how_it_is_searched(local, query, holds, condition):
    place = planned(local, f"CREATE TABLE copy AS {query}")["copy"]
    assert (place.holds, where(place)) == (holds, condition)
    assert condition or place.notes or holds == "aggregates"


def test_rows_that_a_join_ties_to_the_subject_go_before_the_subject(local):
    joined = "SELECT c.name, o.total FROM customers c JOIN orders o ON o.customer_id = c.id"
    places = planned(local, f"CREATE TABLE sales AS {joined}")
    assert [places[name].step for name in ("orders", "customers", "sales")] == [1, 2, 3]


def test_values_in_another_persons_row_make_the_sql_incomplete(local):
    places = planned(
        local,
        "CREATE TABLE pairs AS SELECT c.id, r.name AS referrer_name "
        "FROM customers c JOIN customers r ON r.id = c.referrer",
    )
    assert (where(places["pairs"]), places["pairs"].rows.complete) == ("t.id = :subject", False)
    assert where(places["customers"]) == "t.id = :subject"
    assert "referrer" in places["customers"].notes[0]


@pytest.mark.parametrize(
    "evidence",
    [
        "ALTER TABLE orders ADD CONSTRAINT buyer FOREIGN KEY (customer_id) REFERENCES customers",
        "SELECT total FROM orders o, customers c WHERE o.customer_id = c.id; SELECT 1",
        "CREATE VIEW v AS SELECT total FROM orders WHERE customer_id IN (SELECT id FROM customers)",
        "UPDATE orders SET status = c.name FROM customers c WHERE c.id = orders.customer_id",
    ],
)
def test_a_reference_is_followed_to_what_derives_from_it(local, evidence):
    scan(
        local,
        evidence=evidence,
        totals="CREATE TABLE totals AS SELECT id, total FROM orders",
        daily="CREATE TABLE daily AS SELECT status, sum(total) AS total FROM orders GROUP BY 1",
        statuses="CREATE TABLE statuses AS SELECT DISTINCT status FROM orders",
    )
    places = by_name(local.erasure("customers.id"))
    assert where(places["orders"]) == "t.customer_id = :subject"
    assert places["totals"].rows.through == ["orders"]
    assert [places[name].holds for name in ("daily", "statuses")] == ["aggregates", "clear"]
    assert "suppliers" not in places


def test_tables_that_refer_to_each_other_are_searched_both_ways(local):
    places = planned(
        local,
        """
        CREATE TABLE bills (id int, buyer int REFERENCES customers, charge int);
        CREATE TABLE charges (id int, payer int REFERENCES customers, bill int);
        CREATE VIEW v AS SELECT 1 FROM bills b JOIN charges c ON b.charge = c.id OR c.bill = b.id;
        """,
    )
    found = [
        (places[name].rows.through, places[name].rows.complete) for name in ("bills", "charges")
    ]
    assert found == [(["charges"], True), (["bills"], True)]


def test_a_column_that_only_looks_like_a_reference_is_a_gap(local):
    scan(local)
    plan = local.erasure("customers.id")
    assert [place.name for place in plan.places] == ["customers"]
    assert [(gap.kind, gap.dataset) for gap in plan.gaps] == [("possible-reference", "orders")]


def test_a_join_makes_no_shared_table_the_subjects(local):
    places = planned(
        local,
        """
        CREATE TABLE customer_suppliers (customer_id int REFERENCES customers, supplier_id int);
        CREATE VIEW a AS SELECT name FROM customer_suppliers JOIN suppliers s ON s.id = supplier_id;
        CREATE VIEW parties AS SELECT id FROM customers UNION ALL SELECT id FROM suppliers;
        CREATE VIEW b AS SELECT c.name FROM parties JOIN customers c USING (id);
        CREATE VIEW c AS WITH p AS (SELECT id FROM customers UNION ALL SELECT id FROM suppliers)
          SELECT c.name FROM p JOIN customers c USING (id);
        CREATE TABLE notes (owner_id int, owner_type text, body text);
        CREATE VIEW d AS SELECT body FROM notes JOIN customers
          ON id = owner_id AND owner_type = 'c';
        """,
    )
    assert "suppliers" not in places
    assert places["parties"].rows is None
    assert (places["notes"].relation, places["notes"].rows) == ("reference", None)


def test_a_key_far_down_leads_to_the_copies_above_it_and_beside_it(local):
    places = planned(
        local,
        """
        CREATE TABLE regions (code text, label text);
        CREATE TABLE dim AS SELECT lower(email) AS mail, label FROM customers, regions;
        CREATE TABLE audience AS SELECT sha256(lower(email)) AS h FROM customers;
        """,
        "dim.mail",
    )
    assert [(n, p.relation, p.action, p.step) for n, p in places.items()] == [
        ("customers", "upstream", "delete", 1),
        ("audience", "derived", "rebuild", 2),
        ("dim", "subject", "rebuild", 2),
    ]
    assert where(places["customers"]) == "LOWER(t.email) = :subject"
    assert where(places["audience"]) == "t.h = SHA256(:subject)"
    assert [gap.dataset for gap in local.erasure("dim.mail").gaps] == ["regions", "orders"]


def test_a_surrogate_key_finds_the_facts_of_a_star(local):
    places = planned(
        local,
        """
        CREATE TABLE dim_customer AS SELECT row_number() OVER () AS customer_sk, id FROM customers;
        CREATE TABLE sales AS SELECT customer_sk, total
          FROM orders JOIN dim_customer d ON d.id = customer_id;
        """,
    )
    assert (places["sales"].rows.through, places["sales"].rows.complete) == (["dim_customer"], True)


def test_what_was_fed_in_the_past_stays_with_what_lies_below_it(lineal):
    scripts = {
        "old": "CREATE TABLE old AS SELECT id, email FROM customers",
        "below": "CREATE TABLE below AS SELECT id, email FROM old",
        "lone": "CREATE TABLE lone AS SELECT id FROM customers",
        "log": "INSERT INTO log (h, name) SELECT md5(id::text), name FROM customers",
        "wrong": "CREATE TABLE wrong AS SELECT name FROM customers",
    }
    scan(lineal, **scripts)
    lineal.unlink("customers", "wrong", reason="Made up.")
    for name in ("old", "lone", "wrong"):
        Path(f"sql/{name}.sql").unlink()
    scan(lineal, log="INSERT INTO log (h) SELECT sha256(id::text) FROM customers")
    plan = lineal.erasure("customers.id")
    places = by_name(plan)

    assert {name for name, place in places.items() if place.fed_until} == {"old", "below", "lone"}
    assert (places["lone"].action, where(places["lone"])) == ("delete", "t.id = :subject")
    assert places["old"].step < places["below"].step
    assert where(places["log"]).count(" OR ") == 1
    assert places["log"].notes == ["Earlier code also gave it the subject's values in name."]
    assert not any(place.fed_until for place in lineal.as_of(1).erasure("customers.id").places)


def test_a_forgotten_source_and_a_merged_name_keep_their_copies(local):
    scan(local)
    write({"old/a.sql": "CREATE TABLE extract AS SELECT id FROM clients"})
    local.scan("old", dialect="duckdb")
    local.merge("clients", "customers")
    local.forget("old")
    assert by_name(local.erasure("customers.id"))["extract"].fed_until


def test_older_runs_and_reported_columns_count(local):
    def copied(name, *kinds):
        lineage = events.column_lineage(id=[events.column("crm.people.id", *kinds)])
        return events.dataset(name, columnLineage=lineage)

    people = events.dataset("crm.people", schema=events.schema("id:int"))
    dump = events.dataset("dump/people.csv", "s3://lake")
    local.ingest(
        [
            events.event("export", minute=1, run=1, inputs=[people], outputs=[dump]),
            events.event("export", minute=2, run=2, inputs=[people], outputs=["crm.blind"]),
            events.event("a", inputs=[people], outputs=[copied("crm.sure", "DIRECT/IDENTITY")]),
            events.event("b", inputs=[people], outputs=[copied("crm.vague")]),
        ]
    )
    places = by_name(local.erasure("people.id"))
    assert places["csv"].fed_until.isoformat() == events.at(1)
    assert (places["blind"].holds, places["blind"].rows) == ("unknown", None)
    assert [places[name].rows.complete for name in ("sure", "vague")] == [True, False]


def test_a_log_shows_references_exports_and_copies_made_once(local):
    statements = (
        "SELECT total FROM orders o JOIN customers c ON c.id = o.customer_id WHERE c.id = 4",
        "COPY (SELECT email FROM customers) TO '/srv/mails.csv'",
        "CREATE TABLE backup AS SELECT * FROM customers",
    )
    lines = (
        f"2026-03-01 12:00:0{n} UTC [7] ann@shop LOG:  statement: {sql}"
        for n, sql in enumerate(statements)
    )
    write({"log/postgresql.log": "\n".join(lines) + "\n", "log/tables.sql": TABLES})
    local.scan("log", dialect="postgres", database="shop")
    places = by_name(local.erasure("customers.id"))
    assert "a join in a logged query" in places["orders"].reason
    assert "a logged export by ann" in places["csv"].reason
    assert (places["backup"].action, where(places["backup"])) == ("delete", "t.id = :subject")


def test_cycles_and_foreign_keys_against_the_flow_are_said(local):
    places = planned(
        local,
        """
        CREATE TABLE a (id int REFERENCES customers, name text);
        INSERT INTO a SELECT id, name FROM customers;
        INSERT INTO b (id, name) SELECT id, name FROM a;
        INSERT INTO a SELECT id, name FROM b;
        """,
    )
    assert [place.step for place in places.values()] == [1, 2, 2]
    assert places["customers"].notes == [
        "The foreign key on a.id would refuse. In the same transaction, first delete those rows."
    ]
    assert places["a"].notes == ["a, b feed each other: stop their jobs."]
    assert places["b"].rows.complete


def test_only_what_one_script_makes_anew_is_rebuilt(local):
    scan(
        local,
        made="""
        CREATE TABLE IF NOT EXISTS once AS SELECT id FROM customers;
        DROP TABLE IF EXISTS again; CREATE TABLE IF NOT EXISTS again AS SELECT id FROM customers;
        CREATE TABLE history AS SELECT id FROM customers;
        """,
        daily="INSERT INTO history SELECT id FROM customers",
    )
    places = by_name(local.erasure("customers.id"))
    assert [places[n].action for n in ("once", "again", "history")] == [
        "delete",
        "rebuild",
        "delete",
    ]


def test_an_id_is_looked_up_past_an_ephemeral_model(local):
    with duckdb.connect("w.duckdb") as database:
        database.execute(f"{TABLES} CREATE TABLE log (order_id int)")
    write(
        {
            "dbt_project.yml": "name: p\nprofile: p\n",
            "profiles.yml": "p: {target: d, outputs: {d: {type: duckdb, path: w.duckdb}}}\n",
            "models/stg_orders.sql": "{{ config(materialized='ephemeral') }} SELECT o.id AS "
            "order_id, customer_id FROM w.main.orders o",
            "models/log.sql": "SELECT order_id FROM {{ ref('stg_orders') }} "
            "JOIN w.main.customers c ON c.id = customer_id",
        }
    )
    local.scan(".", "w.duckdb")
    assert by_name(local.erasure("customers.id"))["log"].rows.through == ["w.main.orders"]


def test_extracts_feature_sets_and_models_have_actions_of_their_own(local):
    def source(name, extract):
        return f"""<datasource name='{name}'><connection class='postgres' dbname='shop'>
          <relation name='c' table='[public].[customers]' type='table'/><metadata-records>
          <metadata-record class='column'><remote-name>email</remote-name>
          <local-name>[email]</local-name><parent-name>[c]</parent-name></metadata-record>
          </metadata-records></connection><extract enabled='{extract}'/></datasource>"""

    sources = source("live", "false") + source("kept", "true")
    write(
        {
            "tables.sql": TABLES,
            "book.twb": f"<workbook><datasources>{sources}</datasources></workbook>",
            "ml.lineal.yml": "feature_sets: [{name: traits, data: customers, features: [name]}]\n"
            "models: [{name: churn, data: customers, features: [traits]}]\n",
        }
    )
    local.scan(".", dialect="postgres", database="shop")
    places = by_name(local.erasure("customers.id"))
    assert {name: (place.action, place.step) for name, place in places.items()} == {
        **{"customers": ("delete", 1), "kept": ("refresh", 2), "live": ("nothing", None)},
        **{"traits": ("refresh", 2), "churn": ("retrain", 3)},
    }


def test_bi_tools_that_load_data_are_apart_from_those_that_do_not(local):
    def power_bi(mode):
        source = 'Csv.Document(File.Contents("people.csv"))'
        return (
            f"table {mode}\n\tcolumn id\n\t\tsourceColumn: id\n\n\tpartition p = m\n"
            f"\t\tmode: {mode}\n\t\tsource = Table.PromoteHeaders({source})\n"
        )

    tables = {
        f"M.SemanticModel/definition/tables/{m}.tmdl": power_bi(m)
        for m in ("import", "directQuery")
    }
    script = (
        "Loaded: LOAD id, name FROM [people.csv] (txt);\nSTORE Loaded INTO [lib://q/p.qvd] (qvd);"
    )
    write(tables | {"M.SemanticModel/definition/model.tmdl": "model Model\n", "app.qvs": script})
    write({"people.csv": "id,name\n1,Ann\n"})
    local.scan(".")
    actions = {
        name: place.action for name, place in by_name(local.erasure("people.csv.id")).items()
    }
    assert actions == {
        **{"csv": "delete", "directQuery": "nothing"},
        **dict.fromkeys(("import", "Loaded", "qvd"), "refresh"),
    }


@pytest.mark.parametrize(
    ("dialect", "sql"),
    [
        ("snowflake", """SELECT * FROM "CUSTOMERS" t WHERE t."EMAIL" = 'é\\\\\\''"""),
        ("bigquery", "SELECT * FROM `customers` t WHERE t.`email` = 'é\\\\\\''"),
        ("mysql", "SELECT * FROM `customers` t WHERE t.`email` = 'é\\\\'''"),
        ("tsql", """SELECT * FROM "customers" t WHERE t."email" = N'é\\'''"""),
        ("", None),
    ],
)
def test_names_and_values_are_quoted_for_the_dialect(local, dialect, sql):
    scan(local, dialect)
    (place,) = local.find_subject("customers.email", "é\\'").places
    assert (place.rows and place.rows.sql) == sql


def test_bad_input_is_refused_without_repeating_the_value(local, cli):
    scan(local)
    with pytest.raises(LinealError, match="holds numbers") as refused:
        local.find_subject("customers.id", "1 OR secret")
    assert "secret" not in f"{refused.value.message}{refused.value.hint}"
    assert "customers.email" in cli("erasure", "customers").err
    assert cli("erasure", "customers.id", "--count").status == 2
    assert cli("erasure", "customers.email", "--subject", " ").status == 2


def test_counting_through_a_server_leaves_no_trace_of_the_subject(server, space, cli, monkeypatch):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(
            f"{TABLES} INSERT INTO customers VALUES (1, 'zq7@x.org', 'A', NULL), (2, 'b', 'B', 1);"
            "CREATE VIEW loose AS SELECT trim(id) AS id FROM customers;"
        )
    Lineal(server.url, space=space).scan("shop.db")
    store = ("--store", server.url, "--space", space)
    monkeypatch.setattr("sys.stdin", io.StringIO("zq7@x.org\n"))
    plan = cli(
        "erasure", "customers.email", "--subject", "-", "--count", "--format", "json", *store
    )
    assert [place["rows"]["count"] for place in plan.json["places"]] == [1, 1]
    ran = cli("erasure", "customers.email", "--subject", "zq7@x.org", "-o", "plan.html", *store)
    assert (ran.status, "zq7" in Path("plan.html").read_text()) == (0, True)

    asked = {"key": "customers.email", "subject": "zq7@x.org", "count": True}
    answer = server.http.post("/api/find-subject", json=asked, params={"space": space}).json()
    assert "does not list" in answer["places"][0]["notes"][0]
    assert "zq7" not in str(server.log()) + str(Lineal(server.url, space=space).audit_log())
