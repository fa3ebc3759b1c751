"""Lineal as a user installs it, outside the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.projects import REPOSITORY, SALES, write
from tests.servers import require


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture
def sources(tmp_path):
    """A copy of the working tree, so that what is not yet committed is tested too."""
    copy = tmp_path / "sources"
    shutil.copytree(REPOSITORY / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(REPOSITORY / name, copy)
    return copy


def install(requirement, folder):
    run(sys.executable, "-m", "venv", "--without-pip", folder)
    pip = [sys.executable, "-m", "pip", "--python", folder / "bin/python"]
    run(
        *pip, "install", "--no-compile", "--constraint", REPOSITORY / "constraints.txt", requirement
    )
    return folder / "bin/lineal"


def scan_and_ask(program, *options):
    write(SALES)
    run(program, "scan", "sql", *options)
    return json.loads(run(program, "impact", "raw.orders.total", "--format", "json", *options))


def test_a_wheel_with_no_extras(sources, folder, tmp_path):
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", sources)
    program = install(next((tmp_path / "dist").glob("*.whl")), tmp_path / "venv")
    assert len(scan_and_ask(program)["nodes"]) == 3
    refused = subprocess.run(
        [program, "health", "--store", "postgresql://127.0.0.1/x"], capture_output=True, text=True
    )
    assert (refused.returncode, 'pip install ".[postgres]"' in refused.stderr) == (2, True)


def test_a_git_url_with_every_extra(sources, folder, tmp_path, postgres_url):
    git = [
        require(shutil.which("git"), "git is not installed"),
        "-c",
        "user.name=test",
        "-c",
        "user.email=test@example.com",
    ]
    for arguments in (["init"], ["add", "."], ["commit", "-m", "Add all"]):
        run(*git, *arguments, cwd=sources)
    program = install(f"lineal[all] @ git+file://localhost{sources}", tmp_path / "venv")
    assert len(scan_and_ask(program, "--store", postgres_url, "--space", "installed")["nodes"]) == 3
