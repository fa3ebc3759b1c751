"""A real SMTP server and a real webhook on loopback, and a pipeline that can fail."""

import json
import threading
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from aiosmtpd.controller import Controller

from tests.events import event
from tests.projects import SALES, write
from tests.servers import free_port

SECRET = "s3cret-t0ken"
PROJECT = """
sources: [sql]
teams: {finance: [ana@example.com, bob]}
datasets:
  - {name: raw.orders, owner: [ops@example.com]}
  - {name: mart.revenue, owner: [finance]}
  - {name: board, kind: dashboard, owner: [carol]}
links:
  - {from: mart.report, to: board}
"""
CHANNELS = """
alerts:
  channels: {hook: "${HOOK_URL}", mail: "${MAIL_URL}"}
  default: hook
"""


class Post:
    """What has arrived. While `refuses` is set, both turn messages away."""

    def __init__(self):
        self.hooks, self.mails, self.refuses, self.on_hook = [], [], False, lambda: None

    async def handle_DATA(self, server, session, envelope):
        if self.refuses:
            return "451 Try again later"
        mail = message_from_bytes(envelope.content, policy=policy.default)
        self.mails.append((envelope.rcpt_tos, mail))
        return "250 OK"

    @property
    def titles(self):
        return [each["title"] for each in self.hooks]

    @property
    def recipients(self):
        return sorted(address for addresses, _ in self.mails for address in addresses)


@contextmanager
def receiving(monkeypatch):
    post = Post()

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            post.on_hook()
            post.hooks += [] if post.refuses else [body]
            self.send_response(503 if post.refuses else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    mail = Controller(post, hostname="127.0.0.1", port=free_port(), server_hostname="localhost")
    with ThreadingHTTPServer(("127.0.0.1", 0), Hook) as web:
        post.address = f"127.0.0.1:{web.server_port}"
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        monkeypatch.setenv("HOOK_URL", f"json://{post.address}/{SECRET}")
        to = "from=lineal@example.com&to=desk@example.com&cc=copy@example.com"
        monkeypatch.setenv("MAIL_URL", f"mailto://127.0.0.1:{mail.port}?{to}")
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        mail.start()
        try:
            yield post
        finally:
            mail.stop()
            web.shutdown()


def sales(lineal, alerts=CHANNELS):
    write(SALES | {"lineal.yml": PROJECT + alerts})
    lineal.scan()


def ran(lineal, state, job="load", output="raw.orders", error="", ago=0):
    """A new run, which ended `ago` seconds before now."""
    time = datetime.now(UTC) - timedelta(seconds=ago)
    facets = {"errorMessage": {"message": error}} if error else {}
    own = event(job, state, outputs=[output], run=f"{job} {time}", facets=facets)
    lineal.ingest([own | {"eventTime": time.isoformat()}])
