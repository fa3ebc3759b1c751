"""Finds the caller behind a secret, and notes that it was used."""

from contextlib import suppress
from functools import lru_cache

from lineal.access.callers import Caller, digest_of
from lineal.access.expiry import SECOND, now
from lineal.model.errors import LinealError
from lineal.model.people import Token
from lineal.model.runs import time_of
from lineal.store.people import People

_NOTE_EVERY = 60 * SECOND


class ExpiredError(LinealError):
    """The secret was right, so it is no guess."""


class Keyring:
    def __init__(self, people: People) -> None:
        self._people = people
        # A store that cannot be written is tried once a minute, and not with each request.
        self._note_once = lru_cache(maxsize=1_024)(self._note)

    def caller_with(self, secret: str, *, is_session: bool = False) -> Caller | None:
        """A session's secret is no bearer token, and a token is no session."""
        with self._people.read() as directory:
            token = next(iter(directory.tokens(digest_of(secret))), None)
            if token is None or (token.kind == "session") != is_session:
                return None
            user = directory.users(token.user_name)[token.user_name]
        check_expiry(token)
        if now() - (token.last_used or 0) >= _NOTE_EVERY:
            self._note_once(token.id, now() // _NOTE_EVERY)
        return Caller(user.name, user, token)

    def _note(self, token_id: str, _minute: int) -> None:
        with suppress(LinealError), self._people.write() as directory:
            directory.note_use(token_id, now())


def check_expiry(token: Token) -> None:
    if token.has_expired(now()):
        message = f"That token expired on {time_of(token.expires or 0):%Y-%m-%d at %H:%M} UTC."
        raise ExpiredError(message, "Make a new one, or ask an admin for one.")
