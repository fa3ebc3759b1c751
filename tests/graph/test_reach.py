import pytest

from tests.projects import SALES, codes, dotted, effects, write


@pytest.fixture
def sales(lineal):
    write(SALES)
    lineal.scan("sql")
    return lineal


def scanned(lineal, sql, dialect=None):
    write({"a.sql": sql})
    lineal.scan("a.sql", dialect=dialect)
    return lineal


def test_impact_keeps_values_rows_and_mentions_apart(sales):
    assert effects(sales.impact("raw.orders.total")) == {
        "stg.orders.total": "values",
        "mart.revenue.revenue": "values",
        "mart.report.doubled": "values",
    }
    assert effects(sales.impact("stg.orders.status")) == {
        "mart.revenue": "rows",
        "mart.report": "rows",
    }
    assert effects(sales.impact("stg.orders.note")) == {"mart.revenue": "mention"}
    assert effects(sales.impact("stg.orders.id")) == {}


def test_trace_lists_the_columns_that_pick_rows_and_their_sources(sales):
    assert effects(sales.trace("report.doubled")) == {
        **dict.fromkeys(["mart.revenue.revenue", "stg.orders.total", "raw.orders.total"], "values"),
        **dict.fromkeys(["stg.orders.status", "raw.orders.status", "stg.orders.customer"], "rows"),
        **dict.fromkeys(
            ["raw.orders.customer", "raw.customers.id", "raw.customers.region"], "rows"
        ),
    }


def test_each_hop_has_its_expression_place_and_steps(sales):
    answer = sales.trace("revenue.revenue", steps=True)
    source = next(
        node for node in answer.nodes if (node.name, node.column) == ("raw.orders", "total")
    )
    before = answer.nodes[source.parent]
    edge = answer.edges[before.via[0]]

    assert (before.name, before.parent, source.depth) == ("stg.orders", None, 2)
    assert (edge.expression, edge.file, edge.line) == (
        "sum(p.amount) AS revenue",
        "sql/marts.sql",
        6,
    )
    assert [(step.name, step.line) for step in edge.steps] == [("paid.amount", 4), ("revenue", 6)]


def test_datasets_are_walked_at_table_level(sales):
    assert effects(sales.impact("raw.customers")) == {
        "mart.revenue": "values",
        "mart.report": "values",
    }
    assert [(n.name, n.depth) for n in sales.trace("report", depth=2).nodes] == [
        ("mart.revenue", 1),
        ("raw.customers", 2),
        ("stg.orders", 2),
    ]


def test_only_the_limit_truncates(sales):
    assert not sales.impact("raw.orders.total", depth=1).truncated
    cut = sales.impact("raw.orders.total", limit=2)
    assert (len(cut.nodes), cut.truncated) == (2, True)


def test_a_drop_passes_stars_breaks_names_and_leaves_the_rest_stale(sales):
    assert effects(sales.impact("raw.orders.note", drop=True)) == {
        "stg.orders.note": "dropped",
        "mart.revenue": "breaks",
        "mart.report": "stale",
    }
    assert effects(sales.impact("raw.orders.id", drop=True)) == {"stg.orders.id": "dropped"}
    assert effects(sales.impact("raw.customers", drop=True)) == {
        "mart.revenue": "breaks",
        "mart.report": "stale",
    }


def test_a_star_that_is_matched_by_position_breaks(local):
    scanned(
        local,
        """CREATE TABLE t (a int, b int); CREATE TABLE u (a int, b int);
        INSERT INTO u SELECT * FROM t;
        CREATE VIEW filtered AS SELECT * FROM t WHERE b > 0;
        CREATE VIEW below AS SELECT * FROM filtered;""",
    )
    assert effects(local.impact("t.b", drop=True)) == {
        "u": "breaks",
        "filtered": "breaks",
        "below": "stale",
    }


def test_missing_column_lineage_goes_on_at_table_level(lineal):
    scanned(
        lineal,
        """CREATE VIEW v AS SELECT t.k, doubtful FROM t JOIN u ON t.id = u.id;
        CREATE VIEW w AS SELECT doubtful FROM v;""",
    )
    changed = lineal.impact("t.k")
    assert effects(changed) == {"v.k": "values", "v": "unknown", "w": "unknown"}
    assert codes(changed) == ["ambiguous-column"]
    assert effects(lineal.trace("w.doubtful")).items() >= {"t": "unknown", "u": "unknown"}.items()
    assert "unknown" not in effects(lineal.trace("v.k")).values()


