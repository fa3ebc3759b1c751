import gzip
import json
from collections import Counter

import pytest

from tests.projects import codes, shared

# Models, their parent edges, and their catalogued columns.
SAMPLES = {
    "tuva-demo-snowflake": (210, 467, 2856),
    "fivetran-stripe-bigquery": (53, 84, 1574),
    "finance-core-duckdb": (36, 66, 281),
}


def by_dbt_id(graph):
    return {alias: node for node in graph.nodes for alias in node.aliases}


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_model_and_catalogued_column_is_accounted_for(local, sample):
    folder = shared(f"samples/dbt/{sample}")
    manifest, catalog = (
        json.loads(gzip.decompress((folder / f"{n}.json.gz").read_bytes()))
        for n in ("manifest", "catalog")
    )
    report = local.scan(folder)
    nodes = by_dbt_id(local.export())
    models = {
        key: node for key, node in manifest["nodes"].items() if node["resource_type"] == "model"
    }

    parents = {
        (key, parent) for key, model in models.items() for parent in model["depends_on"]["nodes"]
    }
    assert all(nodes[parent].id in nodes[key].upstream for key, parent in parents)
    lineage = Counter(
        {column.name.lower(): column.lineage for column in nodes[key].columns}[name.lower()]
        for key in models.keys() & catalog["nodes"].keys()
        for name in catalog["nodes"][key]["columns"]
    )
    assert (len(models), len(parents), lineage.total()) == SAMPLES[sample]
    assert set(lineage) == {"derived", "constant"}
    # One unused ephemeral model names a column that its table does not have.
    assert codes(report) == (["unknown-column"] if sample.startswith("tuva") else [])
    assert local.scan(folder / "manifest.json.gz").revision is None


def test_a_dbt_name_works_like_the_name_of_its_table(local):
    local.scan(shared("samples/dbt/tuva-demo-snowflake"))
    by_model = local.trace("core__medical_claim.paid_amount")
    assert by_model == local.trace("DEMO_CORE.MEDICAL_CLAIM.PAID_AMOUNT")
    assert ("dev_sarah.tuva_synthetic.medical_claim", "PAID_AMOUNT", "values") in {
        (node.name, node.column, node.effect) for node in by_model.nodes
    }
