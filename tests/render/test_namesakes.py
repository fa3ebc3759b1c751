"""Datasets of one name in two namespaces keep their own lineage."""

import csv
import io

import pytest

from lineal import to_csv
from lineal.render.graphs import graph_lines
from tests.projects import write


@pytest.fixture
def graph(local):
    write(
        {
            "east/v.sql": "CREATE VIEW v AS SELECT amount AS total FROM t",
            "west/v.sql": "CREATE VIEW v AS SELECT count(*) AS n FROM t",
            "lineal.yml": "sources: [{path: east, namespace: east}, {path: west, namespace: west}]",
        }
    )
    local.scan()
    return local.export()


def test_the_terminal_shows_an_edge_under_its_own_target(graph):
    assert sum("t.amount" in str(line) for line in graph_lines(graph)) == 1


def test_csv_keeps_a_dependency_whose_namesake_has_columns(graph):
    rows = csv.DictReader(io.StringIO(to_csv(graph)))
    assert [(row["source"], row["source_column"]) for row in rows] == [("t", "amount"), ("t", "")]
