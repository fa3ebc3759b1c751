"""Two servers on one store, and a provider."""

import asyncio
import os
import time
from contextlib import ExitStack
from typing import NamedTuple

import httpx
import pytest
from msgspec import structs

from lineal import Lineal, LinealError
from lineal.server.configured import configured
from lineal.server.provider import Provider, _identity, _joined, _name
from lineal.server.settings import Settings
from lineal.sources.server_settings import Group, Oidc
from tests.projects import write
from tests.server.provider import running_provider
from tests.server.running import serving, wait_for
from tests.server.test_access import bearer
from tests.servers import TIMEOUT_S, free_port

# The second server's. Nothing is sent there: the test stands in for the proxy.
PUBLIC = "https://lineal.example"


class Company(NamedTuple):
    provider: object
    first: object
    second: object
    lineal: Lineal


@pytest.fixture(scope="module")
def company(tmp_path_factory):
    root, port = tmp_path_factory.mktemp("company"), free_port()
    with ExitStack() as stack:
        provider = stack.enter_context(running_provider())
        text, secret = provider.registered(f"http://127.0.0.1:{port}", PUBLIC)
        write({"lineal.yml": text}, root)
        store, env = root / ".lineal", os.environ | secret
        first = stack.enter_context(serving(store, "--port", str(port), cwd=root, env=env))
        env |= {"LINEAL_PUBLIC_URL": PUBLIC, "LINEAL_OIDC_SESSION": "2s"}
        second = stack.enter_context(serving(store, cwd=root, env=env))
        yield Company(provider, first, second, stack.enter_context(Lineal(store)))


@pytest.fixture
def browser(company):
    headers = {"origin": company.first.url}
    with httpx.Client(base_url=company.first.url, timeout=TIMEOUT_S, headers=headers) as client:
        yield client


def authorized(company, browser, subject, page="", **changed):
    """The URL to which the provider sends the browser back."""
    asked = httpx.URL(browser.get("/auth/sign-in", params={"next": page}).headers["location"])
    return company.provider.answer(asked.copy_merge_params(changed), subject)


def sign_in(company, browser, subject, *groups, **claims):
    company.provider.knows(subject, *groups, **claims)
    return browser.get(authorized(company, browser, subject))


def roles(browser):
    return {each["name"]: each["role"] for each in browser.get("/api/session").json()["spaces"]}


def test_groups_give_roles_and_teams_until_they_are_left(company, browser):
    reply = sign_in(company, browser, "ana", "analysts", "engineers", "unknown")
    cookie = reply.headers.get_list("set-cookie")[0].lower()
    assert ["httponly" in cookie, "samesite=lax" in cookie, "max-age=43200" in cookie] == [True] * 3
    session = browser.get("/api/session").json()
    assert (session["user"], session["teams"]) == ("ana@example.com", ["finance", "platform"])
    assert roles(browser) == {"default": "editor", "dev": "admin"}
    earlier = httpx.Cookies(browser.cookies)
    sign_in(company, browser, "ana", "analysts")
    assert roles(browser) == {"default": "viewer"}
    assert httpx.get(f"{company.first.url}/api/users?space=dev", cookies=earlier).status_code == 403
    entry = company.lineal.audit_log(action="sign_in").entries[0]
    assert (entry.actor, entry.details["role_before"]) == ("ana@example.com", "editor")

    refused = sign_in(company, browser, "ana")
    assert (refused.status_code, "ana@example.com" in refused.text) == (403, True)
    assert httpx.get(f"{company.first.url}/api/session", cookies=earlier).status_code == 401
    company.lineal.set_user("ana@example.com", role="viewer")
    assert sign_in(company, browser, "ana").status_code == 303


def test_behind_a_proxy_a_session_is_secure_and_expires(company):
    company.provider.knows("bo", "analysts")
    begun = company.second.http.get("/auth/sign-in?next=%23/default/runs")
    back = str(company.provider.answer(begun.headers["location"], "bo"))
    assert back.startswith(f"{PUBLIC}/auth/callback?")
    path = back.removeprefix(PUBLIC)
    sent = {"cookie": begun.headers["set-cookie"].partition(";")[0]}
    done = company.second.http.get(path, headers=sent)
    assert done.headers["location"] == f"{PUBLIC}/#/default/runs"
    cookie = done.headers.get_list("set-cookie")[0]
    assert (cookie.startswith("__Host-lineal_session="), "Secure" in cookie) == (True, True)
    sent = {"cookie": cookie.partition(";")[0], "origin": PUBLIC}
    assert company.second.http.get("/healthz", headers=sent).is_success
    assert company.lineal.audit_log(action="sign_in").entries[0].actor == "bo@example.com"
    wait_for(lambda: company.second.http.get("/api/session", headers=sent).status_code == 401)


