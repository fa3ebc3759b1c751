from pathlib import Path

import pytest

from lineal import LinealError
from tests.projects import SALES, codes, edges, effects, tables, write


@pytest.fixture
def sales(lineal):
    write(SALES)
    lineal.scan("sql")
    return lineal


def rescan_after_a_change(lineal):
    write({name: f"-- changed\n{sql}" for name, sql in SALES.items()})
    assert lineal.scan("sql").revision


def test_a_link_shows_at_both_ends_and_survives_scans(sales):
    sales.define_type("workbook", icon="📊")
    sales.add("board_pack", kind="workbook", columns=["revenue:number"])
    sales.link("report.doubled", "board_pack.revenue", reason="pasted in")
    rescan_after_a_change(sales)

    pack, report = sales.show("board_pack"), sales.show("report")
    assert (pack.dataset.kind, pack.dataset.icon) == ("workbook", "📊")
    assert (pack.dataset.upstream, report.dataset.downstream) == (
        [report.dataset.id],
        [pack.dataset.id],
    )
    (edge,) = sales.show("board_pack.revenue").upstream
    assert (edge.learnt, edge.reason) == ("manual", "pasted in")
    assert effects(sales.impact("raw.orders.total"))["board_pack.revenue"] == "values"

    sales.unlink("report", "board_pack")
    assert (
        sales.show("report").dataset.downstream == sales.show("board_pack.revenue").upstream == []
    )
    sales.remove("board_pack")
    assert sales.search("board_pack").results == []


def test_a_wrong_edge_stays_hidden_until_it_is_linked_again(sales):
    before = sales.export()
    sales.unlink("revenue.revenue", "report.doubled", reason="a placeholder")
    assert edges(before) - edges(sales.export()) == {"mart.revenue.revenue -> mart.report.doubled"}
    sales.unlink("raw.orders", "stg.orders")
    rescan_after_a_change(sales)

    assert sales.impact("raw.orders.total").nodes == sales.impact("raw.orders").nodes == []
    assert [wrong.reason for wrong in sales.show("report").rejected] == ["a placeholder"]

    sales.link("revenue.revenue", "report.doubled")
    sales.link("raw.orders", "stg.orders")
    assert edges(sales.export()) == edges(before)
    assert {edge.learnt for edge in sales.export().edges} == {"parsed"}


def test_notes_add_up_outlive_their_source_and_can_be_withdrawn(sales):
    sales.describe("report", owner="finance", purpose="month end")
    sales.describe("report", classification="internal", update_frequency="daily")
    sales.describe("report.doubled", reason="a forecast")
    assert sales.describe("report", owner="finance").revision is None
    Path("sql/marts.sql").unlink()
    sales.scan("sql")
    write(SALES)
    sales.scan("sql")

    report = sales.show("report").dataset
    assert (report.kind, report.owners) == ("view", ["finance"])
    assert report.attributes == {
        "purpose": "month end",
        "classification": "internal",
        "update_frequency": "daily",
    }
    assert [node.reason for node in sales.impact("revenue.revenue").nodes] == ["a forecast"]
    sales.describe("report", owner="")
    assert sales.show("report").dataset.owners == []


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda s: s.add("x", kind="dashbord"), "no kind of dataset"),
        (lambda s: s.add(" "), "cannot be used"),
        (lambda s: s.link("report", "revenue.region"), "cannot feed the one column"),
        (lambda s: s.link("report", "report"), "cannot feed itself"),
        (lambda s: s.unlink("report", "raw.orders"), "no edge"),
        (lambda s: s.describe("report"), "nothing to set"),
        (lambda s: s.remove("report"), "No edit"),
    ],
)
def test_an_edit_that_makes_no_sense_changes_nothing(local, edit, message):
    write(SALES)
    local.scan("sql")
    with pytest.raises(LinealError, match=message):
        edit(local)
    assert local.sources().revision == 1


CURATION = """
types: [{name: workbook, icon: W}]
datasets:
  - {name: pack, kind: workbook, owner: [a, b], columns: [revenue]}
  - name: report
    purpose: month end
    columns: [{name: doubled, tags: [money]}]
links:
  - {from: report.doubled, to: pack.revenue}
  - {from: raw.customers, to: mart.revenue, wrong: true}
"""


def test_yaml_applies_whichever_is_scanned_first(lineal):
    write(SALES | {"notes.lineal.yml": CURATION})
    report = lineal.scan("notes.lineal.yml")
    assert [(p.code, p.line) for p in report.problems] == [
        ("unknown-name", n) for n in (5, 9, 10, 10)
    ]

    lineal.scan("sql")
    assert lineal.problems().problems == []
    assert "raw.customers -> mart.revenue" not in tables(lineal.export())
    assert lineal.show("report.doubled").column.tags == ["money"]
    assert [person.name for person in lineal.impact("raw.orders.total").people] == ["a", "b"]


def test_a_mistake_in_the_yaml_loses_nothing(local):
    write(SALES | {"notes.lineal.yml": CURATION})
    local.scan(".")
    before = edges(local.export())
    write({"notes.lineal.yml": CURATION.replace("purpose", "porpose")})
    report = local.scan(".")
    assert (codes(report), report.problems[0].line) == (["unreadable-file"], 6)
    assert edges(local.export()) == before
    assert local.show("report").dataset.attributes == {"purpose": "month end"}


def test_an_undefined_kind_is_a_problem_until_it_is_defined(lineal):
    write({"a.lineal.yml": "datasets: [{name: pack, kind: Workbook}]"})
    assert codes(lineal.scan("a.lineal.yml")) == ["unknown-name"]
    lineal.define_type("workbook", icon="W")
    assert (lineal.problems().problems, lineal.show("pack").dataset.icon) == ([], "W")


def test_an_edit_whose_subject_has_gone_is_a_problem(sales):
    sales.describe("report.doubled", owner="finance", purpose="forecasting")
    assert [person.name for person in sales.impact("revenue").people] == ["finance"]
    assert [hit.column for hit in sales.search("forecasting").results] == ["doubled"]
    write({"sql/marts.sql": SALES["sql/marts.sql"].replace("doubled", "twice")})
    sales.scan("sql")
    assert codes(sales.problems()) == ["unknown-name"]
    sales.remove("report.doubled")
    assert sales.problems().problems == []