def test_a_count_is_traced_to_its_table(local):
    scanned(
        local, "CREATE VIEW v AS SELECT a FROM t WHERE b; CREATE VIEW n AS SELECT count(*) n FROM v"
    )
    assert effects(local.trace("n.n")) == {"v": "rows", "t.b": "rows"}


def test_struct_fields_are_followed_one_by_one(lineal):
    scanned(
        lineal,
        """CREATE TABLE d.t (a INT64, b INT64);
        CREATE VIEW d.packed AS SELECT STRUCT(a AS x, b AS y) AS s FROM d.t;
        CREATE VIEW d.same AS SELECT * FROM d.packed;
        CREATE VIEW d.open AS SELECT s.x, s.y FROM d.same;""",
        "bigquery",
    )
    assert set(effects(lineal.impact("t.a"))) == {"d.packed.s.x", "d.same.s.x", "d.open.x"}
    assert set(effects(lineal.trace("open.y"))) == {"d.same.s.y", "d.packed.s.y", "d.t.b"}
    assert set(effects(lineal.impact("same.s"))) == {"d.open.x", "d.open.y"}
    assert set(effects(lineal.impact("same.s.x"))) == {"d.open.x"}


def test_cycles_end(local):
    scanned(
        local, "INSERT INTO a (x) SELECT x FROM b; INSERT INTO b (x) SELECT x FROM a WHERE x > 0"
    )
    assert effects(local.impact("a.x")) == {"b.x": "values", "b": "rows", "a": "rows"}
    assert local.health().cycles == [["a", "b"]]


def test_a_procedure_is_listed_but_never_walked_through(local):
    scanned(
        local,
        """CREATE PROCEDURE p AS BEGIN
          IF EXISTS (SELECT 1 FROM control WHERE ready = 1) INSERT INTO a (x) SELECT x FROM s
          INSERT INTO b (y) SELECT y FROM other
        END""",
        "tsql",
    )
    assert effects(local.impact("s.x")) == {"a.x": "values"}
    for name in ("s.x", "control.ready", "a.x"):
        assert [job.name for job in local.impact(name, drop=True).jobs] == ["p"], name


def test_a_frontier_wider_than_a_chunk_is_walked_whole(lineal):
    names = ", ".join(f"a AS c{number}" for number in range(2100))
    scanned(lineal, f"CREATE VIEW v AS SELECT {names} FROM t; CREATE VIEW w AS SELECT * FROM v")
    assert len(lineal.impact("t.a").nodes) == 4200


@pytest.mark.parametrize(
    ("ends", "effect", "stops"),
    [
        (
            ("raw.orders.total", "revenue.revenue"),
            "values",
            ["stg.orders.total", "mart.revenue.revenue"],
        ),
        (
            ("revenue.revenue", "raw.orders.total"),
            "values",
            ["stg.orders.total", "mart.revenue.revenue"],
        ),
        (("raw.orders", "revenue.revenue"), "values", ["stg.orders.total", "mart.revenue.revenue"]),
        (("stg.orders.status", "report.doubled"), "rows", ["mart.revenue", "mart.report"]),
        (("raw.customers", "raw.orders"), None, []),
    ],
)
def test_path(local, ends, effect, stops):
    write(SALES)
    local.scan("sql")
    route = local.path(*ends)
    assert (route.found, route.effect) == (bool(stops), effect)
    assert [dotted(edge.target, edge.target_column) for edge in route.edges] == stops
    assert route.reversed == (ends[0] == "revenue.revenue")


def test_filters_upstream_of_a_column_that_reads_none_are_traced(local):
    scanned(
        local,
        """CREATE VIEW f AS SELECT x FROM t WHERE y > 0;
        CREATE VIEW g AS SELECT x FROM f;
        CREATE VIEW k AS SELECT 1 AS one, x FROM g;""",
    )
    assert effects(local.trace("k.one")) == {"g": "rows", "f": "rows", "t.y": "rows"}


def test_a_break_on_a_longer_path_stops_the_star(local):
    scanned(
        local,
        """CREATE TABLE d (z int); CREATE VIEW p AS SELECT * FROM d;
        CREATE VIEW q AS SELECT d.* FROM d JOIN p ON p.z = 1; CREATE VIEW r AS SELECT * FROM q""",
    )
    assert effects(local.impact("d.z", drop=True)) == {
        "p.z": "dropped",
        "q": "breaks",
        "r": "stale",
    }


def test_a_hop_between_datasets_shows_its_predicates(sales):
    answer = sales.impact("stg.orders", depth=1)
    expressions = [answer.edges[index].expression for index in answer.nodes[0].via]
    assert expressions == [None, "status = 'paid'", "c.id = p.customer"]
