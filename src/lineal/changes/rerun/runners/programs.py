"""Runs a program with no shell, and leaves nothing of it running."""

import os
import shutil
import signal
import subprocess
import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from time import monotonic
from typing import IO

from lineal.model.errors import LinealError

_GRACE_S = 10
_LONGEST_LINE = 2**20
_NO_TELEMETRY = {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"}


def located(program: str, root: Path) -> str:
    """A path counts from the project's root, and a bare name is sought on PATH."""
    found = shutil.which(root / Path(program).expanduser() if "/" in program else program)
    if found is None:
        hint = "Install it, or give its path under `runners:` in lineal.yml."
        raise LinealError(f"The program {program} is not there.", hint)
    return os.path.abspath(found)  # noqa: PTH100


def run_program(
    arguments: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    timeout: float | None,
    on_line: Callable[[str], None],
) -> int:
    """Its exit status. Standard output and standard error both go to `on_line`."""
    try:
        process = subprocess.Popen(
            arguments,
            cwd=folder,
            env={**os.environ, **_NO_TELEMETRY, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        raise LinealError(f"It could not be started: {error}.") from None
    try:
        return _follow(process, timeout, on_line)
    except BaseException:
        _stop(process)
        raise


def _follow(
    process: "subprocess.Popen[bytes]", timeout: float | None, on_line: Callable[[str], None]
) -> int:
    """Not until its output ends, since a daemon that it starts can keep that open."""
    lines: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_pump, args=(process.stdout, lines), daemon=True).start()
    began = monotonic()
    while True:
        has_ended = process.poll() is not None
        try:
            if line := lines.get(timeout=0.2):
                on_line(line.decode(errors="replace").rstrip())
            else:
                return process.wait(timeout and max(began + timeout - monotonic(), 0))
        except (Empty, subprocess.TimeoutExpired):
            if has_ended:
                return process.returncode
        if timeout and not has_ended and monotonic() - began > timeout:
            raise LinealError(f"It was stopped after {timeout:g} seconds.", "Raise its `timeout`.")


def _pump(stream: IO[bytes], lines: SimpleQueue[bytes]) -> None:
    with stream:
        while line := stream.readline(_LONGEST_LINE):
            lines.put(line)
    lines.put(b"")


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """SIGINT first, on which dbt and psql cancel their queries."""
    try:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGINT)
            process.wait(_GRACE_S)
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
