import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal

import duckdb
import pytest

from lineal import LinealError
from lineal.sql.virtual.guard import checked

TABLES = {("t",): "id0", ("s", "t"): "id1", ("s", "é u"): "id2"}
ROWS = ["(1, 10), (2, 20), (2, 30)", "(2, 5), (3, 6)", "(7, 8)"]


@pytest.fixture(scope="module")
def databases():
    """One with the tables under their names, and one with them only under their ids."""
    with duckdb.connect() as named, duckdb.connect() as hidden:
        named.execute("CREATE SCHEMA s")
        for (parts, id), rows in zip(TABLES.items(), ROWS, strict=True):
            for connection, name in ((named, '"."'.join(parts)), (hidden, id)):
                connection.execute(f'CREATE TABLE "{name}" AS FROM (VALUES {rows}) v(a, b)')
        yield named, hidden


@pytest.mark.parametrize(
    "sql",
    [
        "select a+1, count(*), 'é' from t group by all; -- done",
        'FROM s /* here */ . "é u" SELECT "é u".a',
        'select 1 from"t"where a = 1',
        "\ufeffselect\u00a0'\u00a0' x, a\u2003from\u00a0t\u2003y",
        "table t",
        "from x: s.t select x.a",
        "select s.t.a, t.b from s.t where exists (from s.t i where i.a = s.t.a)",
        "select main.t.a from t",
        "select t.* exclude (a) from t",
        "from t window w as (partition by a order by b) qualify row_number() over w = 1",
        "pivot t on a in (1, 2) using sum(b)",
        "unpivot t on a, b",
        "select list_transform([a, b], lambda x: x + 1) l from t",
        "from t, lateral (select t.a + u.a c from s.t u), (values (1)) v(z), range(2), unnest([1])",
        "from (t join s.t u using (a)) j",
        "from t tablesample 100 percent",
        "with t as (select a + 1 a from t) from t",
        "with x as (from t), t as (select 9) from x",
        "with T as (select 9) from t, s.t u",
        "from (with t as (select 9) from t) x, t",
        "(with t as (select 8, 9) from t) union all from t",
        "with t as (select 1 n) from t union all from t limit 5",
        "with x as (with t as (select 9) from t) from x, t",
        "with recursive t as (select a from s.t union select a + 1 from t where a < 4) from t",
        "with recursive n(i) using key (i) as (select 1 union all select 2 from recurring.n"
        " where false) from n",
    ],
)
def test_a_renamed_query_gives_the_same_columns_and_rows(databases, sql):
    query = checked(sql)
    renamed = query.renamed({parts: TABLES[parts] for parts in query.tables})
    expected, got = (c.sql(text) for c, text in zip(databases, (sql, renamed), strict=True))
    assert got.columns == expected.columns
    assert sorted(got.fetchall()) == sorted(expected.fetchall())


def test_tables_of_one_name_in_two_schemas_stay_apart(databases):
    query = checked("select a.t.b, s.t.b from a.t join s.t on a.t.a = s.t.a order by 1")
    renamed = query.renamed({("a", "t"): "id0", ("s", "t"): "id1"})
    assert databases[1].sql(renamed).fetchall() == [(20, 5), (30, 5)]


@pytest.mark.parametrize(
    ("sql", "table"),
    [
        ("from 'data.csv'", ("data.csv",)),
        ("from duckdb_views", ("duckdb_views",)),
        ("select (select 1 from information_schema.tables)", ("information_schema", "tables")),
        ("with id0 as (from id0) from id0", ("id0",)),
        ("with recursive id0 as (from id0) from id0", ("id0",)),
        ("with recursive id0 as (from id0 union from id0) from id0", ("id0",)),
        ("with x as (from id0), id0 as (select 1) from x", ("id0",)),
        ("with id0 as (select 1) from main.id0", ("main", "id0")),
        ('with "É" as (select 1) from "é"', ("é",)),
        ("from range((select count(*) from id0))", ("id0",)),
        ("select 1 limit (from id0)", ("id0",)),
        ("select sum(1) over (order by (from id0))", ("id0",)),
        ("select * replace ((from id0) as a) from (select 1 a)", ("id0",)),
        ("pivot (select 1 a) on a in (1) using sum((from id0))", ("id0",)),
        ("select 1 /* /* */ from t */ from id0", ("id0",)),
        ("select '\\' from id0 --'", ("id0",)),
    ],
)
def test_whatever_is_no_cte_is_a_table_to_look_up(sql, table):
    assert checked(sql).tables == (table,)


