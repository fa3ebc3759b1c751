"""Fixtures for a module's `project`, served with tokens."""

import pytest

from lineal import Lineal
from tests.server.running import serving
from tests.web.browsing import visit


@pytest.fixture(scope="module")
def lineal(project):
    with Lineal(project / ".lineal") as opened:
        yield opened


@pytest.fixture(scope="module")
def app(project):
    with serving(project / ".lineal", "--auth", cwd=project) as running:
        yield running


@pytest.fixture
def enter(page, lineal, space):
    def signed_in(role, path):
        token = lineal.create_token(f"{role}-{space}", role=role).token
        page.add_init_script(f"localStorage.setItem('lineal.token', '{token}')")
        visit(page, "default", path)
        return token

    return signed_in