def test_a_sign_in_ends_on_another_server_than_it_began(company, browser):
    company.provider.knows("cy", "analysts")
    back = authorized(company, browser, "cy")
    sent = {"cookie": "; ".join(f"__Host-{name}={v}" for name, v in browser.cookies.items())}
    done = company.second.http.get(back.raw_path.decode(), headers=sent)
    assert done.status_code == 303
    assert company.lineal.audit_log(action="sign_in").entries[0].actor == "cy@example.com"


def test_a_callback_counts_once_and_only_in_its_own_browser(company, browser):
    company.provider.knows("di", "analysts")
    back, other_tab = authorized(company, browser, "di"), authorized(company, browser, "di")
    page = httpx.get(back, headers={"accept": "text/html"})
    assert (page.status_code, "did not begin in this browser" in page.text) == (400, True)
    swapped = other_tab.copy_set_param("code", back.params["code"])
    assert "did not vouch" in browser.get(swapped).text
    back = authorized(company, browser, "di")
    assert "nonce" in browser.get(authorized(company, browser, "di", nonce="another")).text
    denied = (
        authorized(company, browser, "di").copy_remove_param("code").copy_set_param("error", "<b>")
    )
    assert "refused: &lt;b&gt;" in browser.get(denied, headers={"accept": "text/html"}).text
    assert browser.get("/api/session").status_code == 401
    cookies = httpx.Cookies(browser.cookies)
    assert browser.get(back).status_code == 303
    assert httpx.get(back, cookies=cookies).status_code == 401


@pytest.mark.parametrize("page", ["https://a.example", "//a.example", "\\a.example", "#/\r\nx: y"])
def test_it_returns_only_to_its_own_pages(company, browser, page):
    company.provider.knows("ed", "analysts")
    assert browser.get(authorized(company, browser, "ed", page)).headers["location"] == "/"


def test_an_address_takes_over_no_account(company, browser):
    company.lineal.set_user("boss@example.com", role="admin")
    for subject, email, is_verified in (("x", "boss", True), ("y", "free", False)):
        claims = {"email": f"{email}@example.com", "is_verified": is_verified}
        sign_in(company, browser, subject, "analysts", **claims)
        assert browser.get("/api/session").json()["user"].startswith(f"{email}@example.com~")
        assert roles(browser) == {"default": "viewer"}


