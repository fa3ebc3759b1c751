"""Against a stand-in that follows both APIs' descriptions. tests/emitters/slow has the real one."""

import base64
import json
import re
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.changes.test_rerun_plan import DAG, configure, task
from tests.servers import HOST

PASSWORD = "open-sesame"


class Handler(BaseHTTPRequestHandler):
    def respond(self):
        size = int(self.headers.get("Content-Length", 0))
        body = json.loads(self.rfile.read(size) or "{}")
        status, reply = self.server.answer(self.command, self.path, self.headers, body)
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = respond

    def log_message(self, *_):
        pass


class Airflow(HTTPServer):
    """What is started is running for two looks. A token lasts for three requests."""

    version, is_paused, ends_as, loses_answers = 3, False, "success", False

    def __init__(self):
        super().__init__((HOST, 0), Handler)
        self.started, self.stopped, self.looks, self.token_uses = [], [], 0, 0

    def answer(self, method, path, headers, body):
        if (path, self.version) == ("/auth/token", 3) and body["password"] == PASSWORD:
            self.token_uses = 3
            return 201, {"access_token": "jwt"}
        if not self.admits(headers["Authorization"]):
            return 401, {"detail": f"Invalid credentials {body.get('password', '')}"}
        path = path.removeprefix(f"/api/v{self.version - 1}/dags/dag")
        if method == "POST":
            return self.start(path, body)
        if method == "PATCH":
            self.stopped.append(body)
            return 200, {}
        newest = "run_after" if self.version == 3 else "execution_date"
        if path == f"/dagRuns?order_by=-{newest}&limit=1":
            return 200, {"dag_runs": [{"dag_run_id": "scheduled__1+00:00"}]}
        if found := re.fullmatch(r"/dagRuns/(?:scheduled__1%2B00%3A00/taskInstances/)?(.+)", path):
            return 200, self.state_of(found[1])
        return (404, {"detail": "Not Found"}) if path else (200, {"is_paused": self.is_paused})

    def admits(self, given):
        if self.version == 2:
            return given == f"Basic {base64.b64encode(f'ops:{PASSWORD}'.encode()).decode()}"
        self.token_uses -= 1
        return given == "Bearer jwt" and self.token_uses >= 0

    def start(self, path, body):
        if path == "/dagRuns" and ("logical_date" in body) == (self.version == 3):
            self.started.append(body["dag_run_id"])
        elif path == "/clearTaskInstances" and body["dry_run"] is body["only_failed"] is False:
            self.started += body["task_ids"]
        else:
            return 422, {"detail": "Bad body"}
        self.looks = 0
        return (504, None) if self.loses_answers else (200, {})

    def state_of(self, name):
        self.looks += 1
        if name not in self.started:
            return {"state": "success", "end_date": "earlier", "try_number": 1}
        state = self.ends_as if self.looks > 2 else "running"
        return {"state": state, "end_date": None, "try_number": 2}


@pytest.fixture
def airflow():
    with Airflow() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def rerun(airflow, local, monkeypatch):
    monkeypatch.setenv("AIRFLOW_PASSWORD", PASSWORD)
    local.ingest([DAG, task("one", ["a"], ["b"]), task("two", ["b"], ["c"])])

    def run(name, **settings):
        runner = {"type": "airflow", "url": f"http://{HOST}:{airflow.server_port}", "poll": 0.001}
        runner |= {"version": airflow.version, "username": "ops"}
        configure(runner | {"password": "${AIRFLOW_PASSWORD}"} | settings)
        return local.rerun(name).steps

    return run


@pytest.mark.parametrize("version", [2, 3])
def test_tasks_are_cleared_and_a_dag_is_triggered(airflow, rerun, local, version):
    airflow.version = version
    steps = [*rerun("b"), *rerun("dag")]
    assert [step.state for step in steps] == ["succeeded"] * 3
    assert airflow.started == ["one", "two", f"lineal__{steps[2].run_id}"]
    # Airflow's own events tell of the new tries.
    assert local.runs("c").total == local.runs(job="dag.two").total == 1


def test_a_lost_answer_starts_nothing_twice(airflow, rerun):
    airflow.loses_answers = True
    assert rerun("dag")[0].state == "succeeded"
    assert "not asked again" in rerun("b")[0].reason
    assert airflow.started[1:] == ["one"]


def test_each_way_to_fail_is_told(airflow, rerun):
    airflow.ends_as = "failed"
    assert [step.state for step in rerun("b")] == ["failed", "skipped"]
    airflow.ends_as = "running"
    assert "was marked as failed" in rerun("dag", timeout=0.02)[0].reason
    assert airflow.stopped == [{"state": "failed"}]
    assert "HTTP 401: Invalid credentials ***" in rerun("dag", password="mistyped")[0].reason
    airflow.is_paused = True
    assert "is paused" in rerun("dag")[0].reason
    assert len(airflow.started) == 2
