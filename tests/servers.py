"""Throwaway database servers on loopback, for tests that need a real engine."""

import os
import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

HOST = "127.0.0.1"
TIMEOUT_S = 120


def require(found, reason):
    """Return `found`, or skip the test when it is missing."""
    if not found:
        pytest.skip(reason)
    return found


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


@contextmanager
def postgres_server(**settings):
    """Yield the postgresql:// URL of an empty server. Its superuser needs no password."""
    programs = require(_postgres_programs(), "PostgreSQL's server is not installed")
    # PostgreSQL refuses to run as root.
    user = "postgres" if os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory(prefix="lineal-postgres-") as folder:
        if user:
            shutil.chown(folder, user)
        data, port = f"{folder}/data", free_port()
        account = {"user": user, "cwd": folder}
        init = ["--auth=trust", "--username=postgres", "--encoding=UTF8", "--no-locale"]
        _run([programs / "initdb", *init, "--no-sync", "-D", data], **account)
        control = [programs / "pg_ctl", "-D", data, "-w"]
        options = f"-p {port} -k {folder} -c listen_addresses={HOST} -c fsync=off"
        options += "".join(f" -c {shlex.quote(f'{k}={v}')}" for k, v in settings.items())
        # The user `guarded` alone must give a password.
        rules = Path(data, "pg_hba.conf")
        rules.write_text(f"host all guarded {HOST}/32 scram-sha-256\n{rules.read_text()}")
        _run([*control, "-o", options, "-l", f"{folder}/log", "start"], **account)
        try:
            yield f"postgresql://postgres@{HOST}:{port}/postgres"
        finally:
            _run([*control, "-m", "immediate", "stop"], **account)


@contextmanager
def postgres_down(url, mode):
    """Stops a `postgres_server` for the block. The mode `immediate` is as good as a crash."""
    import psycopg

    with psycopg.connect(url) as database:
        data = Path(database.execute("SHOW data_directory").fetchone()[0])
    account = {"user": "postgres" if os.geteuid() == 0 else None, "cwd": data.parent}
    control = [_postgres_programs() / "pg_ctl", "-D", data, "-w"]
    _run([*control, "-m", mode, "stop"], **account)
    try:
        yield
    finally:
        _run([*control, "-l", data.with_name("log"), "restart"], **account)


@contextmanager
def mariadb_server(*flags):
    """Yield the keyword arguments with which `pymysql.connect` reaches an empty server."""
    search = os.pathsep.join([os.environ.get("PATH", ""), "/usr/sbin"])
    missing = "MariaDB's server is not installed"
    server = require(shutil.which("mariadbd", path=search), missing)
    installer = require(shutil.which("mariadb-install-db", path=search), missing)
    with tempfile.TemporaryDirectory(prefix="lineal-mariadb-") as folder:
        port, log = free_port(), Path(folder, "log")
        options = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=8M"]
        if os.geteuid() == 0:
            options.append("--user=root")
        _run([installer, *options, "--auth-root-authentication-method=normal", "--skip-test-db"])
        options += [f"--bind-address={HOST}", f"--port={port}", f"--socket={folder}/socket"]
        options += ["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync", *flags]
        with log.open("w") as output:
            process = subprocess.Popen([server, *options], stdout=output, stderr=output)
        try:
            _wait_until_ready(process, log)
            yield {"host": HOST, "port": port, "user": "root", "password": ""}
        finally:
            process.kill()
            process.wait()


def _postgres_programs():
    # Debian keeps the server's programs off PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = shutil.which("initdb") or next(iter(debian), None)
    return initdb and Path(initdb).resolve().parent


def _run(command, **options):
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=TIMEOUT_S, check=False, **options
    )
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed:\n{done.stdout}{done.stderr}")


def _wait_until_ready(process, log):
    deadline = time.monotonic() + TIMEOUT_S
    while "ready for connections" not in log.read_text():
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"MariaDB did not start:\n{log.read_text()}")
        time.sleep(0.05)


def chromium_program():
    """The shell draws no window of its own, and so is much cheaper."""
    return shutil.which("chromium-headless-shell") or shutil.which("chromium")