def test_a_session_counts_only_on_its_own_pages_and_ends(company, browser):
    sign_in(company, browser, "flo", "stewards")
    cookies, url = httpx.Cookies(browser.cookies), company.first.url
    linked = {"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}
    for headers in ({}, {"origin": "https://other.example"}, {"origin": "null"}, linked):
        for path in ("/api/set-user", "/auth/sign-out"):
            body = {"name": "eve", "role": "admin"}
            reply = httpx.post(url + path, json=body, cookies=cookies, headers=headers)
            assert reply.json()["error"] == "foreign-origin"
    assert browser.get("/api/users", headers=linked).status_code == 403
    as_token = bearer(cookies["lineal_session"])
    assert company.first.http.get("/api/session", headers=as_token).status_code == 401
    assert browser.post("/api/set-user", json={"name": "gus", "role": "viewer"}).is_success
    assert browser.post("/auth/sign-out").status_code == 204
    assert httpx.get(f"{url}/api/session", cookies=cookies).status_code == 401
    assert company.lineal.audit_log(action="sign_out").entries[0].actor == "flo@example.com"


def test_a_personal_token_never_does_more_than_its_maker(company, browser):
    def make(**body):
        return browser.post("/api/create-personal-token", json=body)

    sign_in(company, browser, "hal", "engineers")
    assert (make(role="admin").status_code, make(expires="31d").status_code) == (403, 400)
    made = make().json()
    http, own = company.second.http, bearer(made["token"])

    def spaces():
        return http.get("/api/session", headers=own).json()["spaces"]

    assert spaces() == [{"name": "default", "role": "editor"}]
    assert http.post("/api/create-personal-token", json={}, headers=own).status_code == 403
    sign_in(company, browser, "hal", "analysts")
    assert spaces() == [{"name": "default", "role": "viewer"}]
    (listed,) = browser.get("/api/personal-tokens").json()["tokens"]
    assert (listed["id"], bool(listed["expires"] and listed["last_used"])) == (made["id"], True)
    assert company.lineal.audit_log(action="create_token").entries[0].details["personal"]
    revoking = "/api/revoke-personal-token", {"token_id": made["id"]}
    sign_in(company, browser, "ida", "analysts")
    assert browser.post(revoking[0], json=revoking[1]).status_code == 404
    sign_in(company, browser, "hal", "analysts")
    assert browser.post(revoking[0], json=revoking[1]).is_success
    assert http.get("/api/session", headers=own).status_code == 401


def test_a_personal_token_sends_events_only_while_its_maker_may(company, browser):
    sign_in(company, browser, "hal", "engineers")
    made = browser.post("/api/create-personal-token", json={"role": "ingest"}).json()

    def send():
        own = bearer(made["token"])
        return company.second.http.post("/api/v1/lineage/batch", json=[], headers=own).status_code

    assert send() == 200
    sign_in(company, browser, "hal", "analysts")
    assert send() == 403
    company.lineal.revoke_token(made["id"])


def test_a_token_ends_at_once_on_every_server(company):
    def statuses(token):
        return [
            server.http.get("/api/session", headers=bearer(token.token)).status_code
            for server in (company.first, company.second)
        ]

    token = company.lineal.create_token("robot", role="viewer")
    assert statuses(token) == [200, 200]
    company.lineal.revoke_token(token.id)
    assert statuses(token) == [401, 401]
    token = company.lineal.create_token("robot", role="viewer", expires="1s")
    while time.time() < token.expires.timestamp():
        statuses(token)
        time.sleep(0.1)
    assert statuses(token) == [401, 401]
    assert "expired" in company.first.http.post("/mcp", headers=bearer(token.token)).text


def test_guessing_is_limited_and_shuts_no_one_else_out(company):
    # An address of its own, on loopback, keeps the count from the other tests.
    with httpx.Client(transport=httpx.HTTPTransport(local_address="127.0.0.2")) as proxy:
        urls = [f"{server.url}/api/session" for server in (company.first, company.second)]
        replies = [proxy.get(urls[n % 2], headers=bearer(f"guess{n}")) for n in range(22)]
        assert [reply.status_code for reply in replies] == [401] * 20 + [429] * 2
        assert 0 < int(replies[-1].headers["retry-after"]) <= 60
        assert proxy.get(f"{company.first.url}/auth/callback?code=x").status_code == 429
        valid = company.lineal.create_token("jo", role="viewer").token
        assert proxy.get(urls[0], headers=bearer(valid)).is_success
        proxy.base_url = company.first.url
        assert sign_in(company, proxy, "kim", "analysts").status_code == 303
    (entry,) = company.lineal.audit_log(action="limit_sign_ins").entries
    assert entry.subject == "127.0.0.2"


def test_a_provider_that_is_down_is_an_outage():
    provider = Provider(Oidc(f"http://127.0.0.1:{free_port()}", "lineal"))
    with pytest.raises(LinealError, match="does not answer"):
        asyncio.run(provider.url_and_state("secret", "http://127.0.0.1/auth/callback"))


def test_claims_are_read_as_providers_write_them():
    oidc = Oidc(groups={"a": Group(("t",)), "*": Group(roles={"default": "viewer"})})
    who = {"iss": "i", "sub": "s"}
    for name, claims in {
        "groups": {"groups": "a"},
        "realm_access.roles": {"realm_access": {"roles": ["a"]}},
        "https://example.com/groups": {"https://example.com/groups": ["a", 7]},
    }.items():
        identity = _identity(structs.replace(oidc, groups_claim=name), who | claims)
        assert (identity.teams, identity.roles) == (("t",), {"default": "viewer"})
    assert _name(oidc, who | {"preferred_username": "ana"}) == ("ana", False)
    mixed = _joined(who | {"email": "boss@x"}, {"email": "own@x", "email_verified": True})
    assert _name(oidc, mixed) == ("boss@x", False)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("oidc: {issuer: 'https://id.example'}", "needs `client_id`"),
        ("oidc: {issuer: 'http://id.example', client_id: a}", "cannot be the issuer"),
        ("oidc: {client_secret: written}", "must not hold"),
        ("oidc: {client_secret: '${NOT_EXPORTED}'}", "not set"),
        ("oidc: {issuer: 'https://id.example', client_id: a, session: long}", "no length"),
        ("oidc: {groups: {a: {roles: {default: king}}}}", "king"),
        ("server: {url: 'lineal.example'}", "public URL"),
    ],
)
def test_bad_settings_stop_the_server(folder, text, message):
    write({"lineal.yml": text})
    with pytest.raises(LinealError, match=message):
        configured(Settings("store", "default", "127.0.0.1", 0, False, 1))


def test_the_environment_alone_can_set_it_up(folder, monkeypatch):
    given = {"ISSUER": "https://id.example", "CLIENT_ID": "a", "GROUPS": '{"x": {"teams": ["t"]}}'}
    for name, value in given.items():
        monkeypatch.setenv(f"LINEAL_OIDC_{name}", value)
    settings = configured(Settings("store", "default", "127.0.0.1", 0, False, 1))
    assert (settings.signs_in, settings.oidc.groups) == (True, {"x": Group(("t",))})
