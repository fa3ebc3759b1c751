"""Types a page's commands, with servers and files of its own for those that the page names."""

import io
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from tests.server.running import serving
from tests.servers import HOST, require
from tests.virtual.streamed import in_mariadb, in_postgres

_DATABASE = re.compile(r"(postgresql|mysql)://\w+@db(?::\d+)?/(\w+)")
_ORDERS = "CREATE TABLE orders (id int, total int)"
# To these a URL is a name, and nothing is contacted.
_NAMING = ("merge", "unmerge", "map-namespace", "exposure")
_REACHING = ("--host", "--brokers", "--scheduler", "--post", "-h")


class Reader(ExitStack):
    """`meant` has what it types in place of a word of the page."""

    def __init__(self, cli, request):
        super().__init__()
        self.cli, self.fixture = cli, request.getfixturevalue
        self.monkeypatch = self.fixture("monkeypatch")
        self.meant = {}

    def ask(self, *words):
        ran = self.cli(*words, "--format", "json")
        assert ran.status == 0, ran.err
        return ran.json

    def type(self, command):
        """Gives the status and the output."""
        for word in command.words:
            if word not in self.meant and (database := _DATABASE.fullmatch(word)):
                self.meant[word] = self._database(*database.groups())
        assert not strangers(command.words, self.meant)
        program, *words = (self.meant.get(word, word) for word in command.words)
        if program == "mariadb":
            return self._mariadb(words)
        if words[0] in ("serve", "gateway"):
            return 0, getattr(self, f"_{words[0]}")(words[1:])
        if words[-2:-1] == ["<"]:
            text = io.BytesIO(Path(words[-1]).read_bytes())
            self.monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(text))
            del words[-2:]
        ran = self.cli(*words)
        return ran.status, ran.out or ran.err

    def _serve(self, options):
        server = self.enter_context(serving(".lineal", *options, cwd=Path.cwd()))
        assert server.http.get("/healthz").is_success
        self.meant["http://127.0.0.1:5000"] = server.url
        return server.url

    def _gateway(self, options):
        command = [sys.executable, "-m", "lineal", "gateway", *options, "--port", "0"]
        process = self.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        self.callback(process.terminate)
        ready = process.stdout.readline()
        self.meant |= {HOST: HOST, "3306": re.search(rf"{HOST}:(\d+)", ready)[1]}
        return ready

    def _mariadb(self, words):
        program = require(shutil.which("mariadb"), "MariaDB's client is not installed")
        done = subprocess.run([program, "--no-defaults", *words], capture_output=True, text=True)
        return done.returncode, done.stdout or done.stderr

    def _database(self, engine, name):
        """`shop` has a table, and any other is empty."""
        script = _ORDERS if name == "shop" else "SELECT 1"
        if engine == "mysql":
            return self.enter_context(in_mariadb(self.fixture("mariadb"), script))
        return self.enter_context(in_postgres(self.fixture("postgres_url"), script))


def strangers(words, own):
    """The words that could lead to an address or a path that the test has not made."""
    found = []
    for word, following in zip(words, [*words[1:], ""], strict=True):
        is_url = re.search("://[^/]", word) and words[1] not in _NAMING
        is_flag = word.partition("=")[0] in _REACHING and following not in own
        if word not in own and (is_url or is_flag or re.match(r"[/~]|\S*:////", word)):
            found.append(word)
    return found
