"""Users, their roles in each space, and the hashes of their tokens and sessions."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from lineal.model.people import Failures, Identity, Token, User
from lineal.store.schema import plain_table
from lineal.store.shared import SharedPart
from lineal.store.versions import mark_version

# A server may go by what it has read for this long, and a change returns no sooner.
TRUSTED_SECONDS = 0.25

_metadata = sa.MetaData()
_users = plain_table(_metadata, "users", "name", "name teams")
_grants = plain_table(_metadata, "grants", "user_name space", "user_name space role")
_tokens = plain_table(
    *(_metadata, "tokens", "id"),
    "id digest user_name role space created:big kind expires:big? last_used:big?",
    "digest",
)
_identities = plain_table(
    *(_metadata, "identities", "user_name"),
    "user_name issuer subject teams roles signed_in:big",
    "issuer subject",
)
_failures = plain_table(_metadata, "failures", "slot", "slot:int since:big weight:int last")


class Directory:
    def __init__(self, connection: sa.Connection) -> None:
        self._execute = connection.execute
        self.has_outdated_callers = False

    def users(self, name: str | None = None) -> dict[str, User]:
        def rows(key: sa.ColumnElement[str], table: sa.Table) -> sa.Result[*tuple[Any, ...]]:
            query = sa.select(table).order_by(key)
            return self._execute(query if name is None else query.where(key == name))

        known = {
            user: Identity(issuer, subject, tuple(json.loads(teams)), json.loads(roles), at)
            for user, issuer, subject, teams, roles, at in rows(
                _identities.c.user_name, _identities
            )
        }
        found = {
            user: User(user, tuple(json.loads(teams)), {}, known.get(user))
            for user, teams in rows(_users.c.name, _users)
        }
        for user, space, role in rows(_grants.c.user_name, _grants):
            found[user].given_roles[space] = role
        return found

    def user_known_as(self, issuer: str, subject: str) -> User | None:
        query = sa.select(_identities.c.user_name).filter_by(issuer=issuer, subject=subject)
        name = self._execute(query).scalar()
        return None if name is None else self.users(name)[name]

    def has_name_like(self, name: str) -> bool:
        is_alike = sa.func.lower(_users.c.name) == sa.func.lower(name)
        return bool(self._execute(sa.select(sa.exists().where(is_alike))).scalar())

    def tokens(self, digest: str | None = None) -> list[Token]:
        query = sa.select(_tokens).order_by(_tokens.c.created)
        if digest is not None:
            query = query.where(_tokens.c.digest == digest)
        return [Token(*row) for row in self._execute(query)]

    def save_user(self, user: User) -> None:
        """A token goes with the last role that it served, and so does a user without an identity.

        One with an identity stays, so that nobody else gets their name.
        """
        if before := self.users(user.name).get(user.name):
            self.has_outdated_callers |= (before.roles, before.teams) != (user.roles, user.teams)
        self._execute(_users.delete().where(_users.c.name == user.name))
        for table in (_grants, _identities):
            self._execute(table.delete().where(table.c.user_name == user.name))
        useless = _tokens.c.space.not_in(["", *user.roles] if user.roles else [])
        self._execute(_tokens.delete().where(_tokens.c.user_name == user.name, useless))
        if user.roles or user.identity:
            teams = json.dumps(user.given_teams)
            self._execute(_users.insert().values(name=user.name, teams=teams))
        for space, role in user.given_roles.items():
            self._execute(_grants.insert().values(user_name=user.name, space=space, role=role))
        if identity := user.identity:
            lists = {"teams": json.dumps(identity.teams), "roles": json.dumps(identity.roles)}
            row = identity._asdict() | lists | {"user_name": user.name}
            self._execute(_identities.insert().values(row))

    def add_token(self, token: Token) -> None:
        self._execute(_tokens.insert().values(token._asdict()))

    def remove_token(self, token_id: str) -> None:
        self._execute(_tokens.delete().where(_tokens.c.id == token_id))
        self.has_outdated_callers = True

    def remove_expired(self, now: int) -> None:
        """Those that an admin issued stay in their list, to be seen and replaced."""
        self._execute(_tokens.delete().where(_tokens.c.kind != "issued", _tokens.c.expires <= now))

    def note_use(self, token_id: str, now: int) -> None:
        self._execute(_tokens.update().where(_tokens.c.id == token_id).values(last_used=now))

    def failures(self, slot: int) -> Failures | None:
        row = self._execute(sa.select(_failures).where(_failures.c.slot == slot)).first()
        return Failures(*row) if row else None

    def save_failures(self, failures: Failures) -> None:
        self._execute(_failures.delete().where(_failures.c.slot == failures.slot))
        self._execute(_failures.insert().values(failures._asdict()))


class People(SharedPart):
    def __init__(self, location: str) -> None:
        super().__init__(location, "_people", _metadata, "0002")

    @contextmanager
    def read(self) -> Iterator[Directory]:
        with self._reading() as connection:
            yield Directory(connection)

    @contextmanager
    def write(self) -> Iterator[Directory]:
        with self._writing() as connection:
            directory = Directory(connection)
            yield directory
        if directory.has_outdated_callers:
            time.sleep(TRUSTED_SECONDS)

    def _upgrade(self, connection: sa.Connection) -> None:
        """From 0001, which had neither expiry nor sign-in."""
        added = "kind TEXT NOT NULL DEFAULT 'issued'", "expires BIGINT", "last_used BIGINT"
        for column in added:
            connection.exec_driver_sql(f"ALTER TABLE tokens ADD COLUMN {column}")
        _metadata.create_all(connection, [_identities, _failures], checkfirst=False)
        mark_version(connection, "0002")
