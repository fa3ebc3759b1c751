"""Talks OpenID Connect with the provider, through Authlib."""

import ssl
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.starlette_client import OAuth

from lineal.access.callers import digest_of
from lineal.access.expiry import now
from lineal.model.people import Identity, highest_roles
from lineal.server.logs import log_lasting
from lineal.server.refusals import HttpError
from lineal.sources.server_settings import Oidc

_EVERYONE = "*"
_SECONDS = 10


class Vouched(NamedTuple):
    """A name `is_proven` if it is a verified e-mail address, or the claim that was configured."""

    identity: Identity
    name: str
    is_proven: bool


def _state(secret: str) -> str:
    """State, nonce and verifier follow from the browser's secret, so no server keeps them."""
    return digest_of(f"state {secret}")


def _nonce(secret: str) -> str:
    return digest_of(f"nonce {secret}")


def _verifier(secret: str) -> str:
    return digest_of(f"verifier {secret}")


class Provider:
    def __init__(self, oidc: Oidc) -> None:
        self.oidc = oidc
        scope = " ".join(dict.fromkeys(["openid", *oidc.scopes.split()]))
        self._client: Any = OAuth().register(
            "provider",
            client_id=oidc.client_id,
            client_secret=oidc.client_secret or None,
            server_metadata_url=f"{oidc.issuer.rstrip('/')}/.well-known/openid-configuration",
            client_kwargs={
                **{"scope": scope, "code_challenge_method": "S256", "timeout": _SECONDS},
                # Or each request would load the system's certificates, and hold up the server.
                "verify": ssl.create_default_context(),
            },
        )

    async def url_and_state(self, secret: str, callback: str) -> tuple[str, str]:
        own = {"state": _state(secret), "nonce": _nonce(secret)}
        with _explained():
            asked = await self._client.create_authorization_url(
                callback, code_verifier=_verifier(secret), **own
            )
        return asked["url"], asked["state"]

    def is_state_of(self, secret: str, state: str) -> bool:
        return state == _state(secret)

    async def vouched(self, secret: str, callback: str, code: str) -> Vouched:
        client, oidc = self._client, self.oidc
        with _explained():
            token = await client.fetch_access_token(
                callback, code=code, code_verifier=_verifier(secret)
            )
            audience = {"aud": {"essential": True, "values": [oidc.client_id]}}
            claims = await client.parse_id_token(token, _nonce(secret), audience)
            if claims is None:
                raise _refused("it sent no ID token")
            is_short = None in (_claim(claims, oidc.groups_claim), _claim(claims, oidc.name_claim))
            if is_short and client.server_metadata.get("userinfo_endpoint"):
                claims = _joined(claims, await client.userinfo(token=token | {"userinfo": claims}))
        return Vouched(_identity(oidc, claims), *_name(oidc, claims))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except AuthlibBaseError as error:
        raise _refused(str(error).strip(": .")[:300]) from None
    except (httpx2.HTTPError, ValueError, RuntimeError) as error:
        log_lasting(f"The sign-in provider cannot be used: {error!r}")
        hint = "Try again. The server's log has the cause. Tokens still work."
        raise HttpError(503, "unavailable", "The sign-in provider does not answer.", hint) from None


def _refused(reason: str) -> HttpError:
    hint = "Sign in again. If it fails again, check the `oidc` settings."
    return HttpError(401, "unauthorized", f"The provider did not vouch for you: {reason}.", hint)


def _joined(signed: Mapping[str, Any], fetched: Mapping[str, Any]) -> dict[str, Any]:
    """That one address is verified says nothing of another."""
    is_same = signed.get("email") in (None, fetched.get("email"))
    return {k: v for k, v in fetched.items() if is_same or k != "email_verified"} | dict(signed)


def _claim(claims: Mapping[str, Any], name: str) -> Any:
    """A name with dots is a path, unless a claim is called just that."""
    first, _, rest = name.partition(".")
    is_nested = name not in claims and isinstance(claims.get(first), dict)
    return _claim(claims[first], rest) if is_nested else claims.get(name)


def _identity(oidc: Oidc, claims: Mapping[str, Any]) -> Identity:
    given = _claim(claims, oidc.groups_claim) or []
    names = {*map(str, given if isinstance(given, list | dict) else [given]), _EVERYONE}
    groups = [group for name, group in oidc.groups.items() if name in names]
    teams = tuple(sorted({team.strip() for group in groups for team in group.teams}))
    roles = highest_roles(group.roles for group in groups)
    return Identity(claims["iss"], str(claims["sub"]), teams, roles, now())


def _name(oidc: Oidc, claims: Mapping[str, Any]) -> tuple[str, bool]:
    name = _claim(claims, oidc.name_claim)
    if not name or not isinstance(name, str):
        return str(claims.get("preferred_username") or claims["sub"]), False
    return name, oidc.name_claim != "email" or claims.get("email_verified") in (True, "true")
