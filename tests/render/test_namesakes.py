"""Datasets of one name in two namespaces keep their own lineage."""

import csv
import io

import pytest

from lineal import to_csv
from lineal.render.graphs import graph_lines
from tests.projects import write


@pytest.fixture
def graph(local):
    views = {"east": "SELECT amount AS total FROM t", "west": "SELECT count(*) AS n FROM t"}
    for namespace, query in views.items():
        write({f"{namespace}/v.sql": f"CREATE VIEW v AS {query}"})
        local.scan(namespace, dialect="postgres", namespace=namespace)
    return local.export()


def test_the_terminal_shows_an_edge_under_its_own_target(graph):
    assert sum("t.amount" in str(line) for line in graph_lines(graph)) == 1


def test_csv_keeps_a_dependency_whose_namesake_has_columns(graph):
    rows = csv.DictReader(io.StringIO(to_csv(graph)))
    assert [(row["source"], row["source_column"]) for row in rows] == [("t", "amount"), ("t", "")]
