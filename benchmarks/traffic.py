"""Servers on one PostgreSQL, steady events and questions, and a webhook for the alerts."""

import json
import os
import random
import threading
import uuid
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from benchmarks import load
from benchmarks.serving import SINGLE
from tests.server.running import Server, serving, wait_for

JOBS = 50
QUESTIONS = (
    *("/api/runs", "/api/runs?state=failed", "/api/activity", "/api/jobs", "/api/incidents"),
    *("/api/impact?name=table_40", "/api/search?text=table", "/api/overview"),
)


class Webhook(ThreadingHTTPServer):
    """`arrived` has each message's id and title. While `may_reply` is clear, senders wait."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Hook)
        self.arrived: list[tuple[str, str]] = []
        self.may_reply = threading.Event()
        self.may_reply.set()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close(self) -> None:
        self.may_reply.set()
        self.shutdown()
        self.server_close()

    def told(self, job: str, how: str) -> int:
        return sum(t.startswith(how) and f" {job} failed" in t for _, t in self.arrived)


class _Hook(BaseHTTPRequestHandler):
    server: Webhook

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        self.server.arrived.append((self.headers["idempotency-key"], body["title"]))
        self.server.may_reply.wait()
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass


class Traffic:
    """Each request goes to any server, dead ones too. `replies` counts them by status."""

    def __init__(self, url: str, project: Path, hook: Webhook, opened: ExitStack) -> None:
        self.url, self.hook, self._project, self._opened = url, hook, project, opened
        self.servers: list[Server] = []
        self.acknowledged: list[str] = []
        self.replies: Counter[str] = Counter()
        self.failed: list[str] = []
        self._mended: set[str] = set()
        self._http = opened.enter_context(httpx.Client(timeout=60, trust_env=False))
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []

    def add_server(self) -> None:
        place = {"cwd": self._project, "env": os.environ | {"NO_PROXY": "127.0.0.1"}}
        self.servers.append(self._opened.enter_context(serving(self.url, **place)))

    def repeat(self, work: Callable[[], object], pause: float) -> None:
        def loop() -> None:
            while not self._stopping.wait(pause):
                work()

        self._threads.append(threading.Thread(target=loop, daemon=True))
        self._threads[-1].start()

    def stop(self) -> None:
        self._stopping.set()
        for thread in self._threads:
            thread.join()

    def request(self, path: str, body: object = None, to: Server | None = None) -> bool:
        url = (to or random.choice(self.servers)).url + path
        try:
            reply = self._http.request("GET" if body is None else "POST", url, json=body)
        except httpx.TransportError:
            self.replies["none"] += 1
            return False
        is_deferred = reply.status_code == 503 and "retry-after" in reply.headers
        self.replies["ok" if reply.is_success else "later" if is_deferred else "wrong"] += 1
        return reply.is_success

    def ask(self) -> None:
        self.request(random.choice(QUESTIONS))

    def complete(self, number: int | None = None) -> bool:
        number = random.randrange(JOBS) if number is None else number
        source, target = (f"shop.public.table_{n}" for n in (number, number + 1))
        return self._send(load.event_body(f"job_{number}", [source], target), "COMPLETE")

    def fail(self, to: Server | None = None) -> None:
        """A new job, on a table of its own."""
        job = f"fragile_{len(self.failed)}"
        wait_for(lambda: self._send(_fragile(job), "FAIL", to), "a failure to be taken")
        self.failed.append(job)

    def mend(self) -> None:
        """Each failed job succeeds once its alert has come."""
        for job in set(self.failed) - self._mended:
            if self.hook.told(job, "Incident") and self._send(_fragile(job), "COMPLETE"):
                self._mended.add(job)

    def _send(self, body: dict[str, object], state: str, to: Server | None = None) -> bool:
        run_id, now = str(uuid.uuid4()), datetime.now(UTC).isoformat()
        event = body | {"eventType": state, "eventTime": now, "run": {"runId": run_id}}
        if is_taken := self.request(SINGLE, event, to):
            self.acknowledged.append(run_id)
        return is_taken


def _fragile(job: str) -> dict[str, object]:
    return load.event_body(job, [], f"shop.side.{job}", width=1)


@contextmanager
def two_servers(url: str, project: Path, schedule: str = "") -> Iterator[Traffic]:
    """With a `schedule`, they also scan a file and monitor on it."""
    with ExitStack() as opened:
        hook = opened.enter_context(closing(Webhook()))
        alerts = {"channels": {"hook": f"json://127.0.0.1:{hook.server_port}/?rto=50"}}
        sources = [{"path": "a.sql", "schedule": schedule}] if schedule else []
        config = {"alerts": alerts | {"schedule": schedule}, "sources": sources}
        (project / "lineal.yml").write_text(json.dumps(config))
        (project / "a.sql").write_text("CREATE VIEW scanned AS SELECT a FROM elsewhere")
        traffic = Traffic(url, project, hook, opened)
        for _ in range(2):
            traffic.add_server()
        opened.callback(traffic.stop)
        for number in range(JOBS):
            traffic.complete(number)
        traffic.servers[0].settle()
        yield traffic
