"""Lists and reads a file system by URL, through fsspec. Nothing is ever written."""

import io
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import partial
from typing import IO, Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit

from lineal.connections.address import Address
from lineal.connections.failures import Failure, failed
from lineal.model.errors import LinealError, missing_extra
from lineal.model.truths import is_yes

S3_SCHEMES = ("s3", "s3a", "s3n")
HDFS_SCHEMES = ("hdfs", "webhdfs", "swebhdfs")
# The option with which a user lets a library ask the cloud's metadata address for credentials.
INSTANCE_ROLE = "instance_role"
MAX_FILES = 2_000_000
_TIMEOUT_S = 60
_BLOCK_BYTES = 2**16
_HDFS_RPC_PORTS = (None, 8020, 9000, 9820)
_WEBHDFS_PORTS = {False: 9870, True: 9871}
_S3_OPTIONS = {
    **dict.fromkeys(("aws_access_key_id", "access_key_id", "access_key"), "key"),
    **dict.fromkeys(("aws_secret_access_key", "secret_access_key", "secret_key"), "secret"),
    **dict.fromkeys(("aws_session_token", "session_token"), "token"),
    "endpoint": "endpoint_url",
    "region_name": "region",
}
_AZURE_SECRETS = ("account_key", "sas_token", "connection_string", "client_secret", "credential")
_WRONG_KEYS = re.compile(r"access key id|signature|token|credentials|^401", re.IGNORECASE)
_HINTS = {
    Failure.SIGN_IN: "Check the keys or token: docs/files.md lists the options and variables.",
    Failure.PRIVILEGE: "Let this user list and read it.",
}


class Entry(NamedTuple):
    path: str
    size: int
    modified: float = 0


class ConnectionLostError(LinealError):
    """No other file of this system could be read either."""


class FileSystem:
    """`path` is the one that the URL names, as this system spells paths."""

    def __init__(self, address: Address) -> None:
        self.address = address
        self._has_answered = False
        try:
            self._system, self.path = _connect(address)
        except ImportError as error:
            raise _not_installed(address.scheme, error) from None
        except (TypeError, ValueError, OSError) as error:
            raise failed(address, Failure.OTHER, error, "Check the URL and its options.") from None

    def file(self, path: str) -> Entry | None:
        """None for a folder."""
        with self._explained():
            try:
                found = [self._system.info(path)]
            except PermissionError:
                # S3 tells wrong keys from a missing privilege only when it refuses a listing.
                found = [
                    each for each in self._system.ls(path, detail=True) if each["name"] == path
                ]
        return next((_entry(info) for info in found if info["type"] == "file"), None)

    def files(self, folder: str, denied: dict[str, LinealError]) -> Iterator[Entry]:
        """At any depth. Folders below it that cannot be listed are added to `denied`."""
        # An object store lists a prefix in bulk. Elsewhere, fsspec would hide a denied folder.
        listed = self._in_bulk(folder) if self._system.async_impl else self._walk(folder, denied)
        for count, info in enumerate(listed):
            if count == MAX_FILES:
                message = f"{self.address.shown} holds more than {MAX_FILES:,} files."
                raise LinealError(message, "Scan the folders below it as sources of their own.")
            if info["type"] == "file" and not info["name"].endswith("/"):
                yield _entry(info)

    def open(self, entry: Entry) -> IO[bytes]:
        return io.BufferedReader(_Ranges(self, entry), _BLOCK_BYTES)

    def read(self, path: str, start: int, end: int) -> bytes:
        blocks = {} if self._system.async_impl else {"block_size": _BLOCK_BYTES}
        with self._explained():
            return bytes(self._system.cat_file(path, start=start, end=end, **blocks))

    def _in_bulk(self, folder: str) -> Iterator[Mapping[str, Any]]:
        with self._explained():
            found = self._system.find(folder, detail=True)
        yield from found.values()

    def _walk(self, top: str, denied: dict[str, LinealError]) -> Iterator[Mapping[str, Any]]:
        folders = [top]
        for folder in folders:
            try:
                with self._explained():
                    listed = self._system.ls(folder, detail=True)
            except LinealError as error:
                if folder == top or isinstance(error, ConnectionLostError):
                    raise
                denied[folder] = error
                continue
            inner = (e["name"] for e in listed if e["type"] == "directory" and not e.get("islink"))
            folders += [name for name in inner if not is_hidden(name.rstrip("/").split("/")[-1])]
            yield from listed

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except _errors(self.address.scheme) as error:
            failure = _failure(error, self._has_answered)
            # A request's parameters can hold a token.
            cause = re.sub(r"\?\S+", "", str(error)) or type(error).__name__
            told = failed(self.address, failure, cause, _HINTS.get(failure, ""))
            is_lost = failure in (Failure.LOST, Failure.UNREACHABLE, Failure.SIGN_IN)
            raise (ConnectionLostError(told.message, told.hint) if is_lost else told) from None
        self._has_answered = True


