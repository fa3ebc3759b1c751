"""`lineal --help`, which names every command and still fits a screen."""

import shutil
import textwrap
from collections import defaultdict
from typing import Any

import typer
from typer.core import TyperGroup

_FIRST_STEPS = {
    "scan PATH": "Read SQL, dbt, databases, logs, BI files or events",
    "trace NAME": "Where does this number come from?",
    "impact NAME": "What breaks if it changes, and who is affected?",
    "serve": "Open the web app",
}
_MORE = {
    "COMMAND --help": "A command's arguments and flags",
    "--commands": "Each command with what it does",
    "--version": "The version",
}
_WIDEST = 100


class Overview(TyperGroup):
    def format_help(self, ctx: Any, formatter: Any) -> None:
        names = {group: "  ".join(own) for group, own in self._groups().items()}
        typer.echo(f"Usage: lineal COMMAND [ARGS]...\n\n{self.help}")
        _section("Start with", {f"lineal {call}": said for call, said in _FIRST_STEPS.items()})
        _section("Commands", names)
        _section("More", {f"lineal {call}": said for call, said in _MORE.items()})

    def print_commands(self) -> None:
        for group, summaries in self._groups().items():
            _section(group, summaries)

    def _groups(self) -> dict[str, dict[str, str]]:
        groups: dict[str, dict[str, str]] = defaultdict(dict)
        for name, command in self.commands.items():
            summary = (command.help or "").partition("\n\n")[0]
            groups[getattr(command, "rich_help_panel", "")][name] = " ".join(summary.split())
        return groups


def _section(title: str, entries: dict[str, str]) -> None:
    indent = max(map(len, entries)) + 4
    room = max(min(shutil.get_terminal_size().columns, _WIDEST) - indent, 20)
    typer.secho(f"\n{title}", bold=True)
    for label, text in entries.items():
        lines = textwrap.wrap(text, room, break_on_hyphens=False)
        shown = typer.style(f"  {label}".ljust(indent), fg="cyan")
        typer.echo(shown + f"\n{' ' * indent}".join(lines))