@pytest.mark.parametrize(
    "sql",
    [
        *("", "select 1; select 2", "select 1\0; drop table t", "select '\ud800'"),
        *("copy t to 'x'", "attach 'x'", "install json", "load json", "set threads = 1"),
        *("pragma version", "call pragma_version()", "explain select 1", "create table x (a int)"),
        *("show tables", "from (show all tables)", "describe t", "summarize t"),
        "with x as (delete from t returning *) from x",
        "with x as (insert into t values (1) returning *) from x",
        *("from read_csv('x')", "from query('select 1')", "from query_table('t')"),
        *("from t, lateral glob('*')", "select (from duckdb_settings())", "from x.range(1)"),
        *("select CURRENT_SETTING('threads')", "select ('threads').current_setting()"),
        *("select system.main.\"getenv\"('HOME')", "select json_serialize_plan('from t')"),
        *("select [getvariable(x) for x in ['a']]", "select setseed(0)", "select current_query()"),
        *("from t at (version => 1)", "pivot t on a using sum(b)"),
        pytest.param("select " + "(" * 3000 + "1" + ")" * 3000, id="deep"),
        pytest.param("select 1" + " " * 2**20, id="long"),
    ],
)
def test_anything_but_reading_tables_is_refused(sql):
    with pytest.raises(LinealError):
        checked(sql)


def test_every_macro_of_duckdb_that_reads_its_catalog_is_refused(databases):
    listed = "SELECT function_name, macro_definition FROM duckdb_functions()"
    macros = databases[0].sql(f"{listed} WHERE function_type = 'macro'").fetchall()
    reading = [n for n, body in macros if re.search(r"duckdb_|pragma_|current_setting", body)]
    assert reading
    for name in reading:
        with pytest.raises(LinealError, match="is not allowed"):
            checked(f"select {name}(1)")


def test_a_cte_cannot_stand_in_for_a_dataset():
    with pytest.raises(LinealError, match="cannot be called id0"):
        checked("with ID0 as (select 1) from t").renamed({("t",): "id0"})


def test_a_syntax_error_names_its_line():
    with pytest.raises(LinealError, match=r"line 2.*frm"):
        checked("select 1\nx frm t")


def test_parameters_are_counted():
    assert checked("select ?, '?' from t where a = ?").parameters == 2


@pytest.mark.parametrize(
    "value",
    [
        *(None, True, -5, 2**70, 0.1, float("inf"), Decimal("-1.50"), Decimal("1E+3")),
        *("é') from secrets --", "\\", "\u00a0?", b"\0'\\", date(2024, 1, 31), time(1, 2, 3, 4)),
        *(datetime(2024, 1, 31, 1, 2, 3, 4), timedelta(seconds=5, microseconds=1)),
    ],
)
def test_a_parameter_filled_in_keeps_its_value(databases, value):
    filled = checked(checked("select 'é?', -?, ?").filled([-1, value]))
    assert not filled.tables
    assert databases[0].sql(filled.sql).fetchall() == [("é?", 1, value)]


@pytest.mark.parametrize("values", [[[1]], ["\0"], [1, 2], ["x" * 2**20]])
def test_other_parameters_stay_bound(values):
    assert checked("select ?").filled(values) is None
