"""Signs in to Tableau Server or Tableau Cloud, and pages through its Metadata API."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, Generic, TypeVar

import msgspec
import tenacity
from msgspec import Struct

from lineal.connections import rest
from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.connections.options import host_and_port, password_of, web_protocol, whole_number
from lineal.model.errors import LinealError

# The first version with personal access tokens, which later servers still answer.
_AUTH = "/api/3.6/auth"
_PAGE_SIZE, _LARGEST_PAGE = 50, 1000
_THROTTLED_ATTEMPTS = 10
_TOO_MUCH = {"NODE_LIMIT_EXCEEDED", "TIME_LIMIT_EXCEEDED", "MAX_PAGE_SIZE_EXCEEDED"}
_SIGN_IN = (
    "Give `token_name` and `token_secret`, or a user and password. The URL's path is the site."
)
_ENABLE = "Turn the Metadata API on: tsm maintenance metadata-services enable."
_HINTS = {
    Failure.SIGN_IN: _SIGN_IN,
    Failure.PRIVILEGE: f"Sign in as a site administrator. {_ENABLE}",
    Failure.MISSING: f"Check the URL. {_ENABLE}",
}

Item = TypeVar("Item")


class _Extensions(Struct):
    code: str = ""
    severity: str = ""


class _Error(Struct):
    message: str = ""
    extensions: _Extensions | None = None

    @property
    def code(self) -> str:
        return self.extensions.code if self.extensions else ""


class _PageInfo(Struct, rename="camel"):
    has_next_page: bool = False
    end_cursor: str | None = None


class _Page(Struct, Generic[Item], rename="camel"):
    nodes: list[Item] = []
    page_info: _PageInfo | None = None


class _Reply(Struct):
    data: dict[str, Any] | None = None
    errors: list[_Error] | None = None

    def has(self, codes: set[str]) -> bool:
        return any(error.code in codes for error in self.errors or ())


class _Session(Struct):
    token: str


class _SignedIn(Struct):
    credentials: _Session


def base_url(address: Address) -> str:
    host_and_port(address)
    return f"{web_protocol(address)}://{address.authority}"


def site_of(address: Address) -> str:
    """As a browser's address has it, or alone. The default site has no name."""
    parts = [part for part in address.path.split("/") if part not in ("", "#")]
    is_pasted = len(parts) > 1 and parts[0] in ("site", "t")
    return str(address.options.get("site") or (parts[1] if is_pasted else "".join(parts[:1])))


def _credentials(address: Address) -> dict[str, object]:
    name, secret = (str(address.options.get(key) or "") for key in ("token_name", "token_secret"))
    site = {"contentUrl": site_of(address)}
    if name and secret:
        return {"personalAccessTokenName": name, "personalAccessTokenSecret": secret, "site": site}
    user = address.user or str(address.options.get("user") or "")
    if user and password_of(address):
        return {"name": user, "password": password_of(address), "site": site}
    raise LinealError(f"{address.shown} has no way to sign in.", _SIGN_IN)


class MetadataApi:
    """`warnings` are the server's messages by code. `cut` are the items that it gave in part."""

    def __init__(self, api: rest.Api) -> None:
        self._api = api
        self._credentials = _credentials(api.address)
        self._page_size = whole_number(api.address, "page_size", _PAGE_SIZE, _LARGEST_PAGE)
        self._headers: dict[str, str] = {}
        self.warnings: dict[str, str] = {}
        self.cut: list[object] = []

    def sign_in(self) -> None:
        reply = self._api.post(f"{_AUTH}/signin", {"credentials": self._credentials}, _SignedIn)
        self._headers = {"X-Tableau-Auth": reply.credentials.token}

    def sign_out(self) -> None:
        with suppress(DatabaseError):
            self._api.send("POST", f"{_AUTH}/signout", headers=self._headers)

    def every(self, kind: str, selection: str, shape: type[Item]) -> Iterator[Item]:
        """A page that passes the server's limits is asked for again at half the size."""
        query = (
            f"query lineal($first: Int, $after: String) {{ {kind}Connection(first: $first, "
            f"after: $after) {{ nodes {{ {selection} }} pageInfo {{ hasNextPage endCursor }} }} }}"
        )
        size = self._page_size
        cursors: list[str | None] = [None]
        while True:
            reply = self._ask(query, {"first": size, "after": cursors[-1]})
            if reply.has(_TOO_MUCH) and size > 1:
                size //= 2
                continue
            page = self._page(reply, kind, shape)
            if reply.has(_TOO_MUCH):
                self.cut += page.nodes
            yield from page.nodes
            if page.page_info and not page.page_info.has_next_page:
                return
            cursor = page.page_info.end_cursor if page.page_info else None
            if cursor in cursors:
                raise self._api.error(Failure.OTHER, f"its pages of {kind} do not go on")
            cursors.append(cursor)

    def _page(self, reply: _Reply, kind: str, shape: type[Item]) -> _Page[Item]:
        data = (reply.data or {}).get(f"{kind}Connection")
        errors = reply.errors or []
        if data is None:
            is_denied = reply.has({"ACCESS_DENIED", "FEATURE_DISABLED", "FILTER_REQUIRED"})
            cause = " ".join(f"{error.message} {error.code}" for error in errors) or "no data"
            raise self._api.error(Failure.PRIVILEGE if is_denied else Failure.OTHER, cause)
        for error in errors:
            self.warnings.setdefault(error.code or "ERROR", self._api.address.hide(error.message))
        try:
            page: _Page[Item] = msgspec.convert(_without_nulls(data), _Page[shape])  # type: ignore[valid-type]
        except msgspec.ValidationError as error:
            raise self._api.error(Failure.OTHER, f"its {kind} are misshapen ({error})") from None
        return page

    def _ask(self, query: str, variables: dict[str, object]) -> _Reply:
        """Throttling is an error inside a successful reply."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_result(lambda reply: reply.has({"RATE_EXCEEDED"})),
            wait=tenacity.wait_exponential(4 * rest.FIRST_WAIT_S, rest.LONGEST_WAIT_S),
            stop=tenacity.stop_after_attempt(_THROTTLED_ATTEMPTS),
        )
        try:
            return retrying(self._ask_signed_in, {"query": query, "variables": variables})
        except tenacity.RetryError:
            raise self._api.error(Failure.LOST, "it keeps answering RATE_EXCEEDED") from None

    def _ask_signed_in(self, body: object) -> _Reply:
        try:
            return self._post(body)
        except DatabaseError as error:
            if error.failure is not Failure.SIGN_IN:
                raise
        # A session ends after a time, or when its token signs in elsewhere.
        self.sign_in()
        return self._post(body)

    def _post(self, body: object) -> _Reply:
        response = self._api.send("POST", "/api/metadata/graphql", json=body, headers=self._headers)
        return self._api.read(response, _Reply)


def _without_nulls(value: object) -> object:
    """Whatever the user may not see, or a limit has cut off, is null."""
    if isinstance(value, dict):
        return {key: _without_nulls(each) for key, each in value.items() if each is not None}
    if isinstance(value, list):
        return [_without_nulls(each) for each in value if each is not None]
    return value


@contextmanager
def signed_in(address: Address) -> Iterator[MetadataApi]:
    with rest.Api(address, base_url(address), hints=_HINTS) as api:
        session = MetadataApi(api)
        session.sign_in()
        try:
            yield session
        finally:
            session.sign_out()
