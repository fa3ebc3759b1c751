"""Rollbacks of dbt's files, with the manifest that real dbt wrote for the example."""

import json
from pathlib import Path

import pytest

from tests.projects import write
from tests.shop import edit

MODEL = Path("dbt/models/marts/daily_revenue.sql")
MANIFEST = Path("dbt/target/manifest.json")
SNAPSHOT = """{{% snapshot {} %}}
{{{{ config(unique_key='id', strategy='check', check_cols='all') }}}}
select 1 as id, {} as price
{{% endsnapshot %}}
"""


def test_history_tells_the_rollback_though_the_manifest_is_behind(example, local, cli, monkeypatch):
    local.scan("dbt")
    written, compiled = MODEL.read_bytes(), MANIFEST.read_bytes()
    for file in (MODEL, MANIFEST):
        file.write_text(file.read_text().replace("sum(amount_usd)", "sum(amount_usd) * 2"))
    local.scan("dbt")
    monkeypatch.setenv("LINEAL_ACTOR", "ana")
    assert cli("rollback", "daily_revenue", "--apply").status == 0
    assert MODEL.read_bytes() == written
    told = local.history("daily_revenue").entries[0]
    assert (told.revision, told.actor) == (3, "ana")
    assert [(each.kind, each.column) for each in told.changes[:2]] == [
        ("rolled-back", None),
        ("transformation-modified", "revenue"),
    ]
    assert local.scan("dbt").revision is None
    assert "stale-manifest" in {each.code for each in local.problems().problems}

    MANIFEST.write_bytes(compiled)
    local.scan("dbt")
    assert "stale-manifest" not in {each.code for each in local.problems().problems}
    assert [each.revision for each in local.versions("daily_revenue").versions] == [3, 2, 1]


def test_a_deleted_model_comes_back_before_dbt_has_run(example, local):
    local.scan("dbt")
    written, manifest = MODEL.read_text(), json.loads(MANIFEST.read_text())
    del manifest["nodes"]["model.shop.daily_revenue"]
    MANIFEST.write_text(json.dumps(manifest))
    MODEL.unlink()
    local.scan("dbt")
    local.rollback("marts.daily_revenue", apply=True)
    assert MODEL.read_text() == written
    assert local.versions("daily_revenue").versions[0].text == written.strip()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_only_its_own_block_of_a_snapshot_file_goes_back(local, ending):
    def snapshots(*prices):
        return "".join(map(SNAPSHOT.format, "ab", prices)).replace("\n", ending)

    write({"dbt/dbt_project.yml": "name: tiny"})
    for prices in ((1, 1), (2, 2)):
        write({"dbt/snapshots/both.sql": snapshots(*prices)})
        local.scan("dbt")
    local.rollback("b", apply=True)
    assert Path("dbt/snapshots/both.sql").read_bytes() == snapshots(2, 1).encode()
    assert local.scan("dbt").revision is None

    edit("dbt/snapshots/both.sql", "2 as price", "3 as price")
    assert "changed on disk" in local.rollback("a").obstacle
