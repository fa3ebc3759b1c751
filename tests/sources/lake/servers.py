"""S3 and MongoDB on loopback, and stand-ins for WebHDFS and an Iceberg REST catalog."""

import json
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlsplit

from pymongo import MongoClient

from tests.projects import REPOSITORY
from tests.servers import HOST, TIMEOUT_S, free_port, require


@contextmanager
def s3_server():
    program = require(
        shutil.which(REPOSITORY / ".venv-s3/bin/moto_server"), "moto is not installed"
    )
    port = free_port()
    with _running([program, "-H", HOST, "-p", str(port)], port):
        yield f"http://{HOST}:{port}"


@contextmanager
def mongo_server():
    """Yield its host and port. The first user can be made without signing in."""
    found = shutil.which("mongod") or shutil.which(REPOSITORY / ".venv-mongodb/bin/mongod")
    program, port = require(found, "MongoDB's server is not installed"), free_port()
    with tempfile.TemporaryDirectory(prefix="lineal-mongodb-") as folder:
        options = ["--dbpath", folder, "--bind_ip", HOST, "--port", str(port), "--nounixsocket"]
        with _running([program, *options, "--auth"], port):
            yield f"{HOST}:{port}"


@contextmanager
def mongo_client():
    """Yield the client of a new server, signed in as root with the password root-secret."""
    with mongo_server() as host:
        with MongoClient(host) as first:
            first.admin.command("createUser", "root", pwd="root-secret", roles=["root"])
        with MongoClient(f"mongodb://root:root-secret@{host}") as client:
            yield client


@contextmanager
def _running(command, port):
    with tempfile.NamedTemporaryFile() as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        try:
            deadline = time.monotonic() + TIMEOUT_S
            while not _is_listening(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"{command[0]} did not start:\n{Path(log.name).read_text()}")
                time.sleep(0.05)
            yield
        finally:
            process.kill()
            process.wait()


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def standing_in(answer):
    """`answer(path, parameters, headers)` gives a status, a body and headers; None hangs up."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            url = urlsplit(self.path)
            if reply := answer(unquote(url.path), dict(parse_qsl(url.query)), self.headers):
                status, body, headers = reply
                data = body if isinstance(body, bytes) else json.dumps(body).encode()
                self.send_response(status)
                for name, value in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer((HOST, 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{HOST}:{server.server_port}"
        finally:
            server.shutdown()


class WebHdfs:
    """A name node that redirects each OPEN to a data node, over a folder."""

    def __init__(self, root):
        self.root, self.token, self.denied = root, None, set()
        self.data_node, self.sent, self.users = "up", 0, set()

    def __call__(self, url_path, parameters, headers):
        node, _, inner = url_path.partition("/webhdfs/v1")
        path = self.root / inner.lstrip("/")
        if node:
            return self._data(path, int(parameters["offset"]), int(parameters["length"]))
        self.users.add(parameters.get("user.name"))
        if parameters.get("delegation") != self.token:
            return _remote_exception(
                401, "SecurityException", "Failed to obtain user group information"
            )
        if inner in self.denied:
            return _remote_exception(
                403, "AccessControlException", f'Permission denied: inode="{inner}"'
            )
        if not path.exists():
            return _remote_exception(404, "FileNotFoundException", f"File does not exist: {inner}")
        if parameters["op"] == "GETFILESTATUS":
            return 200, {"FileStatus": _status(path, "")}, {}
        if parameters["op"] == "LISTSTATUS":
            listed = [_status(each, each.name) for each in path.iterdir()]
            return 200, {"FileStatuses": {"FileStatus": listed}}, {}
        query = "&".join(f"{name}={quote(value)}" for name, value in parameters.items())
        return 307, b"", {"Location": f"http://{headers['Host']}/data{quote(url_path)}?{query}"}

    def _data(self, path, offset, length):
        if self.data_node != "up":
            return None if self.data_node == "gone" else (503, b"name,Unavailable\nx,1\n", {})
        data = path.read_bytes()[offset : offset + length]
        self.sent += len(data)
        return 200, data, {}


def _status(path, suffix):
    return {
        "pathSuffix": suffix,
        "type": "DIRECTORY" if path.is_dir() else "FILE",
        "length": 0 if path.is_dir() else path.stat().st_size,
        "modificationTime": int(path.stat().st_mtime * 1000),
    }


def _remote_exception(status, name, message):
    return status, {"RemoteException": {"exception": name, "message": message}}, {}
