"""Scores the resolver against PostgreSQL's own account of a set of views."""

import importlib.util
from functools import cache
from pathlib import Path

from lineal.sql.inputs import Settings, Text
from lineal.sql.standalone import resolve_texts
from tests.servers import require

TRUTH = Path(__file__).parents[2].parent / "shared" / "truth"


@cache
def truth_module(name):
    path = TRUTH / f"{name}.py"
    require(path.exists(), f"{path} is not there")
    spec = importlib.util.spec_from_file_location(name, path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def misses(views, schema, truth, search_path=""):
    """One line for each wrong or missing feed, read or output name, and for each problem."""
    texts = [Text("schema.sql", schema), Text("views.sql", views)]
    _, facts = resolve_texts(texts, Settings(dialect="postgres", schema=search_path))
    datasets = {dataset.key: dataset for dataset in facts.datasets}
    edges = [
        {
            "source": datasets[edge.source].name,
            "source_column": edge.source_column,
            "target": datasets[edge.target].name,
            "target_column": edge.target_column or None,
            "subtype": edge.subtype,
        }
        for edge in facts.column_edges
    ]
    _, lines = truth_module("score").score(truth, {"edges": edges})
    outputs = {d.key.leaf: [column.key for column in d.columns] for d in facts.datasets}
    for name, view in truth["views"].items():
        if (found := outputs.get(name.rpartition(".")[2])) != view["columns"]:
            lines.append(f"{name} has {view['columns']}, not {found}")
    return lines + [f"line {problem.line}: {problem.message}" for problem in facts.problems]
