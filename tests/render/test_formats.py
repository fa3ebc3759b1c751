import csv
import io
import json
import re
import shutil
import subprocess

import pytest

from lineal import resolve_sql, to_csv, to_dot, to_mermaid
from tests.servers import require

ODD = '=1+1 "x"] --> <b>{a|b} \\N #1;&lt;'
QUOTED = ODD.replace('"', '""')
SQL = f'CREATE VIEW "{QUOTED}" AS SELECT a AS "-b|c" FROM t WHERE d > 0'


@pytest.fixture
def graph():
    return resolve_sql(SQL, dialect="postgres")


def test_csv_cells_are_never_formulas(graph):
    rows = list(csv.DictReader(io.StringIO(to_csv(graph))))
    assert [(r["source_column"], r["target"], r["target_column"], r["subtype"]) for r in rows] == [
        ("a", f"'{ODD}", "'-b|c", "IDENTITY"),
        ("d", f"'{ODD}", "", "FILTER"),
    ]


@pytest.mark.parametrize("columns", [False, True])
def test_graphviz_draws_names_as_they_are(graph, columns):
    dot = require(shutil.which("dot"), "Graphviz is not installed")
    drawn = subprocess.run(
        [dot, "-Tjson"],
        input=to_dot(graph, columns=columns),
        text=True,
        capture_output=True,
        check=True,
    )
    picture = json.loads(drawn.stdout)
    texts = {op["text"] for node in picture["objects"] for op in node["_ldraw_"] if "text" in op}
    assert texts == {"t", ODD} | ({"a", "d", "-b|c"} if columns else set())
    assert len(picture["edges"]) == (2 if columns else 1)


def test_mermaid_labels_hold_no_syntax(graph):
    chart = to_mermaid(graph, columns=True)
    labels = re.findall(r'"([^"]*)"', chart)
    assert not any(set(label) & set("<>[]{}|&\\") for label in labels)
    assert ODD in [re.sub(r"#(\d+);", lambda code: chr(int(code[1])), label) for label in labels]
    assert re.findall(r"-\.?->", re.sub(r'"[^"]*"', "", chart)) == ["-->", "-.->"]
