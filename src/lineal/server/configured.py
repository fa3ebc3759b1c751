"""Reads a server's settings from lineal.yml and the environment, which comes first."""

import os
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import structs

from lineal.access.admin import checked_name
from lineal.access.expiry import expiry_of, now
from lineal.connections.listening import is_loopback
from lineal.model.errors import LinealError, missing_extra
from lineal.server.settings import Settings
from lineal.sources.config import CONFIG_NAME, Config, expanded, find_project
from lineal.sources.server_settings import Group, Oidc
from lineal.sources.yaml_files import Document
from lineal.store.store import check_space_name

_GROUPS = "LINEAL_OIDC_GROUPS"


def configured(settings: Settings) -> Settings:
    project = find_project(Path.cwd())
    config = project.config if project else Config()
    url = (os.environ.get("LINEAL_PUBLIC_URL") or expanded(config.server.url)).rstrip("/")
    if url and (_host_of(url) is None or urlsplit(url).path):
        hint = "Write it like https://lineal.example.com, with no path."
        raise LinealError(f"{url[:200]!r} cannot be the server's public URL.", hint)
    serving = structs.replace(config.server, url=url.lower())
    return replace(settings, serving=serving, oidc=_oidc(config.oidc))


def _oidc(written: Oidc) -> Oidc | None:
    if written.client_secret and not written.client_secret.startswith("${"):
        hint = "Write `client_secret: ${NAME}`, and export NAME."
        raise LinealError(f"{CONFIG_NAME} must not hold the client's secret itself.", hint)
    texts = {
        name: os.environ.get(f"LINEAL_OIDC_{name.upper()}") or expanded(value)
        for name, value in structs.asdict(written).items()
        if isinstance(value, str)
    }
    groups = written.groups
    if given := os.environ.get(_GROUPS):
        groups = Document(given, _GROUPS).typed(dict[str, Group])
    oidc = Oidc(**texts, groups=groups)
    return None if oidc == Oidc() else _checked(oidc)


def _checked(oidc: Oidc) -> Oidc:
    if missing := next((name for name in ("issuer", "client_id") if not getattr(oidc, name)), ""):
        hint = f"Set it under `oidc:` in {CONFIG_NAME}, or export LINEAL_OIDC_{missing.upper()}."
        raise LinealError(f"Sign-in through a provider needs `{missing}`.", hint)
    host = _host_of(oidc.issuer)
    if host is None or not (oidc.issuer.startswith("https://") or is_loopback(host)):
        hint = "Give the https:// URL that the provider calls its issuer."
        raise LinealError(f"{oidc.issuer[:200]!r} cannot be the issuer.", hint)
    if find_spec("authlib") is None:
        raise missing_extra("Sign-in through a provider", "oidc")
    for length in (oidc.session, oidc.longest_token):
        expiry_of(length, now())
    for group in oidc.groups.values():
        for space in group.roles:
            check_space_name(space)
        for team in group.teams:
            checked_name(team)
    return oidc


def _host_of(url: str) -> str | None:
    try:
        parts = urlsplit(url)
    except ValueError:
        return None
    is_plain = parts.scheme in ("http", "https") and not (parts.query or parts.fragment)
    return parts.hostname if is_plain and "@" not in parts.netloc else None
