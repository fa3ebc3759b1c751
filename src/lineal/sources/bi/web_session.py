"""A signed-in visit to a BI server that takes a key, or a user and password."""

from collections.abc import Callable, Mapping
from typing import Self

import httpx

from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.connections.options import host_and_port, web_protocol
from lineal.connections.rest import Api


class WebSession:
    """`sign_in` gives the headers that prove who is asking. It is called again if they expire."""

    def __init__(
        self,
        address: Address,
        sign_in: Callable[[Api], Mapping[str, str]],
        hints: Mapping[Failure, str],
    ) -> None:
        protocol = web_protocol(address)
        self.host, _ = host_and_port(address)
        self.home = address.place.rstrip("/")
        self.url = f"{protocol}://{self.home}"
        self._sign_in = sign_in
        self._headers: Mapping[str, str] = {}
        self.api = Api(address, self.url, lambda: self._headers, hints=hints)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.api.__exit__()

    def get(self, path: str, **params: object) -> httpx.Response:
        if self._headers:
            try:
                return self.api.send("GET", path, params=params)
            except DatabaseError as error:
                if error.failure is not Failure.SIGN_IN:
                    raise
        self._headers = {}
        self._headers = self._sign_in(self.api)
        return self.api.send("GET", path, params=params)
