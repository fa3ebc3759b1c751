"""The example shop, built by real dbt."""

from pathlib import Path

import duckdb
import pytest

from tests.projects import REPOSITORY
from tests.shop import edit

BOTH = [
    ("model.shop.daily_revenue", "succeeded", None),
    ("finance/03_monthly_export.sql", "succeeded", None),
]
MODEL = "dbt/models/marts/daily_revenue.sql"


def revenue():
    with duckdb.connect("dbt/shop.duckdb") as database:
        return database.sql(
            "SELECT (SELECT sum(revenue) FROM marts.daily_revenue),"
            " (SELECT round(sum(revenue_share), 6) FROM finance.monthly_export)"
        ).fetchall()[0]


def rebuilt(lineal):
    return [
        (step.job.name, step.state, step.reason) for step in lineal.rerun("daily_revenue").steps
    ]


@pytest.mark.thorough
def test_a_broken_model_is_seen_rolled_back_and_built_again(example, local):
    edit("lineal.yml", "../../", f"{REPOSITORY}/")
    local.scan()
    right, written = revenue(), Path(MODEL).read_bytes()

    edit(MODEL, "sum(amount_usd)", "sum(amount_usd) * 2")
    assert rebuilt(local) == BOTH
    local.scan()
    assert revenue()[0] == right[0] * 2
    assert revenue()[1] != right[1]
    told = local.history("monthly_export.revenue_share", upstream=True).entries[0]
    assert [(each.dataset, each.column) for each in told.changes] == [
        ("shop.marts.daily_revenue", "revenue")
    ]

    back = local.rollback("daily_revenue", apply=True)
    assert back.impact.severity == "changes-values"
    assert Path(MODEL).read_bytes() == written
    assert rebuilt(local) == BOTH
    assert revenue() == right
