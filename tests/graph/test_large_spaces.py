"""What a large space does differently. The thresholds are lowered, so that a small one will do."""

import random

import pytest

from lineal import Lineal, LinealError
from lineal.graph import browsing, lookup
from lineal.graph.reach import impact
from lineal.store import memory, search_index, searching
from lineal.store.store import Store
from tests.events import dataset, event
from tests.projects import write

NOUNS = ("order", "orders", "customer", "größe", "refund", "pay_day", "payday", "a%b")
WORDS = (
    *("id", "ID", "o", "ö", "order", "rder", "s1.order", "s2.orders_1.id", "_1.", ".", "%", "y_d"),
    *("größe", "s1 refund", "orders id", "money", "money back", "pii", "nightly", "absent"),
)


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def place(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("large")
    is_local = request.param == "sqlite"
    return root, str(root / "store") if is_local else request.getfixturevalue("postgres_url")


@pytest.fixture(scope="module")
def estate(place):
    root, store = place
    chance, tables = random.Random(0), []
    for number in range(24):
        columns = ", ".join(f'"{name}" int' for name in ("id", *chance.sample(NOUNS, 3)))
        tables.append(
            f'CREATE TABLE s{number % 3}."{NOUNS[number % 8]}_{number // 8}" ({columns});'
        )
    views = [f"CREATE VIEW v.r{n} AS SELECT id FROM s0.order_0;" for n in range(6)]
    views += ["CREATE VIEW v.top AS SELECT id FROM v.r0;", "CREATE TABLE old.gone (lost int);"]
    write({"sql/a.sql": "\n".join(tables), "sql/b.sql": "\n".join(views)}, root)
    with pytest.MonkeyPatch.context() as patch, Lineal(store, space="large") as lineal:
        patch.setattr(search_index, "_BLOCK", 16)
        # The space outgrows it halfway through the first revision's datasets.
        patch.setattr(search_index, "FEW", 20)
        patch.setattr("lineal.store.tables.CHUNK", 12)
        lineal.scan(root / "sql", dialect="postgres")
        write({"sql/b.sql": "\n".join(views[:-1])}, root)
        lineal.scan(root / "sql", dialect="postgres")
        lineal.describe("s1.refund_0", description="Money that went back")
        lineal.tag("s1.refund_0", "nightly")
        lineal.describe("s2.customer_0.id", description="Who has the money")
        lineal.tag("s2.customer_0.id", "pii")
        lineal.describe("v.top", owner="ana")
        lineal.tag("v.top", "certified")
        lineal.ingest([event("load_orders", outputs=[dataset("shop.raw.landed")])])
        yield lineal


def by_reading_everything(lineal, text):
    words, found = text.lower().split(), set()
    for node in lineal.export().nodes:
        about = " ".join(
            (node.name, *node.aliases, node.description or "", *node.tags, *node.owners)
        )
        if all(word in about.lower() for word in words):
            found.add((node.name, None))
        for column in node.columns:
            own = " ".join((column.name, column.description or "", *column.tags)).lower()
            if any(word.rpartition(".")[2] in own for word in words) and all(
                word in f"{node.name.lower()}.{own}" for word in words
            ):
                found.add((node.name, column.name))
    return found | {(j.name, None) for j in lineal.jobs().jobs if all(w in j.name for w in words)}


def names(found):
    return [(hit.name, hit.column) for hit in found.results]


def test_the_index_misses_nothing(estate):
    for text in WORDS:
        found = estate.search(text, limit=0)
        assert set(names(found)) == by_reading_everything(estate, text), text
        assert (found.total, found.more) == (len(found.results), False)


def test_what_came_while_a_space_was_small_is_found_once_it_is_large(local, monkeypatch):
    monkeypatch.setattr(search_index, "FEW", 2)
    for number in range(4):
        write({"sql/t.sql": f"CREATE TABLE table_{number} (first_{number} int)"})
        local.scan("sql")
        assert names(local.search("first")) == [(f"table_{number}", f"first_{number}")]
        assert names(local.as_of("1").search("first_0")) == [("table_0", "first_0")]


def test_a_search_that_stops_early_has_the_best_ranks(estate):
    def ranks(found, word):
        leaves = ((hit.column or hit.name.rpartition(".")[2], hit) for hit in found.results[:3])
        return [(leaf == word, word in leaf, hit.kind == "column") for leaf, hit in leaves]

    for word in ("id", "order", "refund", "o", "money", "pay"):
        some, every = estate.search(word, limit=3), estate.search(word, limit=0)
        assert ranks(some, word) == ranks(every, word), word
        assert min(3, every.total) <= some.total <= every.total
        assert some.more or some.total == every.total
    common = estate.search("id", limit=3)
    assert (common.more, common.results[0].name) == (True, "v.top")


def test_search_follows_writes_and_the_past(estate):
    assert names(estate.search("lost")) == []
    assert names(estate.as_of("1").search("lost")) == [("old.gone", "lost")]
    assert names(estate.as_of("1").search("money")) == []


def test_an_index_that_is_made_again_is_the_same(estate, place):
    def rows(connection):
        return sorted(connection.exec_driver_sql("SELECT * FROM search_grams").all())

    with Store(place[1], "large").write() as writer:
        before = rows(connection := writer.snapshot().tables.connection)
        search_index.rebuild(connection)
        assert rows(connection) == before != []


def test_a_misspelt_name_is_sought_among_the_likeliest(estate, monkeypatch):
    monkeypatch.setattr(searching, "_LIKELY", 4)
    for typed, meant in [("s1.refnud_0", "s1.refund_0"), ("s2.custmer_0.id", "s2.customer_0.id")]:
        with pytest.raises(LinealError) as refused:
            estate.show(typed)
        assert refused.value.candidates[0] == meant


def test_a_common_column_is_not_counted_to_the_end(estate, monkeypatch):
    monkeypatch.setattr(lookup, "_MOST_COUNTED", 5)
    with pytest.raises(LinealError, match="id could mean any of over 5"):
        estate.impact("id")


def test_a_neighbourhood_is_a_part_of_the_overview(estate):
    whole, near = estate.overview(), estate.neighbourhood(["v.r0", "nothing"])
    counts = {each.name: (each.upstream, each.downstream) for each in near.datasets}
    assert counts == {"s0.order_0": (0, 6), "v.r0": (1, 1), "v.top": (1, 0)}
    ids = {each.id for each in near.datasets}
    assert near.dependencies == [each for each in whole.dependencies if each.target in ids]
    assert len(estate.neighbourhood("s0.order_0", down=9, widest=2).datasets) == 4
    cut = estate.neighbourhood("s0.order_0", limit=3)
    assert (len(cut.datasets), cut.truncated, near.truncated) == (4, True, False)
    (job,) = estate.neighbourhood("landed").jobs
    assert (job.name, job.state, job.outputs) == ("load_orders", "COMPLETE", ["shop.raw.landed"])


@pytest.mark.parametrize("most_parts", [2, 12])
def test_groups_open_until_every_dataset_is_shown_once(estate, monkeypatch, most_parts):
    monkeypatch.setattr(browsing, "_MOST_PARTS", most_parts)

    def opened(size, **bounds):
        found = estate.browse(grouped=True, limit=4, **bounds)
        assert found.total == size
        inner = (opened(g.datasets, first=g.first, last=g.last) for g in found.groups)
        return [*(each.id for each in found.shown.datasets), *(n for own in inner for n in own)]

    every = [each.id for each in estate.overview().datasets]
    assert sorted(opened(len(every))) == sorted(every)


def test_browsing_filters_and_counts(estate):
    top = estate.browse(grouped=True, limit=4)
    (link,) = top.links
    ends = top.groups[link.source].title, top.groups[link.target].title
    assert (ends, link.dependencies, top.facets["owner"]) == (("s0", "v"), 6, {"ana": 1})
    assert [each.name for each in estate.browse(tag="pii").shown.datasets] == ["s2.customer_0"]
    page = estate.browse("V.R", type=["view"], limit=2, offset=5)
    assert (page.total, [each.name for each in page.shown.datasets]) == (6, ["v.r5"])


def test_only_a_server_shares_a_large_answer(estate, place, monkeypatch):
    monkeypatch.setattr(memory, "_ANSWER_SIZES", range(1, 100))
    with Store(place[1], "large").read() as snapshot:
        assert impact(snapshot, "order_0.id").nodes is not impact(snapshot, "order_0.id").nodes
        snapshot.shares_answers = True
        assert impact(snapshot, "order_0.id").nodes is impact(snapshot, "s0.order_0.id").nodes
        assert len(impact(snapshot, "order_0.id", depth=1).nodes) == 6


def test_activity_says_when_a_space_is_large(estate):
    small, large = estate.activity(whole_up_to=100), estate.activity(whole_up_to=1)
    assert (small.large, large.large) == (False, True)
    assert large.jobs == small.jobs != []
