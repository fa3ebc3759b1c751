"""Declares a question or an edit once. Its signature is its request, for every surface."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any, Concatenate, Generic, Literal, ParamSpec, Self, TypeVar, overload

_Request = ParamSpec("_Request")
_Result = TypeVar("_Result")

Role = Literal["viewer", "editor"]


class Operation(Generic[_Request, _Result]):
    """A method of `Lineal`. A viewer's function gets a snapshot, and an editor's an editor."""

    def __init__(
        self, function: Callable[Concatenate[Any, _Request], _Result], role: Role = "viewer"
    ) -> None:
        self.function = function
        self.role = role
        self.__doc__ = function.__doc__

    @overload
    def __get__(self, client: None, owner: type) -> Self: ...
    @overload
    def __get__(self, client: object, owner: type) -> Callable[_Request, _Result]: ...
    def __get__(self, client: Any, owner: type) -> Self | Callable[_Request, _Result]:
        if client is None:
            return self
        enter: Callable[[Role], AbstractContextManager[Any]] = client._enter

        @functools.wraps(self.function)
        def call(*args: _Request.args, **kwargs: _Request.kwargs) -> _Result:
            with enter(self.role) as subject:
                return self.function(subject, *args, **kwargs)

        signature = inspect.signature(self.function)
        request = list(signature.parameters.values())[1:]
        vars(call)["__signature__"] = signature.replace(parameters=request)
        return call
