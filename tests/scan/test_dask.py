"""The tests share one cluster, which the last of them takes apart."""

import socket
import sys

import cloudpickle
import pytest
from distributed import LocalCluster

from lineal import Lineal, LinealError
from lineal.scan import dask_cluster as sending
from tests.projects import SALES, edges, write
from tests.scan.dask_running import dask_cluster
from tests.servers import HOST, free_port
from tests.sources.history.logs import csvlog

DBT = {
    "dbt/dbt_project.yml": "name: shop",
    "dbt/models/paid.sql": "SELECT id, total FROM raw.orders WHERE status = 'paid'",
    "dbt/models/sums.sql": "SELECT sum(total) AS total FROM {{ ref('paid') }}",
}
LOG = {
    "postgresql.csv": csvlog(
        "etl: CREATE TABLE kept AS SELECT * FROM raw.customers WHERE email = 'ana@example.com'",
        "bo: SELECT region FROM kept",
    )
}
CURATION = {"links.lineal.yml": "links: [{from: report.doubled, to: customers.region}]"}


def views(count, reads):
    made = {f"v/{n}.sql": f"CREATE VIEW v{n} AS SELECT * FROM v{reads(n)}" for n in range(1, count)}
    return made | {"v/0.sql": "CREATE TABLE v0 (a int, b int)"}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as running:
        yield running


@pytest.fixture
def twin(folder):
    with Lineal(folder / ".twin") as opened:
        yield opened


def test_sql_dbt_and_logs_give_the_local_graph(cluster, cli, local, twin, monkeypatch):
    write(SALES | DBT | LOG | CURATION)
    sent, pack = [], sending.packed
    monkeypatch.setattr(sending, "packed", lambda *call: sent.append(pack(*call)) or sent[-1])
    before = cluster.tasks_done()
    ran = cli("scan", ".", "--literals", "--scheduler", cluster.address, "--format", "json")
    twin.scan(".", literals=True)
    assert (ran.status, ran.err, ran.json["processes"]) == (0, "", 2)
    assert all(count > before[worker] for worker, count in cluster.tasks_done().items())
    assert local.export() == twin.export()
    assert {"sums", "kept", "report"} <= {n.name.split(".")[-1] for n in local.export().nodes}
    everything = b"".join(sent)
    assert (b"CREATE TABLE kept" in everything, b"ana@" in everything) == (True, False)


def test_a_question_that_nobody_foresaw_is_still_answered(cluster, local):
    write(SALES)
    local.scan(".")
    write({"kinds.lineal.yml": "types: [{name: webhook}]"})
    local.scan(".")
    write({"hook.lineal.yml": "datasets: [{name: notify, kind: webhook}]"})
    assert local.scan(".", scheduler=cluster.address).problems == []
    assert local.show("notify").dataset.kind == "webhook"


def test_a_deep_chain_is_not_a_trip_for_each_link(cluster, local):
    write(views(60, lambda n: n - 1))
    before = sum(cluster.tasks_done().values())
    local.scan(".", scheduler=cluster.address)
    assert sum(cluster.tasks_done().values()) - before == 20
    assert len(local.trace("v59.a").nodes) == 59


def set_version(name, version):
    from lineal.scan.dask_tasks import versions

    versions.cache_clear()
    if name:
        versions()[name] = version


def hide_lineal(is_hidden):
    modules, name = sys.modules, "lineal.scan.dask_tasks"
    if is_hidden:
        modules["hidden"], modules[name] = modules.get(name), None
    elif module := modules.pop("hidden"):
        modules[name] = module
    else:
        del modules[name]


@pytest.mark.parametrize("joins_late", [False, True])
@pytest.mark.parametrize(
    ("spoil", "mend", "said"),
    [
        ((set_version, "Lineal", "older"), (set_version, "", ""), "another version of Lineal"),
        ((set_version, "the reader `dbt`", None), (set_version, "", ""), "lacks the reader `dbt`"),
        ((hide_lineal, True), (hide_lineal, False), "cannot run this Lineal"),
    ],
)
def test_a_worker_with_other_code_is_refused(cluster, local, joins_late, spoil, mend, said):
    cloudpickle.register_pickle_by_value(sys.modules[__name__])
    write(SALES)

    def spoil_late(done, _):
        if done == 1:
            cluster.client.run(*spoil)

    spoil_late(not joins_late, 0)
    try:
        with pytest.raises(LinealError, match=said):
            local.scan(".", scheduler=cluster.address, progress=spoil_late)
    finally:
        cluster.client.run(*mend)
    assert local.scan(".").revision == 1


@pytest.mark.parametrize("address", ["", "nonsense://", None])
def test_a_scheduler_that_is_not_there_is_one_error(cli, folder, monkeypatch, address):
    write(SALES)
    monkeypatch.setenv("LINEAL_SCHEDULER_TIMEOUT", "0.3")
    ran = cli("scan", ".", "--scheduler", f"{HOST}:{free_port()}" if address is None else address)
    assert (ran.status, "No Dask scheduler" in ran.err, "Traceback" in ran.err) == (2, True, False)
    assert not (folder / ".lineal").exists()


def test_a_port_that_never_speaks_is_not_waited_for(local, monkeypatch):
    monkeypatch.setenv("LINEAL_SCHEDULER_TIMEOUT", "0.3")
    with socket.create_server((HOST, 0)) as mute, pytest.raises(LinealError, match="No Dask"):
        local.scan(".", scheduler=f"{HOST}:{mute.getsockname()[1]}")


def test_a_server_is_never_given_an_address(cluster, cli):
    write(SALES)
    scan = "scan", ".", "--scheduler", cluster.address
    assert "contacts no scheduler" in cli(*scan, "--store", f"http://{HOST}:{free_port()}").err
    assert "one of the two" in cli(*scan, "--jobs", "2").err


def test_a_scheduler_without_workers_is_not_waited_for(local, monkeypatch):
    write(SALES)
    monkeypatch.setenv("LINEAL_SCHEDULER_TIMEOUT", "1")
    with (
        LocalCluster(
            n_workers=0, host=HOST, scheduler_port=0, dashboard_address=f"{HOST}:0"
        ) as empty,
        pytest.raises(LinealError, match="has no workers"),
    ):
        local.scan(".", scheduler=empty.scheduler_address)


def test_a_cluster_that_falls_apart(cluster, local, twin, monkeypatch):
    def scan_and_kill(process):
        def kill(done, _):
            if done == 5:
                process.kill()

        return local.scan(".", scheduler=cluster.address, progress=kill)

    write(views(150, lambda n: n // 40))
    scan_and_kill(cluster.workers[0])
    twin.scan(".")
    assert local.export() == twin.export()
    assert "v3.b -> v149.b" in edges(local.export())

    write({"v/0.sql": "CREATE TABLE v0 (a int, c int)"})
    monkeypatch.setenv("LINEAL_SCHEDULER_TIMEOUT", "2")
    with pytest.raises(LinealError, match="stopped answering"):
        scan_and_kill(cluster.scheduler)
    assert local.export() == twin.export()
