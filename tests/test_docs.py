"""The manual says what the product does."""

import inspect
import re
from pathlib import Path

import pytest
import typer

import lineal
from lineal.cli.main import build_app
from lineal.model.problems import Code
from tests.sql.construct_table import construct_table

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]


def text(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", text(page), re.DOTALL)


def test_the_table_of_constructs_matches_the_cases():
    assert construct_table() in text(DOCS / "sql.md")


def test_every_problem_code_is_listed():
    listed = re.findall(r"^\| `([a-z-]+)` \|", text(DOCS / "problems.md"), re.MULTILINE)
    assert sorted(listed) == sorted(Code)


def test_the_public_api_is_listed():
    page = text(DOCS / "python.md")
    assert [name for name in lineal.__all__ if f"`{name}`" not in page] == []
    client = lineal.Lineal.__new__(lineal.Lineal)
    for method in (name for name in dir(lineal.Lineal) if not name.startswith("_")):
        row = next(line for line in page.splitlines() if f"`{method}(" in line)
        for parameter in inspect.signature(getattr(client, method)).parameters:
            assert re.search(rf"\b{parameter}\b", row), (method, parameter)


def test_every_command_is_in_the_manual():
    commands = typer.main.get_command(build_app()).commands
    manual = "\n".join(map(text, PAGES))
    assert [name for name in commands if f"lineal {name}" not in manual] == []


def test_the_python_example_runs(capsys):
    exec(blocks(DOCS / "python.md", "python")[0], {})
    assert "total revenue AGGREGATION" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", text(page)):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            titles = re.findall(r"^#+ (.*)", text(target), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w-]", "", t.lower().replace(" ", "-")) for t in titles]
