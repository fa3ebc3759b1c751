import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pymysql
import pytest

from lineal import Lineal
from lineal.model.errors import ForbiddenError, LinealError, StoreUnavailableError
from lineal.model.row_keys import key_digest
from lineal.sources.config import working_project
from lineal.sources.virtual.settings import Limits
from lineal.store.journal import Journal
from lineal.store.store import Store
from lineal.virtual.engine import lease
from lineal.virtual.engine.running import Engine
from lineal.virtual.recording import keys
from lineal.virtual.recording import query as recorded_query
from lineal.virtual.recording.recorder import QueryRecorder
from lineal.virtual.views.planning import plan_query
from tests.logged import log_lines
from tests.virtual import served
from tests.virtual.gateways import running_gateway

served_space, filled = served.served_space, served.filled

KILLED = """
import os, signal
from lineal.model.queries import Caller, Outcome
from lineal.model.served import CLAIMED, ServedQuery
from lineal.store.journal import Journal
from lineal.store.ledger import Ledger
from lineal.store.store import Store

ledger, start = Ledger(Store(".lineal")), (10**15, Caller(CLAIMED, "ana"), "SELECT ?")
ledger.keep(ServedQuery(2, *start))
ledger.keep(ServedQuery(4, *start))
ledger.keep(ServedQuery(4, *start, outcome=Outcome.SUCCEEDED, rows=3))
Journal.remove = lambda *_: os.kill(os.getpid(), signal.SIGKILL)
ledger.catch_up()
"""


@pytest.fixture(scope="module")
def engine():
    with Engine(working_project()) as running:
        yield running


class Client:
    def __init__(self, engine, location=".lineal", space="default"):
        self.engine, self.store = engine, Store(location, space)
        self.recorder = QueryRecorder(location, space)

    def close(self):
        self.store.close()
        self.recorder.close()

    def begin(self, user, sql, **options):
        with self.store.read() as snapshot:
            self.plan = plan_query(snapshot, sql)
        return self.recorder.query(self.plan, sql, user, "Tableau", **options)

    def ask(self, user, sql, most=None, then=lambda: None):
        with self.begin(user, sql) as query, self.engine.session(self.plan) as session:
            rows = query.run(session).read_all().to_pylist()[:most]
            query.rows += len(rows)
            then()
        return rows


@pytest.fixture
def client(filled, engine):
    with closing(Client(engine)) as opened:
        yield opened


def hang_up():
    raise ConnectionError


def who_saw(lineal, name, key):
    record = lineal.exposure(name, record=key).record
    return [sorted(each.name for each in own) for own in (record.certain, record.possible)]


def test_a_gateway_query_shows_everywhere_without_its_values(filled):
    revision = filled.revisions().revisions[0]
    assert filled.query("SELECT * FROM query_datasets").rows == []
    with running_gateway(".lineal") as gateway:
        for _ in range(2):
            assert gateway.rows('SELECT region FROM people WHERE email = "c@x.org"') == [("south",)]
        with pytest.raises(pymysql.Error):
            gateway.rows('SELECT "c@x.org" FROM nowhere WHERE a = \'c@x.org', user="bo")
        usage = filled.usage("people")
    beneath = filled.usage("customers")
    assert [(u.name, u.queries, u.through) for u in beneath.users] == [("ana", 2, ["people"])]
    assert beneath.columns == usage.columns and filled.usage("customers.id").users == []
    assert len(filled.queries("customers").queries) == 2
    assert (usage.queries, [each.name for each in usage.users]) == (2, ["ana"])
    assert {c.name: c.queries for c in usage.columns} == {"email": 2, "region": 2, "id": 0}
    refused, last, _ = filled.queries().queries
    assert (last.rows, last.outcome, last.signed_in) == (1, "succeeded", False)
    assert (refused.user, refused.outcome) == ("bo", "failed") and last.duration_ms > 0
    assert [each.name for each in filled.impact("customers.csv.email").readers] == ["ana"]
    assert filled.impact("customers.csv.id").readers == []
    (reader,) = filled.exposure("customers.csv.region").readers
    assert (reader.name, reader.origin, reader.confirmed) == ("ana", "gateway", 2)
    public = "SELECT DISTINCT user, column FROM queries JOIN query_datasets USING (shape_id)"
    assert ["ana", "email"] in map(list, filled.query(public.replace("column", '"column"')).rows)
    assert not any(b"c@x.org" in file.read_bytes() for file in Path(".lineal").glob("*.db*"))
    assert filled.revisions().revisions[0] == revision


