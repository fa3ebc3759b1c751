"""Performs operations on a Lineal server. Files are read here, and resolved there."""

from __future__ import annotations

import gzip
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_type_hints
from urllib.parse import quote

import httpx
import msgspec

from lineal.api.questions import Operation, export_format
from lineal.model import errors
from lineal.model.errors import LinealError, NameLookupError, StoreUnavailableError
from lineal.model.facts import Definition

if TYPE_CHECKING:
    from lineal.api.local import Collect
    from lineal.api.scans import ScanReport
    from lineal.model.queries import QueryBatch
    from lineal.scan.updating import Progress

_Result = TypeVar("_Result")
ACTOR_HEADER = "x-lineal-actor"
FORMAT_HEADER = "x-lineal-format"
# A write waits for as long as a scan holds the space.
_TIMEOUT = httpx.Timeout(None, connect=10)
_WORTH_COMPRESSING = 2**14
_ERRORS = {"forbidden": errors.ForbiddenError, "empty-space": errors.EmptySpaceError}
_LISTING_ERRORS = {"unknown-name": NameLookupError, "breaking": errors.BreakingChangeError}
_PROXY_HINTS = {
    413: "Raise the limit on request bodies of the proxy in front of it.",
    429: "A proxy in front of it limits requests. Try again later.",
    502: "A proxy answered. Check that `lineal serve` is running behind it.",
    504: "A proxy gave up waiting, and a change may still be made. Raise its timeout.",
}


class _Refusal(msgspec.Struct):
    error: str
    message: str
    hint: str = ""
    candidates: list[str] = []


