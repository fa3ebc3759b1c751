"""Random offers about a few tables, and every question that can be asked of them."""

from lineal.model.datasets import Alteration, Authority, Column, Dataset, Standing
from lineal.model.facts import Offer, Question
from lineal.model.identity import Tie
from lineal.model.names import DatasetKey, OriginId
from lineal.model.namespaces import NamespaceRule
from lineal.schemas import view

HOST = "postgres://a:5432"
KEYS = [
    *(DatasetKey("default", name) for name in ("db.s.t", "db.s.u", "db.s.v", "db.r.t", "t", "T")),
    *(DatasetKey(HOST, name) for name in ("db.s.t", "db.s.u")),
    DatasetKey("postgres://b:5432", "db.s.t"),
]
ORIGINS = [OriginId("source", name) for name in "abcdef"]
_OF_KEYS = (view.SHAPE, view.SHAPE_ELSEWHERE, view.SEEN, view.LIVE, view.NAMESAKES, view.QUOTED)
_OF_LEAVES = (view.HOMES, view.MATCHES, view.SPELT, view.KIND, view.RULE)
QUESTIONS = [
    *(Question(topic, *key) for topic in _OF_KEYS for key in KEYS),
    *(Question(topic, "", leaf) for topic in _OF_LEAVES for leaf in ("t", "nick")),
    *(Question(view.CATALOGUED, namespace, "db.s") for namespace in ("default", HOST)),
]


def some_offer(rng):
    keys = rng.sample(KEYS, rng.randint(0, 3))
    ties = (Tie("merge", *keys[:2]),) if len(keys) > 1 and rng.random() < 0.15 else ()
    claims = [_claim(rng, key, keys[n + 1 :], ties if n < 2 else ()) for n, key in enumerate(keys)]
    rules = (NamespaceRule("t", rng.choice("xy"), "", ""),) * (rng.random() < 0.1)
    return Offer(tuple(claims), kinds=("t",) * (rng.random() < 0.1), namespace_rules=rules)


def _claim(rng, key, others, ties):
    defines = rng.random() < 0.35
    standing = Standing.DECLARED if defines else Standing.USED
    columns = [
        Column(name, rng.choice([name, name, name.upper()]), standing=standing)
        for name in rng.sample("vwxyz", rng.randint(0, 2))
    ]
    authorities = [Authority.CODE] * 3 + [Authority.LIVE_CATALOG]
    return Dataset(
        key,
        key.name,
        authority=rng.choice(authorities) if defines else Authority.REFERENCE,
        platform=rng.choice(["postgres", "postgres", "snowflake"]),
        columns=tuple(columns),
        open=not defines or rng.random() < 0.8,
        passes=tuple(others) if defines else (),
        alterations=(Alteration("drop", "v"),) * (rng.random() < 0.1),
        aliases=("nick",) * (defines and rng.random() < 0.2),
        ties=ties,
    )


def answers(catalog, questions=QUESTIONS):
    return {question: catalog.answer(question, ORIGINS[0]) for question in questions}
