"""Every later version must open the stores in `fixtures`, answer as they did, and write to them."""

from contextlib import closing

import pytest

from lineal import Lineal, restore_store
from lineal.access.keyring import Keyring
from lineal.store.inbox import Inbox
from lineal.store.people import People
from lineal.store.schema import HEAD
from tests.events import event
from tests.projects import write
from tests.store.stores import FIXTURES, assert_answers, new_database, unpack


def test_the_present_format_has_a_fixture():
    assert FIXTURES[-1].name == f"{HEAD}.tar.xz", "Run `python -m tests.store.fixtures.make`."


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
@pytest.mark.parametrize("archive", FIXTURES, ids=lambda file: file.name)
def test_an_earlier_store_opens_whole(archive, kind, folder, request):
    recorded, location = unpack(archive), ".lineal"
    if kind == "postgres":
        location = new_database(request.getfixturevalue("postgres_url"))
        restore_store("backup.zip", store=location)
    assert_answers(location, recorded)
    with closing(People(location)) as people:
        assert Keyring(people).caller_with(recorded["token"]).name == "ana"
    with closing(Inbox(location)) as inbox:
        assert inbox.backlog() == {"default": 1}

    with Lineal(location) as lineal:
        assert len(lineal.exposure("adults", record="1").record.certain) == 1
        runs, queries = lineal.runs().total, len(lineal.queries().queries)
        write({"sql/new.sql": "CREATE VIEW mart.newer AS SELECT doubled FROM mart.report"})
        lineal.scan()
        lineal.ingest([event("later", inputs=["shop.raw.payments"])])
        lineal.describe("mart.newer", owner="finance")
        lineal.create_token("bo", role="viewer")
        assert "mart.newer" in {node.name for node in lineal.impact("raw.orders.total").nodes}
        assert (lineal.runs().total, len(lineal.queries().queries)) == (runs + 1, queries)
        assert lineal.verify_audit_log().intact
