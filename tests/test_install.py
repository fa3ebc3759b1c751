"""Lineal as a user installs it, outside the checkout."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.projects import REPOSITORY, SALES, write
from tests.servers import require


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(autouse=True)
def bytecode(monkeypatch):
    """What is installed compiles its modules once, and not for each command."""
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture
def sources(tmp_path):
    """A copy of the working tree, so that what is not yet committed is tested too."""
    copy = tmp_path / "sources"
    made = shutil.ignore_patterns("__pycache__", "web", "node_modules", "schema.ts")
    for name in ("src", "web"):
        shutil.copytree(REPOSITORY / name, copy / name, ignore=made)
    for name in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy)
    return copy


@pytest.fixture
def programs(tmp_path):
    """A folder to use as PATH, with git and no Node.js."""
    folder = tmp_path / "programs"
    folder.mkdir()
    # `git submodule` is a script that needs the others.
    for name in ("git", "sed", "basename", "uname"):
        (folder / name).symlink_to(require(shutil.which(name), f"{name} is not installed"))
    return folder


def only(programs):
    return {"env": os.environ | {"PATH": str(programs)}}


def build(kind, source, folder, **options):
    command = [sys.executable, "-m", "build", f"--{kind}", "--outdir", folder, source]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return next(folder.iterdir()), done.stdout + done.stderr


def app_files(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {n.rpartition(".")[2] for n in archive.namelist() if n.startswith("lineal/web/")}


def install(requirement, folder, uv=None, **options):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    target = "--python", folder / "bin/python"
    pip = [sys.executable, "-m", "pip", *target, "install", "--no-compile"]
    command = [uv, "pip", "install", *target] if uv else pip
    run(*command, "--constraint", REPOSITORY / "constraints.txt", requirement, **options)
    return folder / "bin/lineal"


def scan_and_ask(program, *options):
    write(SALES)
    run(program, "scan", "sql", *options)
    return json.loads(run(program, "impact", "raw.orders.total", "--format", "json", *options))


def test_a_wheel_with_no_extras_carries_the_app(sources, programs, folder, tmp_path):
    modules = REPOSITORY / "web/node_modules"
    require(shutil.which("npm") and modules.exists(), "Node.js or web/node_modules is missing")
    (sources / "web/node_modules").symlink_to(modules)
    # Older than the modules, so that the build does not install them again.
    os.utime(sources / "web/package-lock.json", (0, 0))
    sdist, _ = build("sdist", sources, tmp_path / "sdist")
    shutil.unpack_archive(sdist, tmp_path / "unpacked")
    (unpacked,) = (tmp_path / "unpacked").iterdir()
    wheel, _ = build("wheel", unpacked, tmp_path / "wheel", **only(programs))
    assert app_files(wheel) >= {"html", "js", "css"}
    program = install(wheel, tmp_path / "venv")
    assert len(scan_and_ask(program)["nodes"]) == 3
    assert 'id="lineal-data"' in run(program, "export", "--format", "html")
    for extra, arguments in {
        "postgres": ["health", "--store", "postgresql://127.0.0.1/x"],
        "pictures": ["export", "--format", "svg"],
    }.items():
        refused = subprocess.run([program, *arguments], capture_output=True, text=True)
        assert (refused.returncode, f'pip install ".[{extra}]"' in refused.stderr) == (2, True)


def test_a_failing_npm_only_warns(sources, programs, tmp_path):
    (programs / "npm").write_text("#!/bin/sh\necho no network >&2\nexit 1\n")
    (programs / "npm").chmod(0o755)
    wheel, said = build("wheel", sources, tmp_path / "wheel", **only(programs))
    assert ("has no web app" in said, "no network" in said, app_files(wheel)) == (True, True, set())


def test_a_git_url_with_every_extra_and_no_node(sources, programs, folder, tmp_path, postgres_url):
    git = [
        require(shutil.which("git"), "git is not installed"),
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
    ]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add all"]):
        run(*git, *arguments, cwd=sources)
    url = f"git+file://localhost{sources}"
    uv = os.environ.get("UV")
    program = install(f"lineal[all] @ {url}", tmp_path / "venv", uv, **only(programs))
    store = "--store", postgres_url, "--space", "installed"
    assert len(scan_and_ask(program, *store)["nodes"]) == 3
    assert "<svg" in run(program, "export", "--format", "svg", *store)
    command = [program, "export", "--format", "html", *store]
    refused = subprocess.run(command, capture_output=True, text=True)
    assert (refused.returncode, "Node.js" in refused.stderr) == (2, True)
