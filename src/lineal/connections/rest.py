"""Calls a system's JSON API. Its credentials go to that one server and into no message."""

from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, Self, TypeVar

import httpx
import msgspec
import tenacity

from lineal.connections.address import Address
from lineal.connections.databases import APPLICATION, DatabaseError
from lineal.connections.failures import Failure

ATTEMPTS = 5
FIRST_WAIT_S = 0.5
LONGEST_WAIT_S = 60.0
LONGEST_STATEMENT_S = 3600
_LONGEST_POLL_S = 5
_TIMEOUT = httpx.Timeout(120, connect=15)
_BUSY = frozenset((429, 500, 502, 503, 504))
_BROKEN = (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError)
_FAILURES = {
    401: Failure.SIGN_IN,
    403: Failure.PRIVILEGE,
    404: Failure.MISSING,
    **dict.fromkeys(_BUSY, Failure.LOST),
}
_MESSAGE_KEYS = ("message", "errorMessage", "error_description", "error")
# Loading the certificates costs more than a request does.
_trust = cache(httpx.create_ssl_context)

Headers = Callable[[], Mapping[str, str]]
Reply = TypeVar("Reply")


def failure_of(response: httpx.Response) -> Failure:
    return _FAILURES.get(response.status_code, Failure.OTHER)


def endpoint_of(address: Address, default: str) -> str:
    return str(address.options.get("endpoint") or default)


class Api:
    """Send a request that is not safe to repeat with `attempts=1`.

    `credentials` gives headers for each request, so it can renew a token. `classify` tells what a
    refusal means, and `hints` replace the usual next steps.
    """

    def __init__(
        self,
        address: Address,
        base_url: str,
        credentials: Headers = dict,
        *,
        classify: Callable[[httpx.Response], Failure] = failure_of,
        hints: Mapping[Failure, str] | None = None,
    ) -> None:
        self.address = address
        self._credentials = credentials
        self._classify = classify
        self._hints = hints or {}
        self._sent: set[str] = set()
        headers = {"User-Agent": APPLICATION, "Accept": "application/json"}
        try:
            self._client = httpx.Client(
                base_url=base_url, headers=headers, timeout=_TIMEOUT, verify=_trust()
            )
        except httpx.InvalidURL as error:
            raise self.error(Failure.UNREACHABLE, error) from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def send(
        self, method: str, path: str, *, attempts: int = ATTEMPTS, **arguments: Any
    ) -> httpx.Response:
        """A successful response. `path` may be a link from a reply; `arguments` are httpx's."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_BROKEN)
            | tenacity.retry_if_result(lambda response: response.status_code in _BUSY),
            wait=_wait,
            stop=tenacity.stop_after_attempt(attempts),
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )
        try:
            response = retrying(self._send_once, method, path, arguments)
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.UnsupportedProtocol) as error:
            raise self.error(Failure.UNREACHABLE, str(error) or "no answer") from None
        except httpx.LocalProtocolError:
            cause = "the credentials hold a line break or spaces at their end"
            raise self.error(Failure.SIGN_IN, cause) from None
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise self.error(Failure.LOST, str(error) or type(error).__name__) from None
        if not response.is_success:
            raise self.error(self._classify(response), _reason(response))
        return response

    def poll(self, ask: Callable[[], Reply], is_running: Callable[[Reply], bool]) -> Reply:
        """Asks until a statement has ended."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(is_running),
            wait=tenacity.wait_exponential(FIRST_WAIT_S, _LONGEST_POLL_S),
            stop=tenacity.stop_after_delay(LONGEST_STATEMENT_S),
        )
        try:
            return retrying(ask)
        except tenacity.RetryError:
            cause = f"a statement did not end within {LONGEST_STATEMENT_S // 60} minutes"
            raise self.error(Failure.LOST, cause) from None

    def read(self, response: httpx.Response, shape: type[Reply]) -> Reply:
        try:
            return msgspec.json.decode(response.content, type=shape)
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            raise self.error(Failure.OTHER, f"its reply is not the API's JSON ({error})") from None

    def get(self, path: str, shape: type[Reply], **params: object) -> Reply:
        return self.read(self.send("GET", path, params=params or None), shape)

    def post(self, path: str, body: object, shape: type[Reply], **params: object) -> Reply:
        return self.read(self.send("POST", path, json=body, params=params or None), shape)

    def error(self, failure: Failure, cause: object) -> DatabaseError:
        text = str(cause)
        for secret in self._sent:
            text = text.replace(secret, "***")
        return DatabaseError.of(self.address, failure, text, self._hints.get(failure, ""))

    def _send_once(self, method: str, path: str, arguments: dict[str, Any]) -> httpx.Response:
        request = self._client.build_request(method, path, **arguments)
        home, url = self._client.base_url, request.url
        if (url.scheme, url.host, url.port) != (home.scheme, home.host, home.port):
            cause = f"it links to another server, {url.scheme}://{url.netloc.decode()}"
            raise self.error(Failure.OTHER, cause)
        credentials = self._credentials()
        if not all(value.isascii() for value in credentials.values()):
            raise self.error(Failure.SIGN_IN, "the credentials hold characters outside ASCII")
        request.headers.update(credentials)
        self._sent.update(request.headers.get("Authorization", "").split()[-1:])
        return self._client.send(request)


def _wait(state: tenacity.RetryCallState) -> float:
    outcome = state.outcome
    asked = (
        outcome.result().headers.get("Retry-After", "") if outcome and not outcome.failed else ""
    )
    if asked.isdecimal():
        return min(float(asked), LONGEST_WAIT_S)
    return tenacity.wait_exponential(FIRST_WAIT_S, LONGEST_WAIT_S)(state)


def _reason(response: httpx.Response) -> str:
    status = f"HTTP {response.status_code}"
    if response.is_redirect:
        return f"{status}, a redirect to {response.headers.get('Location', '').partition('?')[0]}"
    try:
        said = msgspec.json.decode(response.content)
    except (msgspec.DecodeError, UnicodeDecodeError):
        is_plain = response.headers.get("Content-Type", "").startswith("text/plain")
        said = response.text if is_plain else ""
    while isinstance(said, dict):
        said = next((said[key] for key in _MESSAGE_KEYS if said.get(key)), "")
    return f"{str(said or response.reason_phrase).rstrip('. ')} ({status})"
