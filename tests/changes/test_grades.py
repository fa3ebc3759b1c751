from pathlib import Path

import pytest
import yaml

from tests.projects import SALES, dotted, write

CASES = yaml.safe_load(Path(__file__).with_name("grade_cases.yml").read_text(encoding="utf-8"))
SHOP = {name.removeprefix("sql/"): text for name, text in SALES.items()}


def edited(files, edits):
    files = dict(files)
    for old, new in edits.items():
        name = next(name for name, text in reversed(files.items()) if old in text)
        files[name] = files[name].replace(old, new, 1)
    return files


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_a_change_gets_its_grade(local, case):
    before = SHOP | case.get("with", {})
    write(before, "old")
    write(edited(before, case.get("edit", {})) | case.get("add", {}), "new")
    found = local.diff("new", base="old", dialect=case.get("dialect", "duckdb"))
    changes = [change for change in found.changes if change.kind != "reformatted"]
    graded = [f"{dotted(each.dataset, each.column)} {each.severity}" for each in changes]
    assert sorted(graded) == sorted(case.get("gives", [])), changes
    assert found.passed == all("breaking" not in each for each in graded)
    reached = {f"{dotted(node.name, node.column)} {node.effect}" for node in found.impact}
    assert reached >= set(case.get("reaches", ()))
    if "shows" in case:
        assert [changes[0].before, changes[0].after] == case["shows"]
