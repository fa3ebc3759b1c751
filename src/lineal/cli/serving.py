"""Commands that run the server and manage who may use it."""

from __future__ import annotations

from enum import StrEnum
from typing import Annotated

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError


class Role(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"
    INGEST = "ingest"


class GivenRole(StrEnum):
    VIEWER = "viewer"
    EDITOR = "editor"
    ADMIN = "admin"
    INGEST = "ingest"
    NONE = "none"


User = Annotated[str, typer.Argument(metavar="NAME", help="A person, or a system that sends.")]
Teams = Annotated[list[str] | None, typer.Option("--team", help="Repeatable.")]


def serve(
    host: Annotated[
        str, typer.Option("--host", help="On any but a loopback address, sign-in is on.")
    ] = "127.0.0.1",
    port: common.Port = 5000,
    auth: Annotated[bool, typer.Option("--auth", help="Ask for tokens on loopback too.")] = False,
    max_backlog: Annotated[
        int, typer.Option("--max-backlog", min=1, help="Waiting events past which more get a 503.")
    ] = 500_000,
    store: common.Store = None,
    space: common.Space = None,
) -> None:
    """Serve the API and the web app, take OpenLineage events, and run lineal.yml's schedules."""
    from lineal.api.client import is_server, store_location
    from lineal.model.names import DEFAULT_SPACE
    from lineal.server import serving
    from lineal.server.settings import Settings

    location = store_location(store)
    if is_server(location):
        hint = "Give a folder or a postgresql:// URL with --store."
        raise LinealError("A server cannot use another server as its store.", hint)
    serving.serve(Settings(location, space or DEFAULT_SPACE, host, port, auth, max_backlog))


def token_create(
    name: User,
    role: Annotated[Role, typer.Option("--role", help="The most that the token allows.")],
    teams: Teams = None,
    expires: Annotated[
        str | None, typer.Option("--expires", help="Such as 12h, 30d or a date. Default: never.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Make a bearer token for a user. It is shown only once."""
    with open_store(store, space) as lineal:
        made = lineal.create_token(name, role=role.value, teams=teams or (), expires=expires)
    if output is Format.TEXT:
        until = f", until {made.expires:%Y-%m-%d %H:%M} UTC" if made.expires else ""
        about = f"Token {made.id}, {made.role}, for {made.user}{until}"
        common.warn(f"{about}. It cannot be shown again:")
    common.emit(made, output, lambda _: [made.token])


def token_list(
    store: common.Store = None, space: common.Space = None, output: common.Output = Format.TEXT
) -> None:
    """The space's tokens, with their expiry and last use."""
    from lineal.render.people import tokens_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.tokens(), output, tokens_lines)


def token_revoke(
    token_id: Annotated[str, typer.Argument(metavar="ID", help="As `lineal token list` shows it.")],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """End a token."""
    from lineal.render.pieces import text

    with open_store(store, space) as lineal:
        ended = lineal.revoke_token(token_id)
    common.emit(ended, output, lambda _: [text(f"Revoked the token {ended.id} of {ended.user}.")])


def user_set(
    name: User,
    role: Annotated[
        GivenRole | None, typer.Option("--role", help="`none` leaves what their groups give.")
    ] = None,
    teams: Teams = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Set a user's role in the space, or their teams; --team "" leaves none."""
    from lineal.render.people import user_lines

    with open_store(store, space) as lineal:
        user = lineal.set_user(name, role=role.value if role else None, teams=teams)
    common.emit(user, output, user_lines)


def user_list(
    store: common.Store = None, space: common.Space = None, output: common.Output = Format.TEXT
) -> None:
    """Those who have a role in the space."""
    from lineal.render.people import users_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.users(), output, users_lines)


def user_remove(
    name: User,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Take away a user's role in the space."""
    from lineal.render.people import user_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.remove_user(name), output, user_lines)


def user_sessions(
    store: common.Store = None, space: common.Space = None, output: common.Output = Format.TEXT
) -> None:
    """Who is signed in through the provider."""
    from lineal.render.people import sessions_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.sessions(), output, sessions_lines)


def user_logout(
    session_id: Annotated[str, typer.Argument(metavar="ID", help="From `lineal user sessions`.")],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """End a session."""
    from lineal.render.pieces import text

    with open_store(store, space) as lineal:
        ended = lineal.end_session(session_id)
    common.emit(ended, output, lambda _: [text(f"Ended the session {ended.id} of {ended.user}.")])


USER_COMMANDS = [user_set, user_list, user_remove, user_sessions, user_logout]
