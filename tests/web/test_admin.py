"""Signing in at the provider's own pages, and the admin page."""

import os

import httpx
import pytest
from playwright.sync_api import expect

from lineal import Lineal
from tests.projects import SALES, write
from tests.server.provider import PASSWORD, running_provider
from tests.server.running import serving
from tests.server.test_access import bearer
from tests.servers import free_port
from tests.web.browsing import serious_findings
from tests.web.conftest import PATIENCE_MS


@pytest.fixture
def company(local, folder):
    port = free_port()
    with running_provider() as provider:
        # To a browser, another site than the provider's.
        url = f"http://localhost:{port}"
        text, secret = provider.registered(url)
        write(SALES | {"lineal.yml": text})
        local.scan("sql")
        provider.knows("ana", "stewards", "analysts")
        with serving(folder / ".lineal", "--port", str(port), cwd=folder, env=os.environ | secret):
            yield url


def save(page, button, **fields):
    for label, value in fields.items():
        field = page.get_by_role("dialog").get_by_label(label)
        field.select_option(value) if label == "Role" else field.fill(value)
    page.get_by_role("dialog").get_by_role("button", name=button, exact=True).click()


def secret_shown(page):
    secret = page.get_by_label("Secret").input_value()
    page.get_by_role("button", name="Close").click()
    return secret


def test_an_admin_signs_in_and_manages_people(browser, company):
    def status(secret):
        return httpx.get(f"{company}/api/sources", headers=bearer(secret)).status_code

    def go(name):
        page.get_by_role("link", name=name, exact=True).click()

    with browser.new_page(viewport={"width": 1440, "height": 900}, locale="en-US") as page:
        page.set_default_timeout(PATIENCE_MS)
        page.goto(f"{company}/#/default/datasets/mart.report")
        go("Continue with single sign-on")
        page.locator("#username").fill("ana")
        page.locator("#password").fill(PASSWORD)
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_role("heading", level=1)).to_have_text("mart.report")
        assert page.evaluate("document.cookie") == ""

        go("Admin")
        page.get_by_role("button", name="Add person").click()
        save(page, "Save", Name="<b>bo</b>", Role="editor", Teams="finance, growth")
        people = page.get_by_role("table", name="People")
        expect(people).to_contain_text("<b>bo</b>editorfinance, growth")
        expect(people).to_contain_text("ana@example.comadminBy groupfinance")
        assert serious_findings(page) == []
        go("Teams")
        expect(page.get_by_role("table", name="Teams")).to_contain_text("finance2")

        go("Tokens")
        page.get_by_role("button", name="Create token").click()
        save(page, "Create", **{"Person or system": "robot", "Expires in": "soon"})
        expect(page.get_by_role("alert")).to_contain_text("no length of time")
        save(page, "Create", **{"Expires in": "7d"})
        issued = secret_shown(page)
        assert (status(issued), issued in page.content()) == (200, False)
        page.get_by_role("button", name="Revoke the token").click()
        save(page, "Revoke")
        expect(page.get_by_role("heading", name="No tokens")).to_be_visible()
        assert status(issued) == 401

        go("My tokens")
        page.get_by_role("button", name="Create token").click()
        save(page, "Create", Role="editor")
        with Lineal(company, token=secret_shown(page)) as own:
            own.describe("mart.report", owner="finance")
            assert own.revisions().revisions[0].actor == "ana@example.com"

        go("Admin")
        go("Sessions")
        page.get_by_role("button", name="End the session of ana").click()
        save(page, "End")
        go("Continue with single sign-on")
        page.get_by_role("button", name="Continue").click()
        busy = {"error": "busy", "message": "The store is busy.", "hint": "Try again."}
        page.route("**/auth/sign-out", lambda route: route.fulfill(status=503, json=busy), times=1)
        page.get_by_role("button", name="Sign out ana@example.com").click()
        refusal = page.get_by_role("dialog", name="You are still signed in")
        expect(refusal).to_contain_text("The store is busy. Try again.")
        refusal.get_by_role("button", name="Close").click()
        page.get_by_role("button", name="Sign out ana@example.com").click()
        expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
        assert page.request.get(f"{company}/api/session").status == 401
