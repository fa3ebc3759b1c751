"""Several servers on one PostgreSQL."""

import asyncio
import os
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

import psycopg
import pytest

from benchmarks import cluster
from benchmarks.traffic import two_servers
from lineal import Lineal, to_json
from lineal.model.errors import StoreUnavailableError
from lineal.scan import schedules
from lineal.server.monitoring import Timetable, monitor_if_due
from lineal.server.scheduler import Listing, Scheduler
from lineal.server.settings import Settings
from lineal.server.workers import Workers
from lineal.store.backends.pools import MOST_CONNECTIONS
from lineal.store.store import Store
from tests.monitoring.alerted import ran, receiving, sales
from tests.projects import SALES, write
from tests.server.running import wait_for
from tests.servers import postgres_server

HOOK = "alerts:\n  channels: {hook: '${HOOK_URL}'}\n"
HOUR = 3_600_000_000


@pytest.fixture
def post(monkeypatch):
    with receiving(monkeypatch) as arrived:
        yield arrived


@pytest.mark.thorough
def test_nothing_is_lost_or_doubled_by_a_kill_and_a_crash(tmp_path):
    with postgres_server() as url, two_servers(url, tmp_path) as traffic:
        traffic.repeat(traffic.complete, 0.1)
        traffic.repeat(traffic.ask, 0.3)
        cluster.kill(traffic)
        wait_for(lambda: traffic.hook.arrived, "the other server's alert")
        cluster.restart_while_alerting(traffic, "immediate")
        assert [str(each) for each in cluster.outcome(traffic) if each.is_missed] == []
        assert traffic.servers[1].stray_output() == []


def test_many_spaces_and_threads_share_a_few_connections(postgres_url, space):
    def connections():
        query = "SELECT FROM pg_stat_activity WHERE application_name = %s"
        return database.execute(query, [space]).rowcount

    def read_twice(store):
        with store.read(), store.read():
            time.sleep(0.02)
            return connections()

    url = f"{postgres_url}?application_name={space}"
    with psycopg.connect(postgres_url, autocommit=True) as database:
        with ExitStack() as opened, ThreadPoolExecutor(30) as threads:
            stores = [opened.enter_context(closing(Store(url, space))) for _ in range(30)]
            stores[0].create()
            assert 1 < max(threads.map(read_twice, stores)) <= MOST_CONNECTIONS
        wait_for(lambda: not connections(), "the last store to close the pool")


def test_a_server_whose_clock_is_wrong_neither_resolves_nor_sends_again(
    postgres_url, space, folder, post, monkeypatch
):
    with Lineal(postgres_url, space=space) as lineal:
        sales(lineal, HOOK)
        ran(lineal, "FAIL")
        post.refuses = True
        [waiting] = lineal.monitor(measure=False).waiting
        post.refuses = False
        assert lineal._claim_delivery(waiting.id).deliveries
        for lead in (-HOUR, HOUR):
            monkeypatch.setattr(schedules, "now", lambda d=lead: time.time_ns() // 1000 + d)
            report = lineal.monitor(measure=False)
            assert (report.resolved, report.sent, report.failures) == ([], [], [])


def test_a_look_that_another_overtook_is_dropped_whatever_its_time(local, post):
    sales(local, HOOK)
    healthy = local._find_causes()
    ran(local, "FAIL")
    assert local.monitor(measure=False).opened == [1]
    healthy.at = healthy.at.replace(year=3000)
    assert local._record_causes(to_json(healthy), "{}").resolved == []


def test_a_message_has_its_id_in_a_webhook_and_a_mail(local, post):
    sales(local)
    sent = local.notify("raw.orders", send=True).deliveries
    ids = [each["id"] for each in post.hooks] + [
        m["idempotency-key"].strip() for _, m in post.mails
    ]
    assert (len(post.hooks), sorted(ids)) == (1, sorted(each.id for each in sent))


def test_a_slow_senders_failure_frees_no_message_that_another_has(local, post):
    sales(local, HOOK)
    ran(local, "FAIL")
    post.refuses = True
    [waiting] = local.monitor(measure=False).waiting
    [claimed] = local._claim_delivery(waiting.id).deliveries
    assert local._finish_delivery(waiting.id, "late", 1).deliveries == [claimed]


def test_a_round_is_done_once_and_again_if_its_server_dies(lineal, location, monkeypatch):
    def cut_short(_):
        with ThreadPoolExecutor(1) as other:
            assert other.submit(monitor_if_due, *location, timetable).result() is None
        raise SystemExit

    timetable = Timetable("", "1d", "")
    lineal.add("t")
    with monkeypatch.context() as dying, pytest.raises(SystemExit):
        dying.setattr(Lineal, "monitor", cut_short)
        monitor_if_due(*location, timetable)
    assert monitor_if_due(*location, timetable).failures == []
    assert monitor_if_due(*location, timetable) is None


@pytest.mark.parametrize(("outages", "is_ok"), [(2, True), (3, False)])
def test_a_scheduled_scan_outlasts_an_outage(local, folder, monkeypatch, outages, is_ok):
    async def run(_, work, *arguments):
        if next(tries) < outages:
            raise StoreUnavailableError("It is restarting.")
        return work(*arguments)

    write(SALES | {"lineal.yml": "sources: [{path: sql, schedule: 1d}]"})
    tries = iter(range(9))
    monkeypatch.setattr(Workers, "run", run)
    settings = Settings(str(folder / ".lineal"), "default", "127.0.0.1", 0, False, 1)
    with closing(Scheduler(settings, Listing())) as scheduler:
        while lease := scheduler._next():
            asyncio.run(scheduler._scan(lease))
    assert (local.sources().sources[0].last_scan.ok, next(tries)) == (is_ok, 3)


def test_an_idle_workers_death_costs_no_request():
    with closing(Workers(1)) as workers:
        first = asyncio.run(workers.run(os.getpid))
        os.kill(first, signal.SIGKILL)
        wait_for(lambda: workers._pool._broken, "the pool to notice")
        assert asyncio.run(workers.run(os.getpid)) != first
