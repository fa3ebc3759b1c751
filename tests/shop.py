"""The example shop, built by real dbt."""

import os
import shutil
import subprocess
from pathlib import Path

import duckdb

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


def edit(file, old, new):
    text = Path(file).read_text()
    assert old in text
    Path(file).write_text(text.replace(old, new))
