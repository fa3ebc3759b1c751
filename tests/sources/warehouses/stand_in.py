"""A loopback HTTP server whose replies a test decides."""

import gzip
import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

import pytest

from tests.servers import HOST


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


@dataclass
class Reply:
    """`body` is bytes, or a value to send as JSON. With `cut`, the connection ends halfway."""

    body: object = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    gzipped: bool = False
    cut: bool = False


@dataclass
class StandIn:
    url: str
    port: int
    requests: list


@pytest.fixture(autouse=True)
def no_waits(monkeypatch):
    """Import it into a test module, and retries there are immediate."""
    monkeypatch.setattr("lineal.connections.rest.FIRST_WAIT_S", 0)


@contextmanager
def stand_in(answer):
    """`answer(Request)` returns a Reply, or a value to send as JSON."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            url = urlsplit(self.path)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            request = Request(
                self.command, url.path, dict(parse_qsl(url.query)), self.headers, body
            )
            requests.append(request)
            reply = answer(request)
            _send(self, reply if isinstance(reply, Reply) else Reply(reply))

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = respond

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield StandIn(f"http://{HOST}:{server.server_port}", server.server_port, requests)
        finally:
            server.shutdown()
            thread.join()


def _send(handler, reply):
    body = reply.body if isinstance(reply.body, bytes) else json.dumps(reply.body).encode()
    headers = {"Content-Type": "application/json", **reply.headers}
    if reply.gzipped:
        body, headers["Content-Encoding"] = gzip.compress(body), "gzip"
    handler.send_response(reply.status)
    for name, value in {**headers, "Content-Length": len(body)}.items():
        handler.send_header(name, str(value))
    handler.end_headers()
    handler.wfile.write(body[: len(body) // 2] if reply.cut else body)
