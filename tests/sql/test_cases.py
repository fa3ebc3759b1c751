"""Lineal's answer to every labelled case."""

import json
from pathlib import Path

import pytest

from tests.servers import require
from tests.sql.answers import PICKS_ROWS, answer
from tests.sql.case_files import load_cases

SHARED = Path(__file__).parents[3] / "shared" / "truth" / "dialect-cases.jsonl"
SHARED_COUNT = 45


def check(case, pairs):
    """Names may have extra leading parts, and a nested field counts as its column."""
    found = answer(case["sql"], case["dialect"], case.get("schema", ""))
    datasets = {dataset.key: dataset for dataset in found.facts.datasets}
    known = {name.lower() for pair in pairs for name in pair}

    def table(key):
        name = datasets[key].name.lower()
        return max((k for k in known if f".{name}".endswith(f".{k}")), key=len, default=name)

    feeds, reads = set(), set()
    for edge in found.facts.column_edges:
        source = f"{table(edge.source)}.{edge.source_column.lower().split('.')[0]}"
        if edge.subtype in PICKS_ROWS or not edge.target_column:
            reads.add(source)
        elif "file" not in (datasets[edge.source].kind, datasets[edge.target].kind):
            feeds.add((source, f"{table(edge.target)}.{edge.target_column.lower().split('.')[0]}"))

    assert feeds == {(s.lower(), t.lower()) for t, each in case["feeds"].items() for s in each}
    assert reads >= {name.lower() for name in case["reads"]}
    tables = {(table(edge.source), table(edge.target)) for edge in found.facts.dataset_edges}
    assert tables == {(source.lower(), target.lower()) for source, target in pairs}
    assert sorted(set(found.problems)) == case.get("problems", []), found.facts.problems
    for job in case.get("jobs", []):
        assert any(f".{each.name}".lower().endswith(f".{job.lower()}") for each in found.facts.jobs)


@pytest.mark.parametrize("case", load_cases(), ids=lambda case: f"{case['dialect']}/{case['id']}")
def test_own_case(case):
    check(case, [pair.split(" -> ") for pair in case["tables"]])


@pytest.mark.parametrize("number", range(SHARED_COUNT))
def test_shared_case(number):
    require(SHARED.exists(), "The shared cases are not there")
    lines = SHARED.read_text(encoding="utf-8").splitlines()
    assert len(lines) == SHARED_COUNT
    case = json.loads(lines[number])
    check(case, case["tables"])