class RemoteDoor:
    is_remote = True

    def __init__(self, url: str, space: str | None, token: str | None, actor: str) -> None:
        self._actor = actor
        headers = {ACTOR_HEADER: quote(actor, errors="replace")}
        if token:
            headers["authorization"] = f"Bearer {quote(token.strip(), errors='replace')}"
        try:
            self._http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT)
        except httpx.InvalidURL:
            hint = "Write it as https://host:port."
            raise LinealError("The server's URL cannot be read.", hint) from None
        self._shown = str(self._http.base_url.copy_with(userinfo=b"")).rstrip("/")
        self._space = {"space": space} if space else {}
        _, has_prefix, prefixed = self._http.base_url.path.rstrip("/").rpartition("/spaces/")
        if has_prefix and space and space != prefixed:
            message = f"--store and --space name two spaces: {prefixed} and {space}."
            raise LinealError(message, "Leave out --space, or the URL's /spaces/NAME.")

    def close(self) -> None:
        self._http.close()

    def call(self, operation: Operation[..., Any], arguments: Mapping[str, Any]) -> Any:
        result = get_type_hints(operation.function)["return"]
        given = {name: value for name, value in arguments.items() if value is not None}
        if operation.is_read:
            whole = {"page_size": 0} if operation.role == "viewer" else {}
            return self._ask(operation.path, result, given | whole)
        when = {"as_of": given.pop("as_of")} if "as_of" in given else {}
        return self._ask(operation.path, result, when, given)

    def download(self, path: str, body: object, file: Path) -> Mapping[str, str]:
        """Writes the reply as it arrives, and gives its headers."""
        content, headers = _encoded(body)
        asking = self._http.stream(
            "POST", path, params=self._space, content=content, headers=headers
        )
        try:
            with asking as reply:
                if not reply.is_success:
                    reply.read()
                    raise self._refusal(reply)
                with file.open("wb") as out:
                    out.writelines(reply.iter_bytes())
                return reply.headers
        except httpx.HTTPError as error:
            raise self._unanswered(error) from None

    def scan(self, collect: Collect, jobs: int | None, progress: Progress | None) -> ScanReport:
        from lineal.api.scans import ScanReport
        from lineal.changes.history_commits import last_commits
        from lineal.scan.collecting import Holdings, Keeper
        from lineal.scan.results import sources_meant, storable

        held = self._ask("/api/scan/holdings", Holdings)

        @cache
        def definitions(source: str) -> dict[str, Definition]:
            found = self._ask("/api/scan/definitions", list[Definition], {"source": source})
            return {definition.key: definition for definition in found}

        def keep(source: str, batch: QueryBatch) -> int:
            return self._ask("/api/scan/queries", int, {"source": source}, batch)

        began = time.monotonic()
        try:
            delivery = collect(Keeper(held, lambda o: definitions(o.source).get(o.key), keep))
        except LinealError as error:
            if meant := sources_meant(collect.keywords["paths"], held.sources):
                failure = {"sources": meant, "error": storable(str(error))}
                with suppress(LinealError):
                    self._ask("/api/scan/failure", dict, _since(began), failure)
            raise
        sources = [s for s in delivery.sources if s.name in held.sources]
        delivery.commits = last_commits(sources)
        options = _since(began) | ({"jobs": jobs} if jobs else {})
        return self._ask("/api/scan", ScanReport, options, delivery)

    def _ask(
        self,
        path: str,
        result: type[_Result],
        query: Mapping[str, Any] | None = None,
        body: object = None,
    ) -> _Result:
        content, headers = _encoded(body)
        if format := export_format.get():
            headers[FORMAT_HEADER] = format
        method, params = "GET" if body is None else "POST", {**(query or {}), **self._space}
        try:
            reply = self._http.request(
                method, path, params=params, content=content, headers=headers
            )
        except (httpx.InvalidURL, UnicodeError) as error:
            hint = "Check --store, and give fewer or shorter names, in UTF-8."
            raise LinealError(f"That cannot be put in a URL: {error}.", hint) from None
        except httpx.HTTPError as error:
            raise self._unanswered(error) from None
        if not reply.is_success:
            raise self._refusal(reply)
        try:
            return msgspec.json.decode(reply.content, type=result)
        except msgspec.DecodeError:
            raise self._foreign(reply) from None

    def _refusal(self, reply: httpx.Response) -> LinealError:
        try:
            refusal = msgspec.json.decode(reply.content, type=_Refusal)
        except msgspec.DecodeError:
            return self._foreign(reply)
        if listing := _LISTING_ERRORS.get(refusal.error):
            return listing(refusal.message, refusal.hint, refusal.candidates)
        kind = StoreUnavailableError if reply.status_code == 503 else LinealError
        return _ERRORS.get(refusal.error, kind)(refusal.message, refusal.hint)

    def _unanswered(self, error: httpx.HTTPError) -> LinealError:
        cause = str(error).rstrip(".") or type(error).__name__
        if isinstance(error, httpx.ReadError | httpx.RemoteProtocolError):
            message = f"The server {self._shown} broke off before it answered: {cause}."
            hint = "A change may have been made: see `lineal revisions`, and the server's log."
        else:
            message = f"The server {self._shown} cannot be reached: {cause}."
            hint = "Check --store, and that `lineal serve` is running."
        return StoreUnavailableError(message, hint)

    def _foreign(self, reply: httpx.Response) -> LinealError:
        status = reply.status_code
        message = f"{self._shown} did not answer as Lineal does (HTTP {status})."
        kind = StoreUnavailableError if reply.is_server_error or status == 429 else LinealError
        hint = "Check --store, and that both have the same version."
        if reply.is_redirect:
            hint = "It redirects. Give --store the final address, which may begin with https://."
        return kind(message, _PROXY_HINTS.get(status, hint))


def _since(began: float) -> dict[str, int]:
    return {"read_ms": round((time.monotonic() - began) * 1000)}


def _encoded(body: object) -> tuple[bytes | None, dict[str, str]]:
    if body is None:
        return None, {}
    try:
        content = msgspec.json.encode(body)
    except (TypeError, ValueError, RecursionError) as error:
        raise LinealError(f"That cannot be sent as JSON: {error}.", "Give plain values.") from None
    if len(content) < _WORTH_COMPRESSING:
        return content, {"content-type": "application/json"}
    return gzip.compress(content, 1), {
        "content-type": "application/json",
        "content-encoding": "gzip",
    }
