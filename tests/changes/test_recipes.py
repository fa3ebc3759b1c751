"""The GitHub Action, the GitLab job and the pre-commit hook, run as their hosts would run them."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.changes.forges import TOKEN, GitHub, GitLab
from tests.projects import write
from tests.servers import require

ROOT = Path(__file__).parents[2]
RECIPES = ROOT / "examples/review"
PROGRAMS = Path(sys.executable).parent
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
PROJECT = "my $(sql)"
TABLE = "create table orders (id int, total int);"
VIEW = "create view daily as select sum(total) as revenue from orders;"


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    command = ["git", *identity, "-C", folder, *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files):
    write(files, folder / PROJECT)
    git(folder, "add", ".")
    git(folder, "commit", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    """A branch that drops a needed column, and its merge into a main that has moved on."""
    folder = tmp_path_factory.mktemp("origin")
    git(folder, "init", "--initial-branch=main")
    commits = {"fork": commit(folder, {"orders.sql": TABLE, "daily.sql": VIEW})}
    commits["main"] = commit(folder, {"later.sql": "create table later (id int);"})
    git(folder, "switch", "-c", "change", commits["fork"])
    commits["change"] = commit(folder, {"orders.sql": "create table orders (id int);"})
    git(folder, "switch", "-c", "merge", "main")
    git(folder, "merge", "--no-edit", "change")
    return folder, commits


def shallow_clone(origin, branch, folder):
    git(folder, "clone", "--depth=1", f"--branch={branch}", origin[0].as_uri(), "clone")
    return folder / "clone"


def bash(script, folder, variables):
    variables = {"PATH": f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}", **variables}
    command = ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script]
    return subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)


class Runner:
    """Runs the action's steps, with the Lineal under test as the installed one."""

    def __init__(self, origin, branch, folder, inputs):
        self.folder, self.clone = folder, shallow_clone(origin, branch, folder)
        (folder / "lineal").symlink_to(PROGRAMS.parent)
        defaults = {name: each.get("default", "") for name, each in ACTION["inputs"].items()}
        inputs = defaults | {"path": PROJECT, "token": TOKEN} | inputs
        self.context = {f"inputs.{name}": value for name, value in inputs.items()} | {
            "github.event.pull_request.number": "7",
            "github.event.pull_request.base.sha": origin[1]["fork"],
            "github.event.pull_request.head.sha": origin[1]["change"],
        }

    def run(self, name, variables=()):
        step, output = STEPS[name], self.folder / f"{name}.out"
        output.touch()
        variables = dict(variables) | {key: self.value(text) for key, text in step["env"].items()}
        variables |= {"RUNNER_TEMP": self.folder, "GITHUB_OUTPUT": output}
        variables["GITHUB_STEP_SUMMARY"] = self.folder / "summary"
        done = bash(step["run"], self.clone, variables)
        for key, value in re.findall("(.*?)=(.*)", output.read_text()):
            self.context[f"steps.{name}.outputs.{key}"] = value
        return done

    def value(self, expression):
        return next(filter(None, map(self.context.get, expression.split())), "")


@pytest.mark.parametrize(
    ("branch", "base", "expected"),
    [("merge", "", "main"), ("change", "", "fork"), ("change", "origin/main", "main")],
)
def test_the_action_fetches_the_base(origin, tmp_path, branch, base, expected):
    runner = Runner(origin, branch, tmp_path, {"base": base})
    assert runner.run("base").returncode == 0
    assert runner.context["steps.base.outputs.base"] == origin[1][expected]
    assert "total" in git(runner.clone, "show", f"{origin[1][expected]}:{PROJECT}/orders.sql")


@pytest.mark.parametrize(("before", "status"), [("fork", 0), ("0" * 40, 2), ("f" * 40, 128)])
def test_a_push_is_compared_with_what_was_there(origin, tmp_path, before, status):
    runner = Runner(origin, "change", tmp_path, {})
    runner.context = {"inputs.path": ".", "github.event.before": origin[1].get(before, before)}
    assert runner.run("base").returncode == status
    assert runner.context.get("steps.base.outputs.base") == origin[1].get(before)


@pytest.mark.parametrize(
    ("inputs", "is_fork", "status", "words"),
    [
        ({}, True, 1, "Lineal: failed"),
        ({"waive": "\norders.total=daily goes; $(date>x)\n"}, False, 0, "$(date>x)"),
    ],
)
def test_the_action_ends_with_the_verdict(origin, tmp_path, inputs, is_fork, status, words):
    runner = Runner(origin, "merge", tmp_path, {"dialect": "postgres", **inputs})
    runner.run("base")
    with GitHub().serving() as github:
        github.is_read_only = is_fork
        done = runner.run("diff", github.variables(tmp_path))
    summary = (tmp_path / "summary").read_text()
    assert (done.returncode, "fork" in done.stderr) == (status, is_fork)
    assert runner.context["steps.diff.outputs.passed"] == ("false" if status else "true")
    assert words in summary
    assert [summary.strip() in body for body in github.bodies] == [True] * (not is_fork)
    assert git(runner.clone, "status", "--porcelain") == ""


def test_the_action_passes_its_linters(tmp_path):
    search = f"{ROOT / '.venv-actionlint/bin'}{os.pathsep}{os.environ['PATH']}"
    for program in "actionlint", "shellcheck":
        require(shutil.which(program, path=search), f"{program} is not installed")
    scripts = [step["run"] for step in STEPS.values() if "run" in step]
    assert [script for script in scripts if "${{" in script] == []
    # actionlint checks an action's steps only when they are a workflow's.
    inputs = {name: {"type": "string"} for name in ACTION["inputs"]}
    job = {"runs-on": "ubuntu-latest", "steps": list(STEPS.values())}
    job["outputs"] = {name: output["value"] for name, output in ACTION["outputs"].items()}
    inlined = {"on": {"workflow_call": {"inputs": inputs}}, "jobs": {"steps": job}}
    recipe = (RECIPES / "github.yml").read_text().replace("OWNER/lineal@main", "./")
    git(tmp_path, "init")
    shutil.copy(ROOT / "action.yml", tmp_path)
    write({"a.yml": recipe, "b.yml": yaml.dump(inlined)}, tmp_path / ".github/workflows")
    done = bash("actionlint", tmp_path, {"PATH": search})
    assert (done.returncode, done.stdout) == (0, "")


def test_the_gitlab_job_comments_and_fails(origin, tmp_path):
    job = yaml.safe_load((RECIPES / "gitlab.yml").read_text())["lineal"]
    variables = {"LINEAL_PROJECT": PROJECT, "CI_MERGE_REQUEST_DIFF_BASE_SHA": origin[1]["fork"]}
    with GitLab().serving() as gitlab:
        variables |= gitlab.variables(tmp_path)
        done = bash("\n".join(job["script"]), shallow_clone(origin, "change", tmp_path), variables)
    assert done.returncode == 1
    [comment] = gitlab.bodies
    assert "orders.total" in comment


def test_the_hook_stops_a_commit_that_deletes_a_needed_table(origin, tmp_path, cli, monkeypatch):
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    monkeypatch.chdir(clone := shallow_clone(origin, "main", tmp_path))
    arguments = shlex.split(hook["entry"])[1:]
    assert cli(*arguments).status == 0
    git(clone, "rm", f"{PROJECT}/orders.sql")
    assert cli(*arguments).status == 1
