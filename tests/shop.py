"""The example shop, built by real dbt."""

import os
import shutil
import subprocess
import sys
from contextlib import chdir
from datetime import date
from pathlib import Path

import duckdb

from lineal import Lineal
from tests.projects import REPOSITORY
from tests.servers import require

BUILD_OUTPUT = shutil.ignore_patterns(
    "target", "logs", "*.duckdb", ".lineal", "events.jsonl", "queries.csv"
)


def dbt(project, *arguments, status=0):
    search = os.pathsep.join([str(REPOSITORY / ".venv-dbt/bin"), os.environ["PATH"]])
    program = require(shutil.which("dbt", path=search), "dbt is not installed")
    environment = os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}
    command = [program, *arguments, "--profiles-dir", ".", "--no-partial-parse"]
    done = subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)
    assert done.returncode == status, done.stdout


def build(root):
    shutil.copytree(REPOSITORY / "examples/shop", root, ignore=BUILD_OUTPUT)
    if built := os.environ.get("LINEAL_BUILT_DBT"):
        shutil.copytree(built, root / "dbt", dirs_exist_ok=True)
    else:
        dbt(root / "dbt", "build")
        dbt(root / "dbt", "docs", "generate")
    with duckdb.connect(root / "dbt/shop.duckdb") as database:
        for script in sorted(root.glob("finance/*.sql")):
            database.execute(script.read_text())
    return root


def stage(built, root):
    """As `make example` does, with the history's other troubles some days back."""
    failed, slow, fix = ((date.today().toordinal() - ago) % 28 for ago in (4, 7, 20))
    with chdir(stand := shutil.copytree(built, root.with_name("stand"), dirs_exist_ok=True)):
        edit("simulate_runs.py", "SLOW_NIGHT = 15, 12", f"SLOW_NIGHT = {failed}, {slow}")
        edit("simulate_queries.py", "FIX = 20", f"FIX = {fix}")
        edit("lineal.yml", "../../", f"{REPOSITORY}/")
        _simulate("runs")
        _simulate("queries")
        with Lineal(".lineal") as lineal:
            lineal.scan(".", "dbt/shop.duckdb")
            for view in sorted(Path("views").glob("*.sql")):
                lineal.create_view(view.stem, view.read_text())
        _simulate("incident")
    # While the scanned path exists, a copy's store would read the data there, and not its own.
    stand.rename(root)


def _simulate(what):
    environment = os.environ | {"LINEAL_STORE": ".lineal"}
    subprocess.check_output([sys.executable, f"simulate_{what}.py"], env=environment)


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))
