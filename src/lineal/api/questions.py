"""Declares a question or an edit once. Its signature is its request, for every surface."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Concatenate, Generic, ParamSpec, Self, TypeVar, overload

from lineal.model.people import Role

_Request = ParamSpec("_Request")
_Result = TypeVar("_Result")
# The answers that the audit log records.
EXPORTS = frozenset(("export", "export_events", "query"))
export_format = ContextVar("export_format", default="")


@contextmanager
def exporting_as(format: str) -> Iterator[None]:
    """Tells the audit log what the caller makes of a graph that it exports meanwhile."""
    before = export_format.set(format)
    try:
        yield
    finally:
        export_format.reset(before)


class Operation(Generic[_Request, _Result]):
    """A method of `Lineal`, given by a function that imports it.

    A viewer's gets a snapshot first, an admin's an `Admin`, and any other's an `Editor`.
    An answer `runs_sql` if it runs or resolves SQL, which is too slow for a server's own threads.
    Its request may be too long for a URL, and its result is not cut into pages.
    """

    def __init__(
        self,
        load: Callable[[], Callable[Concatenate[Any, _Request], _Result]],
        role: Role = "viewer",
        *,
        runs_sql: bool = False,
    ) -> None:
        self.runs_sql = runs_sql
        self._load = load
        self.role = role
        self.name = ""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @functools.cached_property
    def function(self) -> Callable[Concatenate[Any, _Request], _Result]:
        return self._load()

    @functools.cached_property
    def signature(self) -> inspect.Signature:
        whole = inspect.signature(self.function)
        return whole.replace(parameters=list(whole.parameters.values())[1:])

    @property
    def path(self) -> str:
        return f"/api/{'internal/' * self.is_internal}{self.name.strip('_').replace('_', '-')}"

    @property
    def is_internal(self) -> bool:
        """A task's step in the store, which is no part of the public API."""
        return self.name.startswith("_")

    @property
    def is_read(self) -> bool:
        """Whether HTTP asks for it with GET."""
        return (self.role == "viewer" and not self.runs_sql) or not self.signature.parameters

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[_Request, _Result]: ...
    def __get__(self, client: Any, owner: type) -> Self | Callable[_Request, _Result]:
        if client is None:
            return self

        @functools.wraps(self.function)
        def call(*args: _Request.args, **kwargs: _Request.kwargs) -> _Result:
            return self._perform(client, self.signature.bind(*args, **kwargs).arguments)

        vars(call)["__signature__"] = self.signature
        return call

    def _perform(self, client: Any, arguments: Mapping[str, Any]) -> _Result:
        result: _Result = client._door.call(self, arguments)
        return result


class LogOperation(Operation[_Request, _Result]):
    """Reads the audit log or adds to it. Its function gets the caller's `Books` first."""


class Task(Operation[_Request, _Result]):
    """Work on the project's files, databases or programs. Its function gets the `Lineal` first.

    It runs where it is called, with the lineal.yml there, whatever the store. Asked over HTTP, it
    runs on the server, for those who have its role.
    """

    @property
    def is_read(self) -> bool:
        return False

    def _perform(self, client: Any, arguments: Mapping[str, Any]) -> _Result:
        function: Callable[..., _Result] = self.function
        return function(client, **arguments)


class StoreTask(Task[_Request, _Result]):
    """A task that needs the store at hand, and so runs on the server if the store is one."""

    def _perform(self, client: Any, arguments: Mapping[str, Any]) -> _Result:
        if not client._door.is_remote:
            return super()._perform(client, arguments)
        result: _Result = client._door.call(self, arguments)
        return result
