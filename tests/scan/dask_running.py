"""Runs a real Dask scheduler and its workers, each a process on loopback."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from distributed import Client

from tests.servers import HOST, TIMEOUT_S, free_port

_LOCAL = "--host", HOST, "--no-dashboard", "--dashboard-address", f"{HOST}:0"


class Cluster(NamedTuple):
    address: str
    client: Client
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]

    def tasks_done(self):
        return self.client.run(lambda dask_worker: dask_worker.state.executed_count)


@contextmanager
def _process(folder, program, *arguments):
    command = [sys.executable, "-m", f"distributed.cli.dask_{program}", *arguments, *_LOCAL]
    with (folder / "log").open("a") as log:
        process = subprocess.Popen(command, cwd=folder, stderr=log)
    try:
        yield process
    finally:
        process.kill()
        process.wait()


@contextmanager
def dask_cluster(folder, workers=2, threads=2):
    port = free_port()
    address = f"tcp://{HOST}:{port}"
    with ExitStack() as stack:
        scheduler = stack.enter_context(_process(folder, "scheduler", "--port", str(port)))
        options = address, "--no-nanny", "--nthreads", str(threads), "--local-directory", folder
        started = [
            stack.enter_context(_process(folder, "worker", *options)) for _ in range(workers)
        ]
        client = Client(address, timeout=TIMEOUT_S, set_as_default=False)
        stack.callback(client.close)
        client.wait_for_workers(workers, TIMEOUT_S)
        yield Cluster(address, client, scheduler, started)
