"""An installation with no extras says which one a command needs."""

import subprocess
import sys

import pytest

from tests.projects import write

ABSENT = ["duckdb", "mysql_mimic", "psutil", "psycopg", "pyarrow"]


def run_bare(code, *arguments):
    hiding = f"import sys; sys.modules.update(dict.fromkeys({ABSENT}))"
    command = [sys.executable, "-c", f"{hiding}; {code}", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("command", "extra"),
    [
        ("scan postgresql://reader@127.0.0.1:1/shop", "postgres"),
        ("view preview sales", "virtual"),
        ("view export sales --output out.csv", "virtual"),
    ],
)
def test_a_command_names_its_extra(local, command, extra):
    write({"sales.csv": "id\n1\n"})
    local.scan("sales.csv")
    ran = run_bare("from lineal.cli.main import main; main()", *command.split())
    assert ran.returncode == 2
    assert f"needs the extra `{extra}`" in ran.stderr


def test_the_server_describes_the_operations_that_it_has():
    ran = run_bare(
        "import lineal.server.app as a; print(*(o.name for o in a._installed_operations()))"
    )
    assert {"impact", "preview", "rows"} & set(ran.stdout.split()) == {"impact"}
