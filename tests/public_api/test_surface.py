"""Nothing that docs/public-api.txt lists may go, and nothing is public without being listed."""

import pytest

from tests.public_api.surface import broken, listed, offered


@pytest.fixture(scope="module")
def now():
    return offered()


def test_all_that_is_listed_is_still_there(now):
    assert list(broken(listed(), now)) == []


def test_all_that_is_public_is_listed(now):
    assert listed() == now, "If that is meant, run `python -m tests.public_api.surface`."


@pytest.mark.parametrize(
    ("members", "loss"),
    [
        (None, "f is gone"),
        (["<name>!", "<depth>"], "f lost limit"),
        (["<name>!", "<depth>", "limit", "kind!"], "f now needs kind"),
        (["<name>!", "<depth>", "limit!"], "f now needs limit"),
        (["<name>!", "<kind>", "<depth>", "limit"], "f takes its arguments in another order"),
        (["<name>!", "depth", "limit"], "f takes its arguments in another order"),
        (["<name>", "<depth>", "<limit>", "kind"], None),
    ],
)
def test_a_break_is_told_from_an_addition(members, loss):
    found = broken({"f": ["<name>!", "<depth>", "limit"]}, {"f": members} if members else {})
    assert list(found) == [loss] * bool(loss)
