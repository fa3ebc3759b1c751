import typer

from lineal.cli.main import build_app


def test_the_help_names_every_command_on_one_screen(cli, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    ran = cli("--help")
    lines = ran.out.splitlines()
    assert ran.status == 0
    assert len(lines) <= 35
    assert max(map(len, lines)) <= 80
    assert set(typer.main.get_command(build_app()).commands) <= set(ran.out.split())


def test_each_command_can_be_listed_with_what_it_does(cli):
    said = " ".join(cli("--commands").out.split())
    assert "Ask impact What depends on a dataset" in said
    assert "view Define, preview, export and share" in said
