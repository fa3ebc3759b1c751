"""What a page takes for granted, and the commands that no test can type."""

import re
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from lineal.sources.registry import readers
from tests.logged import log_lines
from tests.monitoring.alerted import CHANNELS, receiving
from tests.projects import REPOSITORY, SALES, write
from tests.shop import edit

_NO_END = "It never ends. The scan's own tests watch files."
_BROKER = "It needs a Kafka broker."
NOT_RUN = {
    "lineal consume --brokers kafka:9092 --topic openlineage": _BROKER,
    "lineal consume --brokers kafka:9093 --topic openlineage --until-idle 10"
    " --config security.protocol=SSL": _BROKER,
    "lineal diff --base main --post": "It needs a forge, and a pull request.",
    "lineal gateway --host 0.0.0.0 --tls-cert gateway.pem --tls-key gateway.key": (
        "Tests bind only loopback. tests/virtual runs it there with TLS."
    ),
    "lineal scan --scheduler tcp://127.0.0.1:8786": "It needs a Dask cluster. tests/scan has one.",
    "lineal scan --watch": _NO_END,
    "lineal scan /var/log/postgresql --watch --format json": _NO_END,
    "lineal scan s3://lake/raw mongodb://reader@db/shop": (
        "It needs S3 and MongoDB. tests/sources/lake has both."
    ),
    "lineal user logout SESSION_ID": "It needs a sign-in at a provider. tests/server has one.",
}


def _files(files):
    return lambda _: write(files)


def _block(page, language):
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def _own_project(reader):
    write(SALES, "../own")
    reader.monkeypatch.chdir("../own")
    reader.meant["TABLE.COLUMN"] = "mart.revenue.revenue"


def _in_the_example(reader):
    reader.monkeypatch.chdir(reader.fixture("folder"))


def _log(reader):
    write({"log/postgresql.json": log_lines("SELECT total FROM orders")})
    reader.meant["/var/log/postgresql"] = "log"


def _channels(reader):
    reader.enter_context(receiving(reader.monkeypatch))
    edit("lineal.yml", "\nslas:", f"{CHANNELS}\nslas:")


def _retention(_):
    edit("lineal.yml", "\nslas:", "\nretention: {runs: 90d}\nslas:")


def _sqlite_file(_):
    with closing(sqlite3.connect("app.sqlite")) as database:
        database.execute("CREATE TABLE carts (id int)")


def _lake(_):
    from tests.sources.lake.test_iceberg import orders_in

    write({"data/orders.csv": "id,total\n1,20\n"})
    orders_in("sqlite:///catalog.db", Path("warehouse").absolute().as_uri())


def _users(_):
    now = datetime.now(UTC).isoformat(timespec="seconds")
    rows = f"user_id,status,age,country,updated_at\n1,active,30,DE,{now}\n"
    write({"users.yml": _block("contracts.md", "yaml"), "export/users.csv": rows})


def _earlier_states(_):
    shutil.copytree("finance", "../released/finance")
    write({"prod/manifest.json": Path("dbt/target/manifest.json").read_text(encoding="utf-8")})


def _events(_):
    with Path("history/events.jsonl").open(encoding="utf-8") as events:
        write({"events/all.jsonl": next(events)})


def _doubled_revenue(_):
    edit("dbt/models/marts/daily_revenue.sql", "sum(amount_usd)", "sum(amount_usd) * 2")


def _changed_script(reader):
    edit("finance/02_monthly_by_region.sql", "GROUP BY", "WHERE region <> 'APAC'\nGROUP BY")
    reader.ask("scan", "finance")


def _an_edit(reader):
    reader.ask("describe", "fct_orders", "--purpose", "Billing")
    reader.meant["REVISION"] = str(reader.ask("revisions")["revisions"][0]["revision"])


def _runs(reader):
    runs = reader.ask("runs", "shop_nightly", "--limit", "2")["runs"]
    reader.meant["RUN_ID"], reader.meant["OTHER_RUN_ID"] = (run["run_id"] for run in runs)


def _anchor(reader):
    reader.meant["$LAST_ANCHOR"] = reader.ask("audit-log", "--verify")["anchor"]


def _actor(reader):
    reader.meant["$USER"] = reader.ask("audit-log")["entries"][0]["actor"]


def _model_version(reader):
    runs = reader.ask("runs", "shop_nightly.train_churn", "--state", "succeeded")["runs"]
    reader.meant["VERSION"] = runs[-1]["run_id"][-12:]


def _token(reader):
    reader.meant["TOKEN_ID"] = reader.ask("token", "list")["tokens"][0]["id"]


def _first_event(reader):
    _events(reader)
    reader.ask("scan", "events", "--space", "shop")


def _plugin(reader):
    """tests/sources/test_plugins.py installs it with pip."""
    plugin = shutil.copytree(REPOSITORY / "examples/plugin", "../root/examples/plugin")
    entry = "[lineal.sources]\nsyncs = lineal_syncs:Syncs"
    write({"METADATA": "Name: lineal-syncs", "entry_points.txt": entry}, f"{plugin}/s-1.dist-info")
    reader.monkeypatch.syspath_prepend(Path(plugin).resolve())
    reader.monkeypatch.chdir("../root")
    readers.cache_clear()
    reader.callback(readers.cache_clear)


# By the page, and the start of the first command that needs it.
PREPARATIONS = {
    ("README.md", "lineal init"): _own_project,
    ("README.md", "lineal impact raw.payments"): _in_the_example,
    ("README.md", "lineal scan postgresql:"): _log,
    ("examples/shop/README.md", "lineal diff"): _doubled_revenue,
    ("docs/alerts.md", "lineal notify"): _channels,
    ("docs/audit-log.md", "lineal audit-log --actor"): _actor,
    ("docs/audit-log.md", "lineal audit-log --verify --anchor"): _anchor,
    ("docs/contracts.md", "lineal check users.yml"): _users,
    ("docs/databases.md", "lineal scan dbt/shop.duckdb"): _sqlite_file,
    ("docs/diff.md", "lineal diff finance"): _earlier_states,
    ("docs/emitters.md", "lineal runs"): _first_event,
    ("docs/exposure.md", "lineal exposure raw.customers.email --since 5d -m"): _channels,
    ("docs/files.md", "lineal scan data/"): _lake,
    ("docs/history.md", "lineal scan postgresql:"): _log,
    ("docs/models.md", "lineal model churn_model --model-version"): _model_version,
    ("docs/operations.md", "lineal store prune"): _retention,
    ("docs/plugins.md", "lineal scan"): _plugin,
    ("docs/query.md", "lineal query -"): _files({"report.sql": "SELECT name FROM datasets"}),
    ("docs/revisions.md", "lineal history"): _changed_script,
    ("docs/rollback.md", "lineal versions"): _changed_script,
    ("docs/rollback.md", "lineal undo"): _an_edit,
    ("docs/runs.md", "lineal runs RUN_ID"): _runs,
    ("docs/sign-in.md", "lineal token revoke"): _token,
    ("docs/similar.md", "lineal similar"): _files({"new_revenue.sql": _block("similar.md", "sql")}),
    ("docs/slas.md", "lineal compare-runs RUN_ID"): _runs,
}
