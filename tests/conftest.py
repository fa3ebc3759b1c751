import json
import os
import shutil
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

import pytest
from filelock import FileLock

from lineal import Lineal
from lineal.cli.main import main
from tests import shop
from tests.server.running import serving
from tests.servers import mariadb_server, postgres_server

# Long files and folders go first, or one process would stay busy after the others are done.
_ORDER = ("test_install", "test_dbt_ol", "test_api", "test_dbt_project", "web", "server", "virtual")
_LAST = ("sql", "schemas", "render")
# These read the server's log or its default space.
_WITH_OWN_SERVER = ("test_api", "test_ingest", "test_remote")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items.sort(key=_place)
    for item in filter(_is_thorough_case, items):
        item.add_marker("thorough")


def _place(item):
    names = item.path.stem, item.path.parent.name
    middle = len(_ORDER) + (item.path.parent.name in _LAST)
    return next((place for place, name in enumerate(_ORDER) if name in names), middle)


def _is_thorough_case(item):
    case = item.callspec.params if hasattr(item, "callspec") else {}
    return any(
        name in case and case[name] in values
        for marker in item.iter_markers("thorough_when")
        for name, values in marker.kwargs.items()
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("LINEAL_NO_SKIPS"):
        report.outcome = "failed"
        report.longrepr = f"Skips are forbidden here. {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session")
def postgres_url():
    with postgres_server() as url:
        yield url


@pytest.fixture(scope="session")
def mariadb():
    with mariadb_server() as connection_arguments:
        yield connection_arguments


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """An empty project, which is also the working folder."""
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    monkeypatch.delenv("LINEAL_STORE", raising=False)
    return root


def _made_once(tmp_path_factory, name, make):
    """For all test processes."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    made, done = shared / name / "shop", shared / f"{name}.done"
    with FileLock(shared / f"{name}.lock"):
        if not done.exists():
            shutil.rmtree(made, ignore_errors=True)
            make(made)
            done.touch()
    return made


@pytest.fixture(scope="session")
def built_example(tmp_path_factory):
    return _made_once(tmp_path_factory, "built", shop.build)


@pytest.fixture(scope="session")
def staged_example(built_example, tmp_path_factory):
    """With its history, store and incident, as `make demo` leaves it."""
    return _made_once(tmp_path_factory, "staged", lambda root: shop.stage(built_example, root))


@pytest.fixture
def example(built_example, folder):
    """A copy of the built example in the working folder."""
    shutil.copytree(built_example, folder, dirs_exist_ok=True)


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """A store and a new space in it, once for each backend."""
    if request.param == "sqlite":
        return str(tmp_path / "store"), "default"
    return request.getfixturevalue("postgres_url"), f"t{uuid.uuid4().hex}"


@pytest.fixture
def lineal(location, folder):
    with Lineal(location[0], space=location[1]) as opened:
        yield opened


@pytest.fixture
def local(folder):
    """For what no backend can change."""
    with Lineal(folder / ".lineal") as opened:
        yield opened


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture(scope="module")
def server(request, tmp_path_factory):
    """A test keeps to itself by using `space`."""
    if request.path.stem not in _WITH_OWN_SERVER:
        yield request.getfixturevalue("shared_server")
        return
    with serving(tmp_path_factory.mktemp("served")) as running:
        yield running


@pytest.fixture
def space():
    return f"t{uuid.uuid4().hex}"


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(folder, monkeypatch, capsys):
    def run(*arguments: str | Path) -> Ran:
        monkeypatch.setattr(sys, "argv", ["lineal", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        return Ran(stopped.value.code or 0, *capsys.readouterr())

    return run
