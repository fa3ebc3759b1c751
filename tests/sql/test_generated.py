"""Generated queries, judged by PostgreSQL. Set LINEAL_GENERATED_QUERIES to run more."""

import os
import random
import re
import shutil

import pytest

from tests.servers import free_port, require
from tests.sql.answers import answer
from tests.sql.query_generator import SCHEMA, Style, generate
from tests.sql.shared_truth import misses, truth_module

COUNT = int(os.environ.get("LINEAL_GENERATED_QUERIES", "300"))
BATCH = 100
PROPERTY_SEEDS = range(60)


@pytest.fixture(scope="module")
def oracle():
    module = truth_module("pg_oracle")
    require(os.environ.get("PG_BIN") or shutil.which("pg_config"), "PostgreSQL is not installed")
    module.PORT = str(free_port())
    with module.server():
        module.psql("postgres", SCHEMA)
        yield module


@pytest.mark.thorough_when(first=range(BATCH, COUNT))
@pytest.mark.parametrize("first", range(0, COUNT, BATCH))
def test_postgres_agrees(oracle, first):
    seeds = range(first, min(first + BATCH, COUNT))
    names = [f"public.v{seed}" for seed in seeds]
    views = "".join(f"CREATE VIEW v{seed} AS {generate(seed)};\n" for seed in seeds)
    oracle.psql("postgres", views)
    truth = oracle.truth("postgres", names)
    oracle.psql("postgres", f"DROP VIEW {', '.join(names)}")
    assert misses(views, SCHEMA, truth) == []


def test_postgres_agrees_on_its_own_catalog_views(oracle):
    names = oracle.psql("postgres", "SELECT schemaname || '.' || viewname FROM pg_views").split()
    truth = oracle.truth("postgres", names)
    tables = {n: columns for n, columns in truth["relations"].items() if n not in truth["views"]}
    schema = "".join(
        f"CREATE TABLE {name} ({', '.join(f'{c} {kind}' for c, kind in columns.items())});"
        for name, columns in tables.items()
    )
    definition = "format('CREATE VIEW %s.%s AS %s', schemaname, viewname, definition)"
    views = oracle.psql("postgres", f"SELECT {definition} FROM pg_views")
    wrong = misses(views, schema, truth, search_path="pg_catalog")
    # A system column is no part of a table's schema, so it has no edges.
    assert [line for line in wrong if not line.endswith(".tableoid")] == []


def edges(query):
    found = answer(f"CREATE VIEW v AS {query}", "postgres", SCHEMA)
    assert not found.problems
    return found.edges


def reformatted(query, seed):
    choose = random.Random(seed).choice
    pieces = re.findall(r"""'[^']*'|"[^"]*"|\s+|[^\s'"]+""", query)
    gaps = [" ", "\n", "\t ", "\r\n", " /* from x, */ ", " -- it's\n"]
    cases = [str.lower, str.upper]

    def respelt(piece):
        if piece.isspace():
            return choose(gaps)
        return piece if piece[0] in "'\"" else choose(cases)(piece)

    return "".join(map(respelt, pieces))


@pytest.mark.thorough_when(seed=PROPERTY_SEEDS[15:])
@pytest.mark.parametrize("seed", PROPERTY_SEEDS)
def test_spelling_changes_no_edge(seed):
    plain = edges(generate(seed))
    assert edges(reformatted(generate(seed), seed)) == plain
    assert edges(generate(seed, Style(alias_prefix="renamed_"))) == plain


@pytest.mark.parametrize("seed", PROPERTY_SEEDS)
def test_wrapping_in_a_cte_changes_no_edge(seed):
    query = generate(seed)
    assert edges(f"WITH wrapped AS ({query}) SELECT * FROM wrapped") == edges(query)
