"""Generated changes, judged by DuckDB and PostgreSQL. Set LINEAL_GENERATED_CHANGES to run more.

With `pytest -s`, it prints the false alarms of each kind.
"""

import os
from collections import Counter, defaultdict

import pytest

from tests.changes.engine.judge import judge
from tests.changes.engine.projects import HARMLESS, KINDS, Case, generate
from tests.projects import write

COUNT = int(os.environ.get("LINEAL_GENERATED_CHANGES", len(KINDS)))


@pytest.fixture(scope="module")
def tally():
    by_kind = defaultdict(Counter)
    yield by_kind
    for kind, counts in [*by_kind.items(), ("all", sum(by_kind.values(), Counter()))]:
        print(f"\n{kind}:", "; ".join(f"{n} {what}" for what, n in counts.items() if n), end="")


@pytest.mark.thorough_when(seed=[seed for seed in range(COUNT) if seed % 5])
@pytest.mark.parametrize("seed", range(COUNT), ids=lambda s: f"{s}-{KINDS[s % len(KINDS)]}")
def test_the_engine_agrees(cli, postgres_url, tally, seed):
    case = generate(seed)
    write(case.before, "before")
    write(case.after, "after")
    ran = cli("diff", "after", "--base", "before", "--dialect", case.dialect, "--format", "json")
    verdict = judge(case, ran.json, postgres_url)
    tally[case.kind].update(
        {
            "changes": 1,
            "fail to build": verdict.fails_to_build,
            "change data": verdict.differs and not verdict.fails_to_build,
            "missed": bool(verdict.misses),
            verdict.false_alarm: bool(verdict.false_alarm),
        }
    )
    assert verdict.misses == []
    assert ran.status == 1 or not verdict.fails_to_build
    assert case.kind not in HARMLESS or not verdict.false_alarm


@pytest.mark.parametrize("dialect", ["duckdb", "postgres"])
@pytest.mark.parametrize(
    ("select", "grade", "impact", "misses", "false_alarm"),
    [
        ("k, c1 + 1 as c1", "safe", [], ["v1.c1 differs", "v2.c1 differs"], None),
        ("k, c1 + 1 as c1", "changes-values", [], ["v2.c1 differs"], None),
        ("k, c1 + 1 as c1", "changes-values", [("k", "values")], ["v2.c1 differs"], None),
        ("k, c1 + 1 as c1", "changes-values", [("c1", "mention")], ["v2.c1 differs"], None),
        ("k, c1 + 1 as c1", "changes-values", [("c1", "values")], [], None),
        ("k", "changes-rows", [], ["not called breaking: 2.sql fails"], None),
        ("k, c1 + 0 as c1", "changes-values", [], [], "changing, but same data"),
        ("k, c1 + 0 as c1", "breaking", [], [], "breaking, but builds"),
    ],
)
def test_the_judge_sees_wrong_grades(
    postgres_url, dialect, select, grade, impact, misses, false_alarm
):
    before = {
        "0.sql": "create table raw (k integer, c1 integer)",
        "1.sql": "create view v1 as select k, c1 from raw",
        "2.sql": "create view v2 as select k, c1 from v1",
    }
    after = before | {"1.sql": f"create view v1 as select {select} from raw"}
    diff = {
        "changes": [{"dataset": "v1", "column": "c1", "severity": grade}],
        "impact": [{"name": "v2", "column": c, "effect": effect} for c, effect in impact],
    }
    verdict = judge(Case(0, "expression", dialect, before, after), diff, postgres_url)
    assert len(verdict.misses) == len(misses)
    assert all(map(str.startswith, verdict.misses, misses))
    assert verdict.false_alarm == false_alarm
