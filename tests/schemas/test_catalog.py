import random

import pytest

from lineal.model.datasets import Alteration, Authority, Column, Dataset, Standing
from lineal.model.facts import Offer, Question
from lineal.model.names import DatasetKey, OriginId
from lineal.schemas import view
from lineal.schemas.catalog import Catalog

KEYS = [
    DatasetKey(namespace, f"db.public.{table}")
    for namespace in ("default", "postgres://a:5432", "postgres://b:5432")
    for table in "tu"
]
ORIGINS = [OriginId("source", name) for name in "abcde"]
QUESTIONS = [Question(topic, *key) for topic in (view.SHAPE, view.SEEN) for key in KEYS]


def some_claim(rng, key):
    defines = rng.random() < 0.25
    standing = Standing.DECLARED if defines else Standing.USED
    columns = [
        Column(name, rng.choice([name, name.upper()]), standing=standing)
        for name in rng.sample("vwxyz", rng.randint(0, 3))
    ]
    return Dataset(
        key,
        key.name,
        authority=Authority.CODE if defines else Authority.REFERENCE,
        platform=rng.choice(["postgres", "postgres", "snowflake"]),
        columns=tuple(columns),
        open=not defines or rng.random() < 0.5,
        alterations=(Alteration("drop", "v"),) * (rng.random() < 0.1),
    )


def answers(catalog):
    return [catalog.answer(question, ORIGINS[0]) for question in QUESTIONS]


@pytest.mark.parametrize("seed", range(20))
def test_answers_after_changes_are_those_of_a_fresh_catalog(seed):
    rng, changed, offers = random.Random(seed), Catalog(), {}
    for _ in range(60):
        origin, keys = rng.choice(ORIGINS), rng.sample(KEYS, rng.randint(0, 2))
        offers[origin] = Offer(tuple(some_claim(rng, key) for key in keys))
        changed.put(origin, offers[origin])
        fresh = Catalog()
        for each in rng.sample(sorted(offers), len(offers)):
            fresh.put(each, offers[each])
        assert answers(changed) == answers(fresh)
