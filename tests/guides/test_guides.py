"""Each page's commands work, in their order, on the example as `make demo` leaves it."""

import os
import shutil
import subprocess

import pytest
import typer

from lineal.cli.main import build_app
from tests.guides.commands import Command, commands_in
from tests.guides.preparations import NOT_RUN, PREPARATIONS
from tests.guides.reader import Reader, strangers
from tests.projects import REPOSITORY

MANUAL = sorted(f"docs/{page.name}" for page in REPOSITORY.glob("docs/*.md"))
COMMANDS = {
    page: list(commands_in((REPOSITORY / page).read_text(encoding="utf-8")))
    for page in ["README.md", "examples/shop/README.md", *MANUAL]
}
# tests/monitoring/test_example.py follows this one.
del COMMANDS["docs/incident.md"]
RUN = {page: [c for c in every if str(c) not in NOT_RUN] for page, every in COMMANDS.items()}
# Their commands are dear, and each has quick tests of its own.
SLOW = ["audit", "emitters", "erasure", "exposure", "models", "rerun", "rows", "server", "virtual"]


def git(root, *words):
    author = ["-c", "user.name=Reader", "-c", "user.email=reader@example.com"]
    plain = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["git", *author, *words], cwd=root, env=plain, check=True, capture_output=True)


@pytest.fixture(scope="module")
def clone(staged_example, tmp_path_factory):
    root = shutil.copytree(staged_example, tmp_path_factory.mktemp("clone") / "shop")
    ignored = (REPOSITORY / ".gitignore").read_text().replace("examples/shop/", "")
    (root / ".gitignore").write_text(ignored)
    git(root, "init", "--initial-branch", "main", "--template=")
    git(root, "add", ".")
    git(root, "commit", "--message", "Start")
    return root


@pytest.fixture
def reader(clone, folder, cli, request, monkeypatch):
    shutil.copytree(clone, folder, dirs_exist_ok=True)
    for name in [name for name in os.environ if name.startswith("LINEAL_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("DO_NOT_TRACK", "1")
    monkeypatch.setenv("DBT_SEND_ANONYMOUS_USAGE_STATS", "false")
    with Reader(cli, request) as reader:
        yield reader


@pytest.mark.thorough_when(page=["examples/shop/README.md", *(f"docs/{n}.md" for n in SLOW)])
@pytest.mark.parametrize("page", [page for page in RUN if RUN[page]])
def test_the_commands_of_a_page_work(page, reader):
    waiting = {start: prepare for (of, start), prepare in PREPARATIONS.items() if of == page}
    failures = []
    for command in RUN[page]:
        for start in [start for start in waiting if str(command).startswith(start)]:
            waiting.pop(start)(reader)
        status, output = reader.type(command)
        is_as_shown = command.shows(output) if command.shown else output.strip()
        if status not in command.statuses or not is_as_shown:
            failures.append(f"$ {command}\n{output}(status {status})")
    assert not failures, "\n\n".join(failures)


def test_every_flag_exists_also_in_what_is_not_run():
    root = typer.main.get_command(build_app())
    lines = [each.words for every in COMMANDS.values() for each in every]
    assert len(lines) > 100
    for words in (words for program, *words in lines if program == "lineal"):
        command = root
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        command.make_parser(typer.Context(command)).parse_args(words)


def test_what_is_not_run_is_still_on_a_page():
    assert set(NOT_RUN) - {str(each) for every in COMMANDS.values() for each in every} == set()


def test_each_preparation_has_its_command():
    stale = [
        (page, start)
        for page, start in PREPARATIONS
        if not any(str(command).startswith(start) for command in RUN[page])
    ]
    assert stale == []


def test_the_readme_names_every_page():
    table = (REPOSITORY / "README.md").read_text(encoding="utf-8").partition("## Manual")[2]
    assert [page for page in MANUAL if f"]({page})" not in table] == []


@pytest.mark.parametrize(
    "words",
    ["scan s3://lake", "scan /var/log", "serve --host ::", "serve --host=::", "diff --post"],
)
def test_what_the_test_has_not_made_is_not_typed(words):
    assert strangers(["lineal", *words.split()], own={})


@pytest.mark.parametrize(
    ("remark", "statuses"),
    [("# fine", {0}), ("# exits 1 if any", {0, 1}), ("# refused: exits 2", {2})],
)
def test_a_remark_says_how_a_command_may_end(remark, statuses):
    assert Command([], remark).statuses == statuses