def test_records_wait_out_a_scan_and_count_once(lineal, location, served_space, engine):
    lineal.scan(served_space / "data")
    lineal.track_rows("customers", "id")
    with closing(Client(engine, *location)) as client:
        with client.store.write():
            client.ask("ana", "SELECT email FROM customers WHERE id = 42")
            assert lineal.usage("customers.csv").queries == 0
        with ThreadPoolExecutor(4) as pool:
            queries = [client.begin("bo", "SELECT id FROM customers") for _ in range(8)]
            [*pool.map(lambda each: each.__enter__().__exit__(None, None), queries)]
        assert {u.name: u.queries for u in lineal.usage("customers.csv").users} == {
            "ana": 1,
            "bo": 8,
        }
        assert client.store.journal.oldest() == {}
    assert who_saw(lineal, "customers.csv", 42) == [["ana"], ["bo"]]


def test_a_kill_loses_no_record_and_repeats_none(filled):
    assert subprocess.run([sys.executable, "-c", KILLED]).returncode == -signal.SIGKILL
    assert len(Journal(".lineal", "default").oldest()) == 3
    found = filled.queries().queries
    assert {(each.outcome, each.rows) for each in found} == {("open", None), ("succeeded", 3)}
    assert filled.query("SELECT sum(calls) FROM query_totals").rows[0][0] == 2


def test_who_got_rows_before_a_failure_is_a_reader(filled, client):
    filled.track_rows("people", "id")
    with pytest.raises(LinealError):
        client.ask("al", "SELECT nope FROM people")
    with suppress(ConnectionError):
        client.ask("ana", "SELECT * FROM people", then=hang_up)
    with pytest.raises(LinealError):
        client.ask("bo", "SELECT email::INT FROM people")
    with client.begin("cy", "SELECT * FROM people", signed_in=True) as running:
        with client.engine.session(client.plan) as session:
            next(iter(running.run(session)))
        report = filled.exposure("people")
    assert [(r.name, r.signed_in) for r in report.readers] == [("ana", False), ("cy", True)]
    assert [each.name for each in report.failed] == ["al", "bo"]
    outcomes = [each.outcome for each in filled.queries(failed=True).queries]
    assert outcomes == ["failed", "interrupted", "failed"]
    # The error that bo got quotes an address.
    assert who_saw(filled, "people", 42) == [["ana"], ["bo"]]


def test_no_row_leaves_unless_it_is_on_record(filled, client):
    Path(".lineal/_journal.lock").unlink(missing_ok=True)
    Path(".lineal/_journal.lock").mkdir()
    with pytest.raises(StoreUnavailableError):
        client.ask("ana", "SELECT * FROM people", then=pytest.fail)


def test_a_suspension_ends_a_running_query(filled, client, monkeypatch):
    monkeypatch.setattr(recorded_query, "_SECONDS_BETWEEN_CHECKS", 0)
    with (
        pytest.raises(ForbiddenError, match="suspended"),
        client.begin("ana", "SELECT * FROM spending") as query,
        client.engine.session(client.plan) as session,
    ):
        reader = query.run(session)
        filled.suspend_view("people")
        reader.read_all()


@pytest.mark.parametrize("tracked", ["customers.csv", "people"])
def test_exposure_tells_who_saw_one_record(filled, client, tracked, monkeypatch):
    client.ask("early", "SELECT * FROM people WHERE id = 1")
    filled.track_rows(tracked, "ID")
    one = client.ask("shown", "SELECT region FROM people WHERE id > 2")
    assert one == [{"region": "south"}]
    client.ask("counted", "SELECT count(*) FROM people WHERE email = 'c@x.org'")
    client.ask("summed", "SELECT * FROM spending WHERE region = 'south'")
    client.ask("north", "SELECT * FROM spending WHERE region = 'north'")
    client.ask("cut", "SELECT * FROM people ORDER BY id", most=2)
    monkeypatch.setattr(keys, "MOST_KEYS", 1)
    client.ask("many", "SELECT * FROM people WHERE id < 3")
    filled.track_rows(tracked, on=False)
    client.ask("late", "SELECT * FROM people WHERE id = 1")
    expected = [["counted", "shown", "summed"], ["early", "late", "many"]]
    assert who_saw(filled, tracked, "42.0") == who_saw(filled, tracked, 42) == expected
    assert who_saw(filled, f"{tracked}.email", 42)[0] == ["counted"]
    assert who_saw(filled, tracked, 7) == [[], expected[1]]
    filled.track_rows(tracked, "email")
    assert len(who_saw(filled, tracked, "c@x.org")[1]) == 8


