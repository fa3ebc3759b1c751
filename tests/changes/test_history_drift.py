import duckdb
import pytest

from lineal.sql.stored_types import stored_otherwise
from tests.projects import write

CODE = """
CREATE TABLE orders (id int, total numeric(10, 2), note text, placed timestamp, planned text);
CREATE TABLE same (id integer, name varchar(20), price numeric);
CREATE VIEW big AS SELECT id FROM orders WHERE total > 9;
"""


def test_code_and_catalog_are_compared(local, cli):
    deployed = CODE.replace("planned text", "extra int").replace("(10, 2)", "(12, 2)")
    with duckdb.connect("shop.duckdb") as database:
        database.execute(deployed.replace("total > 9", "note <> ''"))
    undeployed = "CREATE TABLE soon (a int); CREATE TABLE elsewhere.t (a int);"
    write({"sql/all.sql": CODE + undeployed})
    local.scan("sql", dialect="duckdb", database="shop")
    assert "Nothing to compare" in cli("drift", "--strict").out
    local.scan("shop.duckdb")
    found = local.drift()
    big, orders, soon = found.datasets
    assert (found.compared, soon.name, soon.missing) == (4, "shop.main.soon", True)
    assert (orders.only_in_code, orders.only_in_database) == (["planned"], ["extra"])
    assert [(each.column, each.database) for each in orders.types] == [("total", "DECIMAL(12,2)")]
    assert "orders.total" in big.differences[0]
    assert ("total > 9" in big.code_sql, "note" in big.database_sql) == (True, True)
    assert [cli("drift", *name, "--strict").status for name in ([], ["big"], ["same"])] == [1, 1, 0]
    assert cli("drift").status == 0


@pytest.mark.parametrize(
    ("declared", "stored", "dialect", "differs"),
    [
        ("serial", "integer", "postgres", False),
        ("varchar(20)", "character varying(20)", "postgres", False),
        ("timestamp", "timestamp without time zone", "postgres", False),
        ("int", "NUMBER(38,0)", "snowflake", False),
        ("boolean", "tinyint(1)", "mysql", False),
        ("float", "double precision", "postgres", False),
        ("int", "bigint", "postgres", True),
        ("varchar(20)", "character varying(30)", "postgres", True),
        ("text", "NUMBER(38,0)", "snowflake", True),
    ],
)
def test_a_respelt_type_is_no_drift(declared, stored, dialect, differs):
    assert stored_otherwise(declared, stored, dialect) is differs
