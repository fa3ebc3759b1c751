"""Identities, expiry and the count of failures, on the store itself."""

import time
import uuid
from contextlib import closing

import pytest
import sqlalchemy as sa

from lineal import Lineal, LinealError
from lineal.access import sessions
from lineal.access.attempts import Attempts
from lineal.access.callers import digest_of
from lineal.access.expiry import SECOND, now
from lineal.access.keyring import ExpiredError, Keyring
from lineal.model.people import Identity
from lineal.store.backends.choosing import backend_for
from lineal.store.people import People

FORMAT_0001 = f"""
CREATE TABLE alembic_version (version_num VARCHAR(32) PRIMARY KEY);
INSERT INTO alembic_version VALUES ('0001');
CREATE TABLE users (name TEXT PRIMARY KEY, teams TEXT NOT NULL);
INSERT INTO users VALUES ('ana', '["finance"]');
CREATE TABLE grants (user_name TEXT, space TEXT, role TEXT NOT NULL,
  PRIMARY KEY (user_name, space));
INSERT INTO grants VALUES ('ana', 'default', 'editor');
CREATE TABLE tokens (id TEXT PRIMARY KEY, digest TEXT NOT NULL, user_name TEXT NOT NULL,
  role TEXT NOT NULL, space TEXT NOT NULL, created BIGINT NOT NULL);
CREATE INDEX ix_tokens_digest ON tokens (digest);
INSERT INTO tokens VALUES ('a1', '{digest_of("old")}', 'ana', 'viewer', '', 1700000000000000)
"""


@pytest.fixture
def people(local, folder):
    with closing(People(str(folder / ".lineal"))) as opened:
        yield opened


@pytest.fixture
def sign_in(people):
    def signed_in(subject, name, roles, teams=(), issuer="https://id", is_proven=True):
        identity = Identity(issuer, subject, teams, roles, now())
        with people.write() as directory:
            user = sessions.user_for(directory, identity, name, is_proven)
            sessions.sign_in(directory, user, identity, now() + 60 * SECOND, lambda *_: None)
        return user.name

    return signed_in


def shape(store):
    backend = backend_for(store, "_people")
    with backend.reading() as connection:
        tables = sa.inspect(connection)
        found = {
            name: [
                [c["name"] for c in part(name)] for part in (tables.get_columns, tables.get_indexes)
            ]
            for name in tables.get_table_names()
        }
    backend.engine.dispose()
    return found


def test_people_of_the_first_format_are_kept(location, people, folder):
    store = location[0]
    if "://" in store:
        engine = backend_for(store, "_people").engine.execution_options(
            isolation_level="AUTOCOMMIT"
        )
        store = f"{store.rpartition('/')[0]}/{(name := f't{uuid.uuid4().hex}')}"
        with engine.connect() as connection:
            connection.exec_driver_sql(f"CREATE DATABASE {name}")
        engine.dispose()
    backend = backend_for(store, "_people")
    with backend.writing(lambda: None) as connection:
        for statement in FORMAT_0001.split(";"):
            connection.exec_driver_sql(statement)
        connection.commit()
    backend.engine.dispose()
    with closing(People(store)) as old, Lineal(store) as lineal:
        caller = Keyring(old).caller_with("old")
        assert (caller.role_in("default"), caller.user.teams) == ("viewer", ("finance",))
        (token,) = lineal.tokens().tokens
        assert (token.kind, token.expires, bool(token.last_used)) == ("issued", None, True)
        assert Attempts(old, most=1).failed("here", "wrong") == 0
    people.create()
    assert shape(store) == shape(str(folder / ".lineal"))


def test_a_token_expires_and_stays_in_the_list(cli, local, people, monkeypatch):
    made = cli("token", "create", "bi", "--role", "viewer", "--expires", "30d")
    (token,) = local.tokens().tokens
    assert round((token.expires - token.created).total_seconds()) == 30 * 86_400
    assert (token.last_used, Keyring(people).caller_with(made.out.strip()).name) == (None, "bi")
    assert local.tokens().tokens[0].last_used >= token.created
    later = time.time_ns() + 31 * 86_400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    with pytest.raises(ExpiredError, match="expired on"):
        Keyring(people).caller_with(made.out.strip())
    assert "expired" in cli("token", "list").out


@pytest.mark.parametrize("expires", ["", "soon", "0d", "-1d", "2001-01-01", "9999-12-31T23:59-12"])
def test_an_expiry_must_be_a_time_to_come(local, expires):
    with pytest.raises(LinealError, match=r"no length|not in the future"):
        local.create_token("bi", role="viewer", expires=expires)
    assert local.users().users == []


def test_only_issuer_and_subject_find_an_account(local, sign_in):
    viewer = {"default": "viewer"}
    local.set_user("boss@example.com", role="admin")
    assert sign_in("1", "ana@example.com", viewer) == "ana@example.com"
    assert sign_in("1", "renamed@example.com", viewer) == "ana@example.com"
    local.remove_user("ana@example.com")
    others = {
        sign_in("2", "Boss@example.com", viewer),
        sign_in("3", "ana@example.com", viewer),
        sign_in("1", "ana@example.com", viewer, issuer="https://other"),
        sign_in("4", "free@example.com", viewer, is_proven=False),
        sign_in("5", "\n" + "x" * 500, viewer, is_proven=False),
    }
    assert [("~" in name, len(name) <= 200) for name in others] == [(True, True)] * 5
    roles = {user.name: user.role for user in local.users().users}
    assert roles == dict.fromkeys(others, "viewer") | {"boss@example.com": "admin"}


def test_groups_and_an_admin_do_not_undo_each_other(local, sign_in, cli):
    def held():
        return [(user.role, user.teams) for user in local.users().users]

    sign_in("1", "ana", {"default": "admin"}, ("platform",))
    local.create_token("ana", role="admin", teams=["finance"])
    assert local.users().users[0].given_role is None
    local.set_user("ana", role="viewer")
    assert held() == [("admin", ["finance", "platform"])]
    assert "admin (by group)" in cli("user", "list").out
    sign_in("1", "ana", {})
    assert held() == [("viewer", ["finance"])]
    assert cli("user", "logout", local.sessions().sessions[0].id).status == 0
    assert cli("user", "sessions").out.count("ana") == 1
    assert cli("user", "set", "ana", "--role", "none").status == 0
    assert (held(), local.tokens().tokens, local.sessions().sessions) == ([], [], [])


def test_failures_are_counted_together_and_forgotten(people, monkeypatch):
    limited = []
    one, other = (Attempts(people, 3, 60, limited.append) for _ in range(2))
    assert [one.failed("stale", "the same") for _ in range(20)] == [0] * 20
    waits = [(one, other)[n % 2].failed("guesser", f"guess {n}") for n in range(6)]
    assert ([0 < wait <= 60 for wait in waits], limited) == ([False] * 3 + [True] * 3, ["guesser"])
    assert one.failed("another", "guess") == 0
    later = time.time_ns() + 61 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: later)
    assert one.failed("guesser", "guess") == 0


def test_any_number_of_addresses_take_a_fixed_number_of_rows(people, folder, monkeypatch):
    monkeypatch.setattr("lineal.access.attempts._SLOTS", 4)
    attempts = Attempts(people)
    for number in range(30):
        attempts.failed(f"address {number}", "wrong")
    with backend_for(str(folder / ".lineal"), "_people").reading() as connection:
        assert connection.exec_driver_sql("SELECT count(*) FROM failures").scalar() == 4
