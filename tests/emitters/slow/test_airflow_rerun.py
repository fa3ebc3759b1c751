"""The Airflow runner against a real Airflow 3: its API server, sign-in and scheduler."""

import json
import shutil
from pathlib import Path

import pytest

from tests.emitters.programs import Program
from tests.emitters.slow.test_airflow import answers, started
from tests.events import event, parent
from tests.projects import write
from tests.server.running import wait_for
from tests.servers import HOST, free_port

TASK = {"jobType": {"integration": "AIRFLOW", "jobType": "TASK"}}
PART = {"parent": parent("again", "again")}
EVENTS = [
    event("again", jobType={"integration": "AIRFLOW", "jobType": "DAG"}),
    event("again.load", inputs=["raw"], outputs=["loaded"], facets=PART, **TASK),
    event("again.spread", inputs=["loaded"], outputs=["parts"], facets=PART, **TASK),
]


@pytest.fixture(scope="module")
def airflow(tmp_path_factory):
    home, port = tmp_path_factory.mktemp("airflow"), str(free_port())
    shutil.copytree(Path(__file__).parent / "rerun_dags", home / "dags")
    (home / "passwords.json").write_text(json.dumps({"admin": "open-sesame"}))
    url = f"http://{HOST}:{port}"
    program = Program(
        *(".venv-airflow", "airflow", home),
        AIRFLOW_HOME=str(home),
        AIRFLOW__API__BASE_URL=url,
        AIRFLOW__CORE__EXECUTION_API_SERVER_URL=f"{url}/execution/",
        AIRFLOW__CORE__LOAD_EXAMPLES="False",
        AIRFLOW__CORE__PARALLELISM="1",
        AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE=str(home / "passwords.json"),
        AIRFLOW__OPENLINEAGE__DISABLED="True",
    )
    program("db", "migrate")
    with started(program, "api-server", "--host", HOST, "--port", port, "--workers", "1"):
        program("dags", "reserialize")
        wait_for(lambda: answers(f"{url}/api/v2/version"), "Airflow's API server")
        with started(program, "scheduler", "--skip-serve-logs"):
            yield program, url


def test_it_triggers_clears_and_stops(airflow, local):
    program, url = airflow
    local.ingest(EVENTS)

    def rerun(name, **settings):
        runner = {"type": "airflow", "url": url, "username": "admin", "password": "open-sesame"}
        runner |= {"poll": 1, "timeout": 300} | settings
        write({"lineal.yml": json.dumps({"runners": [runner]}), program.folder / "ran": ""})
        steps = local.rerun(name).steps
        ran = sorted((program.folder / "ran").read_text().split())
        return [step.state for step in steps], ran, steps[0].reason

    assert "HTTP 401" in rerun("again", password="wrong")[2]
    assert "is paused" in rerun("again")[2]
    program("dags", "unpause", "again")
    assert rerun("again") == (["succeeded"], ["left", "load", "right"], None)
    assert rerun("loaded") == (["succeeded", "succeeded"], ["left", "load", "right"], None)
    assert rerun("parts") == (["succeeded"], ["left", "right"], None)
    (program.folder / "break-load").touch()
    assert rerun("loaded")[:2] == (["failed", "skipped"], ["load"])
    (program.folder / "hang-load").touch()
    assert "was marked as failed" in rerun("loaded", timeout=3)[2]
    assert "was marked as failed" in rerun("again", timeout=3)[2]
