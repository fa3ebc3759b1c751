import duckdb
import pytest

from lineal.model.errors import LinealError
from tests.projects import write

FILES = {
    "sql/tables.sql": """
CREATE TABLE raw.payments (id int, order_id int, amount_cents int, status text);
CREATE TABLE raw.orders (id int, region text, status text);
CREATE TABLE raw.returns (id int, reason text);
""",
    "sql/revenue.sql": """
CREATE VIEW revenue AS
SELECT o.region, sum(p.amount_cents / 100) AS revenue
FROM raw.payments p JOIN raw.orders o ON o.id = p.order_id
WHERE p.status <> 'void' GROUP BY 1
""",
    "sql/others.sql": """
CREATE VIEW largest AS
SELECT o.region, max(p.amount_cents) AS revenue
FROM raw.payments p JOIN raw.orders o ON o.id = p.order_id
WHERE p.status = 'paid' GROUP BY 1;
CREATE VIEW a_orders AS SELECT id FROM raw.orders;
CREATE VIEW b_orders AS SELECT id FROM raw.orders;
CREATE VIEW returned AS SELECT id FROM raw.returns;
CREATE VIEW board AS SELECT sum(revenue) AS total FROM revenue;
""",
}
REWORDED = """
with pay as (select * from {{ ref('payments') }} where STATUS != 'void')
select x.region, SUM((pay.amount_cents / 100)) as revenue
from {{ source('raw', 'orders') }} as x inner join pay on pay.order_id = x.id group by x.region
"""


@pytest.fixture
def scanned(local):
    write(FILES)
    local.scan("sql", dialect="postgres")
    return local


def test_a_reworded_copy_finds_its_original_and_changes_nothing(lineal):
    write(FILES | {"new.sql": REWORDED.replace("\n", "\r\n").encode("utf-16")})
    lineal.scan("sql", dialect="postgres")
    first, second, *_ = lineal.similar_to_file("new.sql").matches
    assert (first.name, first.score, first.file) == ("revenue", 1, "sql/revenue.sql")
    assert "Has the same filter: p.status <> 'void'." in first.reasons
    assert "Has the same expression: sum(p.amount_cents / 100) AS revenue." in first.reasons
    assert (first.read_by, first.lacks) == (["board"], [])
    assert second.name == "largest"
    assert sorted(second.logic) == ["grouping: region", "join: o.id = p.order_id"]
    assert len(lineal.revisions().revisions) == 1


def test_a_dataset_or_its_file_does_not_find_itself(scanned, cli):
    for subject in ("revenue", "sql/revenue.sql"):
        found = cli("similar", subject, "--limit", "1", "--format", "json").json
        assert [match["name"] for match in found["matches"]] == ["largest"]
    assert "It is downstream of this one already." in cli("similar", "revenue").out
    assert "nope.sql does not exist" in cli("similar", "nope.sql").err


def test_a_rare_source_weighs_more_than_a_hub(scanned):
    found = scanned.similar(sql="SELECT o.id FROM raw.orders o, raw.returns r WHERE r.id = o.id")
    assert found.matches[0].name == "returned"


@pytest.mark.parametrize("name", ["new.csv", "new.jsonl", "new.parquet", "new.sql"])
def test_columns_alone_find_sources_and_what_hangs_on_them(scanned, name):
    if name == "new.sql":
        write({name: 'CREATE TABLE paypal (id int, "Order ID" int, amount_cents int, fee int)'})
    else:
        duckdb.sql(f"""COPY (SELECT 1 ID, 2 "Order ID", 3 amountCents, 4 fee) TO '{name}'""")
    found = scanned.similar_to_file(name)
    first = found.matches[0]
    assert (found.compared, first.name, first.lacks) == ("sources", "raw.payments", ["fee"])
    assert (first.read_by, first.downstream) == (["largest", "revenue"], 3)


@pytest.mark.parametrize("content", ["", "SELEC FROM (", "-- only a comment"])
def test_a_file_with_nothing_to_compare_is_refused(scanned, content):
    write({"new.sql": content})
    with pytest.raises(LinealError, match="nothing to compare"):
        scanned.similar_to_file("new.sql")


def test_a_model_that_needs_dbt_is_compared_by_its_sources_and_scores_low(scanned):
    [match] = scanned.similar(sql="{{ dbt_utils.deduplicate(ref('returns'), 'id') }}").matches
    assert (match.name, match.score) == ("returned", 0.3)
