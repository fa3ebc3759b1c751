"""The handshake, and who a client is."""

import secrets
import ssl
from dataclasses import dataclass, field

from mysql_mimic import packets
from mysql_mimic.charset import CharacterSet
from mysql_mimic.constants import DEFAULT_SERVER_CAPABILITIES
from mysql_mimic.types import (
    Capabilities,
    ServerStatus,
    read_str_len,
    read_str_null,
    read_uint_1,
    read_uint_2,
    read_uint_4,
)

from lineal.access.attempts import Attempts
from lineal.virtual.gateway.charsets import charset_of, codec_of
from lineal.virtual.gateway.library import Library, Person
from lineal.virtual.gateway.seam import SERVER_VERSION, SqlError
from lineal.virtual.gateway.settings import Settings
from lineal.virtual.gateway.wire import Payload, Wire

_MOST_BYTES = 2**16
_LONGEST_NAME = 200
_NATIVE, _SHA2, _CLEAR = "mysql_native_password", "caching_sha2_password", "mysql_clear_password"
_SEND_THE_PASSWORD = b"\x04"
# Without CLIENT_LOCAL_FILES, no client can be asked for a file.
_OFFERED = DEFAULT_SERVER_CAPABILITIES & ~Capabilities.CLIENT_QUERY_ATTRIBUTES | (
    Capabilities.CLIENT_FOUND_ROWS
    | Capabilities.CLIENT_LONG_FLAG
    | Capabilities.CLIENT_TRANSACTIONS
    | Capabilities.CLIENT_MULTI_RESULTS
    | Capabilities.CLIENT_PS_MULTI_RESULTS
)
_TOOL_ATTRIBUTES = ("program_name", "application_name", "_connector_name", "_client_name")


@dataclass(slots=True)
class Claim:
    """What a client says of itself."""

    capabilities: Capabilities
    charset: str
    user: str = ""
    proof: bytes = field(default=b"", repr=False)
    database: str = ""
    plugin: str = _NATIVE
    tool: str = ""


class Doorkeeper:
    def __init__(self, settings: Settings, tls: ssl.SSLContext | None, library: Library) -> None:
        self._settings, self._tls, self._library = settings, tls, library
        self._attempts = Attempts(library.people, settings.most_failures, settings.failure_seconds)

    def greet(self, wire: Wire, number: int) -> Claim:
        offered = _OFFERED | Capabilities.CLIENT_SSL if self._tls else _OFFERED
        plugin = _SHA2 if self._settings.signs_in else _NATIVE
        status = ServerStatus.SERVER_STATUS_AUTOCOMMIT
        greeting = (offered, CharacterSet.utf8mb4, SERVER_VERSION, number, _nonce(), status, plugin)
        wire.write(packets.make_handshake_v10(*greeting))
        payload = wire.read(_MOST_BYTES)
        claim = _opening(payload, offered)
        if self._tls and Capabilities.CLIENT_SSL in claim.capabilities:
            wire.start_tls(self._tls)
            payload = wire.read(_MOST_BYTES)
            claim = _opening(payload, offered)
        return _completed(claim, payload)

    def admit(self, wire: Wire, claim: Claim, address: str) -> Person:
        if not self._settings.signs_in:
            return Person(claim.user or "anonymous", claim.tool)
        if not wire.is_encrypted:
            raise SqlError("The gateway takes tokens only over TLS. Turn it on.", 3159)
        secret = _password(wire, claim)
        if caller := self._library.caller_with(secret):
            return Person(caller.name, claim.tool, secret)
        if seconds := self._attempts.failed(f"gateway {address}", secret):
            message = f"Too many sign-ins from this address have failed. Wait for {seconds} s."
            raise SqlError(message, 1129)
        raise SqlError("Access denied. Give a Lineal token as the password.", 1045, "28000")


def _nonce() -> bytes:
    return secrets.token_urlsafe(15).encode() + b"\0"


def _password(wire: Wire, claim: Claim) -> str:
    """Only a token's hash is stored, so no challenge can prove it: the client must send it."""
    proof = claim.proof
    if claim.plugin not in (_SHA2, _CLEAR):
        wire.write(packets.make_auth_switch_request(CharacterSet.utf8mb4, _SHA2, _nonce()))
        proof = wire.read(_MOST_BYTES).read()
    if claim.plugin != _CLEAR and proof not in (b"", b"\0"):
        wire.write(packets.make_auth_more_data(_SEND_THE_PASSWORD))
        proof = wire.read(_MOST_BYTES).read()
    return proof.rstrip(b"\0").decode(errors="replace").strip()


def _opening(payload: Payload, offered: Capabilities) -> Claim:
    capabilities = Capabilities(read_uint_4(payload) & offered)
    if Capabilities.CLIENT_PROTOCOL_41 not in capabilities:
        raise SqlError("The client's protocol is older than MySQL 4.1.", 1251, "08004")
    _largest_packet, collation, _filler = payload.read(4), read_uint_1(payload), payload.read(23)
    return Claim(capabilities, charset_of(collation))


def _completed(claim: Claim, payload: Payload) -> Claim:
    claim.user = _word(read_str_null(payload), claim)
    is_sized = Capabilities.CLIENT_PLUGIN_AUTH_LENENC_CLIENT_DATA in claim.capabilities
    claim.proof = read_str_len(payload) if is_sized else payload.read(read_uint_1(payload))
    if Capabilities.CLIENT_CONNECT_WITH_DB in claim.capabilities and payload.has_more:
        claim.database = _word(read_str_null(payload), claim)
    return _with_extras(claim, payload)


def changed_claim(before: Claim, payload: Payload) -> Claim:
    """That of COM_CHANGE_USER."""
    claim = Claim(before.capabilities, before.charset, tool=before.tool)
    claim.user = _word(read_str_null(payload), claim)
    claim.proof = payload.read(read_uint_1(payload))
    claim.database = _word(read_str_null(payload), claim)
    if payload.has_more:
        claim.charset = charset_of(read_uint_2(payload))
    return _with_extras(claim, payload)


def _with_extras(claim: Claim, payload: Payload) -> Claim:
    if Capabilities.CLIENT_PLUGIN_AUTH in claim.capabilities and payload.has_more:
        claim.plugin = _word(read_str_null(payload), claim)
    if Capabilities.CLIENT_CONNECT_ATTRS in claim.capabilities and payload.has_more:
        pairs, attributes = Payload(read_str_len(payload)), {}
        while pairs.has_more:
            name = _word(read_str_len(pairs), claim)
            attributes[name] = _word(read_str_len(pairs), claim)
        claim.tool = next(filter(None, map(attributes.get, _TOOL_ATTRIBUTES)), claim.tool)
    return claim


def _word(data: bytes, claim: Claim) -> str:
    text = data.decode(codec_of(claim.charset), "replace")
    return "".join(filter(str.isprintable, text))[:_LONGEST_NAME]
