import random
from functools import partial

import pytest

from lineal.model.datasets import Authority, Column, Dataset, Standing
from lineal.model.facts import Offer, Question
from lineal.model.names import DatasetKey, OriginId
from lineal.model.virtual import NAMESPACE
from lineal.schemas import subjects, view
from lineal.schemas.catalog import Catalog
from tests.schemas.offers import ORIGINS, answers, some_offer


@pytest.mark.parametrize("seed", range(12))
def test_answers_after_changes_are_those_of_a_fresh_catalog(seed):
    rng, changed, offers = random.Random(seed), Catalog(), {}
    before = answers(changed)
    for _ in range(30):
        origin = rng.choice(ORIGINS)
        offers[origin] = some_offer(rng)
        changed.put(origin, offers[origin])
        after = answers(changed)
        assert after == answers(Catalog(rng.sample(sorted(offers.items()), len(offers))))
        moved = changed.take_changes() | changed.take_changes_seen()
        differing = [question for question in after if after[question] != before[question]]
        assert [each for each in differing if moved.isdisjoint(subjects.of_question(each))] == []
        before = after


def test_a_use_goes_up_a_chain_of_stars_until_its_column_is_declared():
    keys = [DatasetKey("default", f"v{number}") for number in range(3000)]
    catalog, used = Catalog(), [Column(name, name, standing=Standing.USED) for name in "ba"]

    def seen(key):
        return [column.key for column in catalog.answer(Question(view.SEEN, *key), ORIGINS[0])]

    for number, key in enumerate(keys[1:]):
        own = (Column("b", "b"),) * (number == 10)
        star = Dataset(key, key.name, "view", Authority.CODE, columns=own, passes=(keys[number],))
        catalog.put(OriginId("", key.name), Offer((star,)))
        assert seen(key) == []
    catalog.put(ORIGINS[0], Offer((Dataset(keys[-1], "", columns=tuple(used)),)))
    assert [seen(keys[n]) for n in (0, 11, 12, -1)] == [["a"], ["a"], ["a", "b"], ["b", "a"]]


def test_another_process_is_told_only_of_the_namesakes_that_its_text_names():
    keys = [DatasetKey("default", f"db.s{number}.orders") for number in range(50)]
    tables = tuple(Dataset(key, key.name, authority=Authority.CODE, open=False) for key in keys)
    told = Catalog([(ORIGINS[0], Offer(tables))]).extract(["s7", "orders"], (), ORIGINS[1])
    assert list(told) == [Question(view.SHAPE, *keys[7])]


def test_a_virtual_dataset_does_not_take_a_name_that_can_mean_a_table():
    table, virtual = DatasetKey("default", "shop.orders"), DatasetKey(NAMESPACE, "orders")
    catalog = Catalog([(ORIGINS[1], Offer((Dataset(virtual, virtual.name),)))])

    def meant(**options):
        schemas = view.SchemaView(partial(catalog.answer, asker=ORIGINS[0]))
        return [match.key for match in schemas.matches("orders", **options)]

    assert meant() == [virtual]
    catalog.put(ORIGINS[2], Offer((Dataset(table, table.name),)))
    assert (meant(), meant(virtual=True)) == ([table], [virtual])
