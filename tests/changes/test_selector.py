"""Selectors for a project that is read from its files."""

from contextlib import closing

import pytest

from lineal.changes.selector import smallest_selector
from lineal.store.store import Store
from tests.projects import write


def model(*parents):
    return "select 1 as a from " + ", ".join(f"{{{{ ref('{name}') }}}}" for name in parents)


PROJECT = {
    "dbt_project.yml": "name: p",
    "seeds/s.csv": "a\n1",
    "models/a.sql": model("s"),
    "models/e.sql": "{{ config(materialized='ephemeral') }}" + model("a"),
    "models/b.sql": model("e"),
    "models/c.sql": model("e"),
    "models/marts/d.sql": model("b"),
    "models/marts/marts.sql": model("s"),
    "models/literal.sql": "select a from d",
    "models/dim_v1.sql": model("s"),
    "models/dim_v2.sql": model("s"),
    "models/p.yml": "models: [{name: dim, versions: [{v: 1}, {v: 2}]}]",
}
CASES = {
    "a e b c d": "a+",
    "a e b c": "a+2",
    "a b": "a b",
    "e b c d": "e+",
    "s": "s",
    "d literal": "d literal",
    "marts": "path:models/marts/marts.sql",
    "dim_v1": "dim.v1",
    "e": None,
    "": None,
}


@pytest.mark.parametrize(("affected", "expected"), CASES.items())
def test_it_picks_exactly_the_affected_with_few_terms(local, affected, expected):
    write(PROJECT)
    local.scan(".")
    with closing(Store(".lineal")) as store, store.read() as snapshot:
        keys = [key for key, each in snapshot.datasets().items() if each.name in affected.split()]
        assert smallest_selector(snapshot, keys) == expected
