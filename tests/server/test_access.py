from functools import cache

import httpx
import pytest

from lineal import Lineal, LinealError
from lineal.model.people import ROLES
from lineal.server.app import build_app
from lineal.server.routing import ROLE_KEY, GuardedRoute, new_router
from tests.events import event
from tests.projects import SALES, write
from tests.server.running import serving, wait_for
from tests.servers import free_port

ALLOWED = {
    "ingest": {"ingest"},
    "viewer": {"viewer"},
    "editor": {"ingest", "viewer", "editor"},
    "admin": set(ROLES),
}


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    return tmp_path_factory.mktemp("guarded")


@pytest.fixture(scope="module")
def guarded(store):
    with serving(store, "--auth") as running:
        yield running


@pytest.fixture
def token(store, space):
    def make(role, user=None, where=space, **more):
        with Lineal(store, space=where) as lineal:
            return lineal.create_token(user or f"{role}-{where}", role=role, **more).token

    return make


def bearer(secret):
    return {"authorization": f"Bearer {secret}"}


described_app = cache(build_app)


def routes():
    for path, methods in described_app().openapi()["paths"].items():
        for method, operation in methods.items():
            yield method, path.replace("{", "").replace("}", ""), operation[ROLE_KEY]


def test_every_route_declares_its_role():
    app = described_app()
    assert [route for route in app.routes if not isinstance(route, GuardedRoute)] == []
    assert {route.openapi_extra[ROLE_KEY] for route in app.routes} == {*ROLES, "public", "user"}
    assert {path for _, path, role in routes() if role == "public"} == {"/healthz", "/openapi.json"}
    assert {role for method, _, role in routes() if method != "get"} == set(ROLES)


def test_a_route_without_a_role_cannot_be_added():
    with pytest.raises(TypeError, match="declares no role"):
        new_router("Test").get("/open")(lambda: None)


def test_each_route_checks_the_token_and_its_role_first(guarded, token, space):
    tokens = {role: token(role) for role in ROLES}
    for method, path, needed in routes():

        def status(headers):
            url = f"/spaces/{space}{path}"  # noqa: B023
            return guarded.http.request(method, url, content=b"{", headers=headers).status_code  # noqa: B023

        if needed != "public":
            assert (status({}), status(bearer("lineal_wrong"))) == (401, 401), path
        for role, secret in tokens.items():
            is_allowed = needed in ("public", "user", *ALLOWED[role])
            assert (status(bearer(secret)) not in (401, 403)) == is_allowed, (role, path)


def test_an_ingest_token_fixes_its_space(guarded, token, space):
    headers = bearer(token("ingest", "airflow"))
    token("ingest", "airflow", where="default")
    assert guarded.http.post("/api/v1/lineage", json=event("j"), headers=headers).status_code == 201
    elsewhere = guarded.http.post(
        "/spaces/default/api/v1/lineage", json=event("j"), headers=headers
    )
    assert elsewhere.status_code == 403
    with Lineal(guarded.url, space=space, token=token("viewer")) as remote:
        assert remote.runs().total == 1
        assert remote.revisions().revisions[0].actor == "airflow"


def test_a_role_holds_in_one_space_and_edits_record_their_actor(guarded, token, space, folder):
    secret = token("editor", "data-eng", teams=["platform"])
    write(SALES)
    with Lineal(guarded.url, space=space, token=secret) as remote:
        remote.scan("sql")
        remote.describe("mart.report", owner="finance")
        assert [each.actor for each in remote.revisions().revisions] == ["data-eng"] * 2
    with pytest.raises(LinealError, match="has no role"):
        Lineal(guarded.url, token=secret).health()
    with pytest.raises(LinealError, match="LINEAL_TOKEN"):
        Lineal(guarded.url).health()
    session = guarded.http.get("/api/session", headers=bearer(secret)).json()
    assert (session["teams"], session["spaces"]) == (
        ["platform"],
        [{"name": space, "role": "editor"}],
    )


