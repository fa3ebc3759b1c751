"""The cases' labels, checked by real engines. Lineal itself takes no part."""

import psycopg
import pytest

from tests.sql.case_files import CONSTRUCTS, load_cases
from tests.sql.engine_judge import DuckDB, MariaDB, PostgreSQL, SQLite, judge

CASES = load_cases()
LABELS = {"feeds", "reads", "tables", "problems", "jobs"}
KEYS = {"id", "dialect", "construct", "sql", "judge", "keys", "values", "then", *LABELS}
RIGHT = {
    "sql": """
        CREATE TABLE src (a INT, b INT, ok INT, idle INT);
        CREATE TABLE dst AS SELECT a AS x, b AS y FROM src WHERE ok > 4;
    """,
    "feeds": {"dst.x": ["src.a"], "dst.y": ["src.b"]},
    "reads": ["src.ok"],
    "tables": ["src -> dst"],
}


def name(case):
    return f"{case['dialect']}/{case['id']}"


@pytest.fixture
def engine(request):
    if request.param == "postgres":
        url = request.getfixturevalue("postgres_url")
        with psycopg.connect(url, autocommit=True, prepare_threshold=None) as admin:
            # The server is shared, and the judge looks at every table that it finds.
            admin.execute("CREATE DATABASE judged")
            with psycopg.connect(url, dbname="judged", prepare_threshold=None) as connection:
                yield PostgreSQL(connection)
            admin.execute("DROP DATABASE judged")
    elif request.param == "mysql":
        yield MariaDB(request.getfixturevalue("mariadb"))
    else:
        yield {"duckdb": DuckDB, "sqlite": SQLite}[request.param]()


@pytest.mark.thorough_when(engine=["postgres", "mysql"])
@pytest.mark.parametrize(
    ("engine", "case"),
    [pytest.param(case["dialect"], case, id=name(case)) for case in CASES if case.get("judge")],
    indirect=["engine"],
)
def test_engine_agrees_with_labels(engine, case):
    assert judge(case, engine) == []


@pytest.mark.parametrize("engine", ["duckdb", "sqlite", "postgres", "mysql"], indirect=True)
def test_judge_refuses_a_wrong_feed(engine):
    wrong = {**RIGHT, "feeds": {"dst.x": ["src.idle"], "dst.y": ["src.b"]}}
    assert judge(RIGHT, engine) == []
    assert judge(wrong, engine) == ["src.idle does not move dst.x", "src.a moves dst.x"]


@pytest.mark.parametrize(
    ("wrong", "complaint"),
    [
        ({"reads": []}, "src.ok moves dst.x"),
        ({"reads": ["src.ok", "src.idle"]}, "src.idle moves nothing"),
        ({"tables": []}, "src.a moves dst.x"),
        ({"tables": ["src -> dst", "dst -> src"]}, "dst does not move src"),
    ],
)
def test_judge_refuses_wrong_reads_and_tables(wrong, complaint):
    assert complaint in judge({**RIGHT, **wrong}, SQLite())


def test_cases_are_well_formed():
    assert len({name(case) for case in CASES}) == len(CASES)
    assert {case["construct"] for case in CASES} == set(CONSTRUCTS)
    for case in CASES:
        assert set(case) <= KEYS, name(case)
        for target, sources in case["feeds"].items():
            for source in sources:
                start, end = source.rpartition(".")[0], target.rpartition(".")[0]
                assert start == end or f"{start} -> {end}" in case["tables"], name(case)
