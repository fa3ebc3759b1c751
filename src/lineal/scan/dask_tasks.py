"""What runs on a Dask worker."""

import os
import pickle
import socket
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from lineal.model.errors import LinealError
from lineal.scan.workers import Task, resolve_chunk
from lineal.sources.plugins.source import Source
from lineal.sources.registry import code_version, readers

INSTALL_HINT = "Install this Lineal and its plugins on every worker, and restart them."
# Resolving changes the interpreter's limits, and a second thread would gain nothing.
_one_at_a_time = threading.Lock()


@dataclass(frozen=True, slots=True)
class _Call:
    function: Callable[..., Any]
    arguments: tuple[Any, ...]

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...]]:
        return self.function, self.arguments


def packed(function: Callable[..., Any], *arguments: Any) -> bytes:
    """`pickle.loads` makes the call. A scheduler sees only bytes, and so needs no Lineal."""
    return pickle.dumps(_Call(function, arguments))


@cache
def versions() -> dict[str, str]:
    """Of all the code that has a say in an origin's facts. A `Source` only reads."""
    resolving = {name: each for name, each in readers().items() if not isinstance(each, Source)}
    plugins = {f"the reader `{name}`": each.version for name, each in resolving.items()}
    return {"Lineal": code_version(), **plugins}


def check(wanted: Mapping[str, str]) -> None:
    for name, version in wanted.items():
        if (own := versions().get(name)) != version:
            fault = f"lacks {name}" if own is None else f"has another version of {name}"
            raise LinealError(f"A Dask worker on {socket.gethostname()} {fault}.", INSTALL_HINT)


def work(wanted: Mapping[str, str], tasks: list[Task]) -> bytes:
    """The worker's name, and its results. It may have joined since the workers were checked."""
    with _one_at_a_time:
        check(wanted)
        return pickle.dumps((f"{socket.gethostname()} {os.getpid()}", resolve_chunk(tasks)))
