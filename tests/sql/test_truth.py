import json

import pytest

from tests.servers import require
from tests.sql.shared_truth import TRUTH, misses


@pytest.mark.parametrize("name", ["tpch", "tpcds", "corners"])
def test_every_view_is_exact(name):
    folder = TRUTH / name
    require(folder.exists(), f"{folder} is not there")
    views, schema, truth = (
        (folder / file).read_text(encoding="utf-8")
        for file in ("views.sql", "schema.sql", "truth.json")
    )
    assert misses(views, schema, json.loads(truth)) == []
