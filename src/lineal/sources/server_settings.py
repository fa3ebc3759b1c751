"""The `server:` and `oidc:` sections of lineal.yml."""

from typing import Annotated

from msgspec import Meta, Struct

from lineal.model.people import Role


class Serving(Struct, frozen=True, forbid_unknown_fields=True):
    """`url` is where browsers reach it. `spaces` may use this project beside the server's own."""

    url: str = ""
    spaces: tuple[str, ...] = ()
    sql_seconds: Annotated[float, Meta(gt=0, le=3_600)] = 30


class Group(Struct, frozen=True, forbid_unknown_fields=True):
    teams: tuple[str, ...] = ()
    roles: dict[str, Role] = {}


class Oidc(Struct, frozen=True, forbid_unknown_fields=True):
    issuer: str = ""
    client_id: str = ""
    client_secret: str = ""
    scopes: str = "openid email profile"
    name_claim: str = "email"
    groups_claim: str = "groups"
    groups: dict[str, Group] = {}
    session: str = "12h"
    longest_token: str = "30d"