class _Ranges(io.RawIOBase):
    def __init__(self, system: FileSystem, entry: Entry) -> None:
        self._system, self._entry, self._position = system, entry, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = 0) -> int:
        self._position = max(0, (0, self._position, self._entry.size)[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        start, end = self._position, min(self._position + len(buffer), self._entry.size)
        data = self._system.read(self._entry.path, start, end) if start < end else b""
        buffer[: len(data)] = data[: len(buffer)]
        self._position += len(data)
        return len(data)


def is_hidden(name: str) -> bool:
    """Hadoop's tools pass over these: `_temporary`, `_delta_log`, `.part-0.crc`."""
    return name.startswith((".", "_")) and "=" not in name


def _entry(info: Mapping[str, Any]) -> Entry:
    time = info.get("LastModified") or info.get("modificationTime") or info.get("mtime")
    seconds = time.timestamp() if isinstance(time, datetime) else time
    return Entry(
        info["name"], info["size"] or 0, seconds if isinstance(seconds, int | float) else 0
    )


def _connect(address: Address) -> tuple[Any, str]:
    import fsspec

    options = {
        name: {"true": True, "false": False}.get(value, value) if isinstance(value, str) else value
        for name, value in address.options.items()
    }
    may_probe = is_yes(options.pop(INSTANCE_ROLE, False))
    options |= {"skip_instance_cache": True, "use_listings_cache": False}
    if address.scheme in S3_SCHEMES:
        return _s3(address, options, may_probe), unquote(address.place).rstrip("/")
    if address.scheme in HDFS_SCHEMES:
        return _webhdfs(address, options), f"/{address.path.strip('/')}"
    if not may_probe:
        options = _without_probing(address.scheme, options) | options
    account = ":".join(quote(each, safe="") for each in (address.user, address.password) if each)
    scheme = "abfs" if address.scheme == "abfss" else address.scheme
    url = f"{scheme}://{account}{'@' if account else ''}{unquote(address.place)}"
    system, path = fsspec.core.url_to_fs(url, **options)
    return system, path


def _s3(address: Address, given: dict[str, Any], may_probe: bool) -> Any:
    from aiobotocore.session import AioSession  # type: ignore[import-untyped]
    from botocore.exceptions import BotoCoreError  # type: ignore[import-untyped]
    from s3fs import S3FileSystem

    options = {_S3_OPTIONS.get(name, name): value for name, value in given.items()}
    if address.password:
        options |= {"key": address.user, "secret": address.password}
    session = AioSession(profile=options.pop("profile", None))
    try:
        for provider in () if may_probe else ("iam-role", "container-role"):
            session.get_component("credential_provider").remove(provider)
    except BotoCoreError as error:
        raise ValueError(error) from None
    if region := options.pop("region", None):
        options["client_kwargs"] = {"region_name": region, **options.get("client_kwargs", {})}
    options.setdefault("config_kwargs", {"retries": {"total_max_attempts": 2}})
    system = S3FileSystem(session=session, **options)
    system.retries = 2
    return system


def _webhdfs(address: Address, options: dict[str, Any]) -> Any:
    from fsspec.implementations.webhdfs import WebHDFS

    endpoint = options.pop("endpoint_url", None)
    url = urlsplit(endpoint or f"{address.scheme}://{address.authority}")
    is_secure = options.pop("use_https", url.scheme in ("https", "swebhdfs"))
    is_rpc_port = url.scheme == "hdfs" and url.port in _HDFS_RPC_PORTS
    port = url.port if url.port and not is_rpc_port else _WEBHDFS_PORTS[bool(is_secure)]
    if "token" in options:
        options.pop("user", None)
    elif address.user:
        options |= {"user": address.user, "password": address.password or None}
    system = WebHDFS(url.hostname, options.pop("port", port), use_https=is_secure, **options)
    # fsspec sets no timeout, and would take a data node's error page for the file.
    system.session.request = partial(system.session.request, timeout=_TIMEOUT_S)
    system.session.hooks["response"].append(_raise_remote_exception)
    return system


def _raise_remote_exception(response: Any, **_: Any) -> None:
    is_challenge = response.status_code == 401 and response.request.hooks["response"][1:]
    if response.status_code >= 400 and not is_challenge:
        stated = re.search(r'"message"\s*:\s*"((?:[^"\\]|\\.)*)', response.text)
        kinds = {401: PermissionError, 403: PermissionError, 404: FileNotFoundError}
        cause = stated[1].replace('\\"', '"').split("\\n")[0] if stated else response.reason
        raise kinds.get(response.status_code, RuntimeError)(f"{response.status_code} {cause}")


def _without_probing(scheme: str, options: Mapping[str, Any]) -> dict[str, Any]:
    """With no credentials, these libraries would ask the metadata address for some."""
    if scheme in ("gs", "gcs"):
        return {"token": os.environ.get("GOOGLE_APPLICATION_CREDENTIALS", "anon")}
    if scheme in ("abfs", "abfss", "az"):
        given = (n in options or f"AZURE_STORAGE_{n.upper()}" in os.environ for n in _AZURE_SECRETS)
        return {} if any(given) else {"anon": True}
    return {}


def _not_installed(scheme: str, error: ImportError) -> LinealError:
    if scheme in S3_SCHEMES:
        return missing_extra("Reading S3", "s3")
    if error.name in ("fsspec", "requests"):
        return missing_extra("Reading files by URL", "files")
    return LinealError(f"Reading {scheme}:// needs another package.", f"{error}.")


def _errors(scheme: str) -> tuple[type[Exception], ...]:
    usual = (OSError, EOFError, RuntimeError, ValueError, KeyError)
    if scheme not in S3_SCHEMES:
        return usual
    from aiohttp import ClientError as HttpError
    from botocore.exceptions import BotoCoreError, ClientError

    return (*usual, BotoCoreError, ClientError, HttpError)


def _failure(error: Exception, has_answered: bool) -> Failure:
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    if isinstance(error, FileNotFoundError):
        return Failure.MISSING
    if "Credential" in kinds:
        return Failure.SIGN_IN
    if isinstance(error, PermissionError):
        return Failure.SIGN_IN if _WRONG_KEYS.search(str(error)) else Failure.PRIVILEGE
    if re.search("Connect|Timeout|Chunked|Payload|HTTPClient|Incomplete|Streaming", kinds):
        return Failure.LOST if has_answered else Failure.UNREACHABLE
    return Failure.OTHER