def test_a_token_does_no_more_than_it_was_made_for_or_its_user_may(guarded, token, space):
    weak, strong = token("viewer", "analyst"), token("admin", "analyst")

    def may_administer(secret):
        return guarded.http.get(f"/api/users?space={space}", headers=bearer(secret)).is_success

    assert (may_administer(weak), may_administer(strong)) == (False, True)
    with Lineal(guarded.url, space=space, token=token("admin")) as remote:
        remote.set_user("analyst", role="viewer")
        assert not may_administer(strong)
        remote.remove_user("analyst")
    assert guarded.http.get("/api/session", headers=bearer(weak)).status_code == 401


def test_a_lower_role_gives_a_token_no_new_right(guarded, store, token, space):
    headers = bearer(token("viewer", "leaver"))
    with Lineal(store, space=space) as lineal:
        lineal.set_user("leaver", role="ingest")
    url = f"/spaces/{space}/api/v1/lineage"
    assert guarded.http.post(url, json=event("j"), headers=headers).status_code == 403


def test_one_spaces_admin_cannot_reach_another_through_its_user(guarded, token, space):
    token("admin", "owner", where="default")
    with Lineal(guarded.url, space=space, token=token("admin")) as remote:
        made = remote.create_token("owner", role="admin")
        with pytest.raises(LinealError, match="no admin"):
            remote.set_user("owner", teams=["intruders"])
        (theirs,) = (
            each for each in remote.tokens().tokens if each.user == "owner" and not each.space
        )
        with pytest.raises(LinealError, match="no admin"):
            remote.revoke_token(theirs.id)
    assert (
        guarded.http.get("/api/users?space=default", headers=bearer(made.token)).status_code == 403
    )


def test_tokens_are_stored_hashed_and_revoked_from_the_command_line(guarded, store, cli):
    made = cli(
        "token", "create", "bi", "--role", "viewer", "--store", store, "--format", "json"
    ).json
    assert not [f for f in store.iterdir() if made["token"].encode() in f.read_bytes()]
    assert guarded.http.get("/metrics", headers=bearer(made["token"])).is_success
    assert made["token"] not in str(guarded.log()) + cli("token", "list", "--store", store).out
    assert "viewer" in cli("user", "list", "--store", store).out
    assert cli("token", "revoke", made["id"], "--store", store).status == 0
    wait_for(lambda: guarded.http.get("/metrics", headers=bearer(made["token"])).status_code == 401)


def test_people_are_kept_in_either_store(lineal):
    lineal.create_token("ops", role="editor", teams=["a"])
    lineal.create_token("ops", role="viewer", teams=["b"])
    assert [(u.name, u.role, u.teams) for u in lineal.users().users] == [
        ("ops", "editor", ["a", "b"])
    ]
    lineal.remove_user("ops")
    assert lineal.tokens().tokens == []


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "localhost:1"}, 200),
        ({"host": "[::1]:1", "origin": "http://[::1]:1"}, 200),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 200),
        ({"host": "rebound.example"}, 403),
        ({"host": "127.0.0.1.example"}, 403),
        ({"host": "127.0.0.1:1@example"}, 403),
        ({"origin": "https://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, 403),
    ],
)
def test_on_loopback_foreign_pages_are_refused(server, headers, status):
    reply = server.http.get("/api/sources", headers=headers)
    assert reply.status_code == status
    assert "access-control-allow-origin" not in reply.headers


def test_on_another_address_it_starts_only_with_sign_in(cli, folder):
    ran = cli("serve", "--host", "0.0.0.0", "--port", free_port())
    assert (ran.status, "lineal token create" in ran.err) == (2, True)
    assert cli("token", "create", "ops", "--role", "admin").out.startswith("lineal_")
    with serving(folder / ".lineal", "--host", "0.0.0.0") as exposed:
        url = exposed.url.replace("0.0.0.0", "127.0.0.1")
        assert httpx.get(f"{url}/api/sources").status_code == 401
