"""Airflow's REST API: /api/v1 of Airflow 2, and /api/v2 of Airflow 3."""

from contextlib import suppress
from typing import Any
from urllib.parse import quote

import httpx
import tenacity

from lineal.model.errors import LinealError

_TIMEOUT = httpx.Timeout(60, connect=15)
_ATTEMPTS = 5
_HINTS = {
    401: "Check the runner's `username` and `password`, or its `token`.",
    403: "Check the runner's sign-in, and that it may edit this DAG's runs.",
    404: "Check the runner's `url` and `version`, and that Airflow has this DAG.",
}


class UnansweredError(LinealError):
    """The request may have been carried out all the same."""


class MissingError(LinealError):
    pass


class AirflowApi:
    def __init__(
        self, url: str, version: int, account: tuple[str, str], token: str, wait: float
    ) -> None:
        self._prefix = "/api/v1" if version == 2 else "/api/v2"
        self._account = account if account[0] and not token else None
        self._signs_in = version == 3 and self._account is not None
        self._token = token
        self._wait = wait
        try:
            self._http = httpx.Client(base_url=url, timeout=_TIMEOUT)
        except httpx.InvalidURL:
            hint = "Write it as https://host:port."
            raise LinealError("Airflow's `url` cannot be read.", hint) from None

    def close(self) -> None:
        self._http.close()

    def get(self, *path: str, **params: Any) -> Any:
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(UnansweredError),
            wait=tenacity.wait_exponential(self._wait / 5),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            reraise=True,
        )
        return retrying(self.send, "GET", *path, params=params)

    def send(self, method: str, *path: str, **arguments: Any) -> Any:
        """Once only, unless Airflow refuses an expired token and so has done nothing."""
        url = "/".join([self._prefix, *(quote(part, safe="") for part in path)])
        reply = self._request(method, url, **arguments) if self._is_ready else None
        if reply is None or (self._signs_in and reply.status_code in (401, 403)):
            self._sign_in()
            reply = self._request(method, url, **arguments)
        return _content(reply)

    @property
    def _is_ready(self) -> bool:
        return bool(self._token) or not self._signs_in

    def _sign_in(self) -> None:
        self._token = ""
        account = dict(zip(("username", "password"), self._account or (), strict=True))
        self._token = _content(self._request("POST", "/auth/token", json=account))["access_token"]

    def _request(self, method: str, url: str, **arguments: Any) -> httpx.Response:
        token = quote(self._token.strip(), safe="+/=")
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        if self._account and not self._signs_in:
            arguments["auth"] = self._account
        try:
            return self._http.request(method, url, headers=headers, **arguments)
        except httpx.HTTPError as error:
            cause = str(error).rstrip(".") or type(error).__name__
            hint = "Check the runner's `url`, and that Airflow is running."
            raise UnansweredError(f"Airflow did not answer: {cause}.", hint) from None


def _content(reply: httpx.Response) -> Any:
    status, said = reply.status_code, None
    with suppress(ValueError):
        said = reply.json()
    if reply.is_success and isinstance(said, dict):
        return said
    cause = (said.get("detail") or said.get("title")) if isinstance(said, dict) else None
    message = f"Airflow answered HTTP {status}: {str(cause or 'no JSON').rstrip('.')}."
    if reply.is_server_error or status == 429:
        raise UnansweredError(message, "See its log.")
    raise (MissingError if status == 404 else LinealError)(message, _HINTS.get(status, ""))
