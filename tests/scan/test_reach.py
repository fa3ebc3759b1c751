"""A write reads only what its change reaches, and ends as if it had read everything."""

import random

import pytest

from lineal import Lineal
from lineal.model.datasets import NodeType
from lineal.model.facts import Definition, Facts
from lineal.scan.archive import StoredArchive
from lineal.schemas.catalog import Catalog
from lineal.schemas.subjects import terms_of
from lineal.store import resolutions, schema
from lineal.store.resolutions import Resolution, Stamp
from lineal.store.store import Store
from lineal.store.writer import Outcome
from tests.projects import SALES, columns, write
from tests.schemas.offers import ORIGINS, QUESTIONS, answers, some_offer


def outcome(offer):
    facts = Facts(
        datasets=list(offer.datasets),
        node_types=list(map(NodeType, offer.kinds)),
        namespace_rules=list(offer.namespace_rules),
    )
    resolution = Resolution(Stamp("sql", "", ""), {}, (), terms_of(offer, {}))
    return Outcome(Definition("", "sql", {}), resolution, facts)


def test_a_catalog_that_reads_by_name_answers_as_one_that_has_everything(folder):
    rng, store = random.Random(0), Store(str(folder / ".store"))
    with store.write() as writer:
        for _ in range(15):
            offers = {origin: some_offer(rng) for origin in ORIGINS}
            writer.apply([(o, outcome(offer)) for o, offer in offers.items()], [], "", "")
            lazy = Catalog(archive=StoredArchive(writer.resolutions))
            for origin in rng.sample(ORIGINS, 3):
                offers[origin] = some_offer(rng)
                lazy.put(origin, offers[origin])
                some = rng.sample(QUESTIONS, 15)
                assert answers(lazy, some) == answers(Catalog(offers.items()), some)
    store.close()


NAMES = ["t", "s.t", "r.t", "db.s.t", "s.u", "u"]


def statement(rng, number):
    name, source = NAMES[number], rng.choice(["undeclared", *NAMES[:number]])
    listed = ", ".join(rng.sample("abcd", rng.randint(1, 3)))
    return rng.choice(
        [
            f"CREATE TABLE {name} ({listed.replace(',', ' int,')} int)",
            f"CREATE VIEW {name} AS SELECT * FROM {source}",
            f"CREATE VIEW {name} AS SELECT *, 1 AS d FROM {source} WHERE b > 0",
            f"CREATE VIEW {name} AS SELECT {listed}, f(a) AS e FROM {source}",
            f"INSERT INTO {name} ({listed}) SELECT {listed} FROM {source}",
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_scans_of_one_file_at_a_time_end_as_a_fresh_scan_does(local, folder, seed):
    rng = random.Random(seed)
    function = "CREATE FUNCTION f(x int) RETURNS int AS $$ SELECT x + c FROM {} $$ LANGUAGE sql"
    write({f"sql/q{number}.sql": statement(rng, number) for number in range(6)})
    local.scan("sql", dialect="postgres")
    for number in rng.choices(range(7), k=8):
        sql = statement(rng, number) if number < 6 else function.format(rng.choice("xy"))
        write({f"sql/q{number}.sql": sql})
        local.scan(f"sql/q{number}.sql")
    with Lineal(folder / ".fresh") as fresh:
        fresh.scan("sql", dialect="postgres")
        assert local.export() == fresh.export()


def test_a_change_reads_no_claim_on_the_namesakes_in_other_schemas(local, monkeypatch):
    view = "CREATE VIEW s{0}.v AS SELECT {1} FROM s{0}.t"
    write({f"sql/t{n}.sql": f"CREATE TABLE s{n}.t (a int, b int)" for n in range(5)})
    write({f"sql/v{n}.sql": view.format(n, "a") for n in range(5)})
    local.scan("sql")
    read, decode = [], resolutions.dataset_of
    monkeypatch.setattr(resolutions, "dataset_of", lambda body: read.append(body) or decode(body))
    write({"sql/v3.sql": view.format(3, "b")})
    assert local.scan("sql").resolved == 1
    assert {decode(body).name for body in read} == {"s3.t", "s3.v"}


def test_a_reader_of_every_link_of_a_long_chain_waits_for_its_end(local):
    links = {f"sql/v{n}.sql": f"CREATE VIEW v{n} AS SELECT * FROM v{n - 1}" for n in range(1, 70)}
    every = " UNION ALL ".join(f"SELECT a FROM v{n}" for n in range(70))
    write(links | {"sql/v0.sql": "CREATE TABLE v0 (a int)", "sql/every.sql": every})
    local.scan("sql")
    write({"sql/v0.sql": "CREATE TABLE v0 (a int, b int)"})
    assert local.scan("sql").problems == []
    assert columns(local, "v69") == ["a", "b"]


def test_origins_of_an_earlier_format_are_filed_at_the_next_write(folder):
    write(SALES)
    with Lineal(folder / ".store") as lineal:
        lineal.scan("sql")
        store = Store(str(folder / ".store"))
        with store.write() as writer:
            writer.snapshot().tables.connection.execute(schema.terms.delete())
        store.close()
        write({"sql/tables.sql": SALES["sql/tables.sql"].replace("note", "tax int, note")})
        lineal.scan("sql")
        assert "tax" in columns(lineal, "stg.orders")