def test_a_read_of_a_copy_or_in_a_log_rules_nobody_out(filled, client, folder):
    (folder / "backup.csv").write_text(served.CUSTOMERS)
    (folder / "log.json").write_text(log_lines("SELECT email FROM crm.contacts", user="dba"))
    filled.scan("backup.csv", "log.json")
    for copy in ("backup.csv", "crm.contacts"):
        filled.link("customers.csv", copy)
    filled.track_rows("customers", "id")
    client.ask("ana", "SELECT b.* FROM backup b, people p WHERE p.id = 1")
    assert who_saw(filled, "customers.csv", 42) == [[], ["ana", "dba"]]
    assert "not-tracked" in {gap.kind for gap in filled.exposure("spending", record=42).gaps}


def test_a_record_is_asked_for_wherever_its_key_is_a_plain_copy(filled, client):
    filled.track_rows("people", "id")
    filled.create_view("crm.mail", "SELECT id AS who, email FROM people; -- all")
    client.ask("ana", "FROM mail WHERE who = 42")
    client.ask("bo", "FROM crm.mail WHERE who = 1")
    client.ask("cy", "FROM customers WHERE id = 1")
    assert who_saw(filled, "crm.mail", 42) == [["ana"], []]
    assert who_saw(filled, "customers", 42) == [["ana"], ["cy"]]
    record = filled.exposure("crm.mail", record=42).record
    assert (record.tracked, record.columns) == ("people", ["who"])
    filled.create_view("crm.mail", "SELECT id AS who, email FROM people LIMIT 9", replace=True)
    assert who_saw(filled, "crm.mail", 42) == [["ana"], ["bo"]]


def test_a_tracked_self_join_rules_out_no_row_beneath_it(filled, client):
    filled.create_view("pairs", "SELECT a.id, b.email FROM customers a, customers b")
    filled.track_rows("pairs", "id")
    client.ask("ana", "FROM pairs WHERE id = 1")
    assert who_saw(filled, "customers", 42) == [[], ["ana"]]


@pytest.mark.parametrize(("rows", "width", "seconds"), [(20000, 10**4, 60), (10**7, 0, 0.05)])
def test_a_query_too_large_to_trace_is_still_answered(filled, monkeypatch, rows, width, seconds):
    monkeypatch.setattr(lease, "_TRIAL_CPU_S", seconds)
    filled.create_view("many", f"SELECT repeat('x', {width}) || range AS id FROM range({rows})")
    filled.track_rows("many", "id")
    with (
        Engine(working_project(), limits=Limits(memory=64, disk=1 if width else 999)) as small,
        closing(Client(small)) as client,
    ):
        assert client.ask("ana", "SELECT count(*) AS n FROM many") == [{"n": rows}]
    (reader,) = filled.exposure("many", record=-1).record.possible
    assert "within the limits" in reader.doubts[0]


def test_a_key_of_two_columns_from_the_command_line(filled, client, cli):
    assert cli("view", "track", "orders", "--key", "customer_id", "line").status == 0
    client.ask("ana", "SELECT * FROM orders WHERE amount = 20")
    assert [who_saw(filled, "orders.csv", key)[0] for key in ("1,2", [1, 1])] == [["ana"], []]
    shown = cli("exposure", "orders", "--record", "1", "--record", "2").out
    assert "1 reader certainly saw the record" in shown and "customer_id = 1, line = 2" in shown
    assert "one value for each" in cli("exposure", "orders.csv", "--record", "1").err


def test_a_preview_records_only_the_rows_that_it_shows(filled):
    filled.track_rows("people", "id")
    filled.preview("SELECT * FROM people ORDER BY id", limit=1)
    (query,) = filled.queries("people").queries
    assert (query.rows, query.outcome, query.application) == (1, "succeeded", "lineal preview")
    assert [who_saw(filled, "people", key) for key in (1, 2)] == [[[query.user], []], [[], []]]


def test_tracking_and_asking_through_a_server(server, space, served_space, folder):
    with Lineal(server.url, space=space) as remote:
        remote.scan(served_space / "data")
        remote.track_rows("orders", ["customer_id", "line"])
        assert remote.view_access("orders").tracking.key == ["customer_id", "line"]
        assert remote.exposure("orders.csv", record=[1, "2"]).record.key == ["1", "2"]


@pytest.mark.parametrize(
    "alike",
    [
        (42, "42", 42.0, "42.00", Decimal("4.2E1"), " 42 "),
        (10**20, "1e+20"),
        (UUID(int=171), str(UUID(int=171)).upper()),
        (date(2026, 1, 5), "2026-01-05 00:00:00", "2026-01-05T01:00+01:00"),
        (datetime(2026, 1, 5, 9, 30, tzinfo=UTC), "2026-01-05 09:30:00+00"),
    ],
)
def test_a_key_is_the_same_in_every_type(alike):
    assert len({key_digest("salt", [each]) for each in alike}) == 1
    others = "042", "420", "4.2", alike[0]
    assert len({key_digest(salt, [each]) for each in others for salt in "ab"}) == 8
