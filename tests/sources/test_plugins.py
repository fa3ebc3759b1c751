import os
import shutil
import subprocess
import sys

import pytest

from lineal import LinealError, plugins
from lineal.plugins import Flow, Source, Sql, Table
from lineal.sources.registry import readers
from tests.projects import REPOSITORY, SALES, codes, columns, edges, effects, write

EXAMPLE = REPOSITORY / "examples/plugin"
GUIDE = (REPOSITORY / "docs/plugins.md").read_text()


@pytest.fixture(scope="module")
def target(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    pip = [sys.executable, "-m", "pip", "install"]
    if uv := os.environ.get("UV"):
        pip = [uv, "pip", "install", "--python", sys.executable]
    subprocess.run([*pip, "--quiet", "--target", folder, EXAMPLE], check=True)
    return folder


@pytest.fixture
def install(monkeypatch):
    def add(folder):
        monkeypatch.syspath_prepend(folder)
        readers.cache_clear()

    yield add
    readers.cache_clear()


@pytest.fixture
def register(install, tmp_path):
    def add(name, value):
        metadata = {
            "METADATA": "Name: other",
            "entry_points.txt": f"[lineal.sources]\n{name} = {value}",
        }
        write(metadata, tmp_path / "other-1.dist-info")
        install(tmp_path)

    return add


@pytest.fixture
def syncs(install, target, folder):
    install(target)
    write(SALES)
    shutil.copy(EXAMPLE / "crm.syncs.toml", folder)
    return folder / "crm.syncs.toml"


def test_the_example_joins_the_graph_and_outlives_a_bad_file(syncs, local):
    assert local.scan(".").problems == []
    assert effects(local.impact("raw.orders.total"))["Contact.LifetimeValue"] == "values"
    before = edges(local.export())
    syncs.write_text("[broken")
    assert "no file of syncs" in local.scan(".").problems[0].message
    assert edges(local.export()) == before
    syncs.unlink()
    assert local.scan(".").problems == []
    assert "Contact.LifetimeValue" not in effects(local.impact("raw.orders.total"))


def test_what_a_plugin_stated_is_resolved_again_without_it(syncs, local, target):
    local.scan(".")
    sys.path.remove(str(target))
    readers.cache_clear()
    write({"sql/raw.sql": "CREATE TABLE raw.orders (id int, customer int, total int)"})
    write({"sql/more.sql": "CREATE TABLE raw.customers (id int, region text)"})
    local.scan("sql")
    assert "crm.syncs.toml" in {problem.file for problem in local.export().problems}


def test_a_changed_query_is_graded_as_sql_is(syncs, cli, folder):
    syncs.write_text(syncs.read_text().replace("GROUP", "WHERE o.status = 'paid' GROUP"))
    shutil.copytree(folder, folder.parent / "base")
    syncs.write_text(syncs.read_text().replace("'paid'", "'sent'"))
    graded = cli("diff", ".", "--base", folder.parent / "base", "--format", "json").json
    assert "changes-rows" in [change["severity"] for change in graded["changes"]]


class Live(Source):
    schemes = ("acme",)

    def ask(self, url, options):
        if "fail" in options:
            raise ValueError(f"cannot open {url}")
        yield Table("Leads", columns=("Id", "Mail"), description="From the web form.")
        yield Sql("hot", "SELECT * FROM leads")
        yield Flow(Table("hot"), Table("a/b", "s3://out"), {"key": ["id", "MAIL"], "x": "gone"})
        if "odd" in options:
            yield Table(7)
        if "nul" in options:
            yield Table("a\0b")
        if "exit" in options:
            raise SystemExit(3)


def test_a_live_system_keeps_its_secrets_and_its_faults_to_itself(register, local, folder):
    register("acme", f"{__name__}:Live")
    report = local.scan("acme://ana:hunter2@crm")
    assert codes(report) == ["unknown-column"]
    assert columns(local, "hot") == ["Id", "Mail"]
    assert len(local.impact("leads.mail").nodes) == 2
    faults = {"fail": r"cannot open acme://ana:\*\*\*@", "odd": "Expected `str`"}
    for fault, said in (faults | {"nul": r"\[3\]\.name", "exit": "SystemExit: 3"}).items():
        with pytest.raises(LinealError, match=f"The plugin Live failed.*{said}"):
            local.scan(f"acme://ana:hunter2@crm?{fault}=1")
    assert not any(b"hunter2" in file.read_bytes() for file in folder.glob(".lineal/*"))


@pytest.mark.parametrize(
    ("name", "value", "said"),
    [
        ("other", "no_such_module:X", "cannot be loaded: No module"),
        ("other", "builtins:dict", "no subclass"),
        ("sql", f"{__name__}:Live", "Two installed sources are named `sql`"),
    ],
)
def test_a_broken_plugin_is_named(register, cli, name, value, said):
    write(SALES)
    register(name, value)
    ran = cli("scan", ".")
    assert (ran.status, said in " ".join(ran.err.split())) == (2, True)


def test_the_guide_shows_the_example_and_every_name():
    assert (EXAMPLE / "lineal_syncs.py").read_text() in GUIDE
    assert [name for name in plugins.__all__ if f"`{name}" not in GUIDE] == []
