"""The `lineal` command. Each command imports what it needs, so that start-up stays short."""

import gc
import io
import os
import re
import sys
from typing import Annotated, Any

import typer

from lineal.cli import (
    accounting,
    agents,
    alerting,
    asking,
    auditing,
    consuming,
    contracting,
    curating,
    diagnosing,
    erasing,
    exposing,
    gateway,
    history,
    modelling,
    profiling,
    querying,
    reading,
    rerunning,
    reviewing,
    rolling_back,
    rows,
    running,
    serving,
    sharing,
    tagging,
    timing,
    trusting,
    upkeep,
    using,
    views,
)
from lineal.cli.overview import Overview
from lineal.model.errors import LinealError
from lineal.sql.limits import GC_THRESHOLDS

_FIRST_COLLECTION = 400_000
_GROUPS: dict[str, list[Any]] = {
    "Read": [reading.init, reading.scan, reading.sql, asking.sources, curating.forget],
    "Ask": [asking.impact, asking.trace, asking.path, asking.show, asking.search, *rows.COMMANDS],
    "Change": [
        *(*reviewing.COMMANDS, *history.COMMANDS),
        *(*rolling_back.COMMANDS, *rerunning.COMMANDS),
    ],
    "Monitor": [
        *(*profiling.COMMANDS, *diagnosing.COMMANDS),
        *(*contracting.COMMANDS, *timing.COMMANDS, *alerting.COMMANDS),
    ],
    "Govern": [
        *(*tagging.COMMANDS, *erasing.COMMANDS, *exposing.COMMANDS, *auditing.COMMANDS),
        *(*modelling.COMMANDS, *trusting.COMMANDS, *accounting.COMMANDS),
    ],
    "Usage": [using.usage, using.unused_fields, using.queries, querying.query],
    "Runs": [running.runs, running.jobs, running.set_aside, consuming.consume],
    "Review": [asking.health, asking.problems, asking.merges, asking.revisions, asking.export],
    "Curate": [
        *(curating.add, curating.describe, curating.link),
        *(curating.unlink, curating.define_type, curating.remove),
        *(curating.merge, curating.unmerge, curating.map_namespace, curating.retire_job),
    ],
    "Serve": [serving.serve, *gateway.COMMANDS, *agents.COMMANDS],
}
# Each command's name is the family's, then its own.
_FAMILIES: dict[str, tuple[str, list[Any]]] = {
    "view": (
        "Define, preview, export and share virtual datasets.",
        [*views.COMMANDS, *sharing.COMMANDS],
    ),
    "store": ("Move, back up, restore and prune the store.", upkeep.COMMANDS),
    "token": (
        "Make, list and revoke the server's tokens.",
        [serving.token_create, serving.token_list, serving.token_revoke],
    ),
    "user": (
        "Set users' roles and teams, and end their sessions.",
        serving.USER_COMMANDS,
    ),
}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib import metadata

        print(f"lineal {metadata.version('lineal')}")
        raise typer.Exit


def _print_commands(context: typer.Context, wanted: bool) -> None:
    if wanted and isinstance(context.command, Overview):
        context.command.print_commands()
        raise typer.Exit


def _root(
    commands: Annotated[
        bool, typer.Option("--commands", callback=_print_commands, is_eager=True)
    ] = False,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True)
    ] = False,
) -> None:
    """Column-level lineage: where a number comes from, and what depends on it."""


def build_app(only: str = "") -> typer.Typer:
    """Given a command's name, it leaves the others out: Typer inspects each at every start."""
    app = typer.Typer(
        callback=_root,
        cls=Overview,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    commands = {
        c.__name__.replace("_", "-"): (c, group)
        for group, members in _GROUPS.items()
        for c in members
    }
    for name, (command, group) in commands.items():
        if only not in commands or name == only:
            app.command(name, rich_help_panel=group)(command)
    for family, (summary, members) in _FAMILIES.items() if only not in commands else ():
        inner = typer.Typer(help=summary, no_args_is_help=True)
        for command in members:
            inner.command(command.__name__.removeprefix(f"{family}_"))(command)
        app.add_typer(
            inner, name=family, rich_help_panel="Serve" if family == "view" else "Administer"
        )
    return app


def _spare_first_objects(*_: object) -> None:
    """What exists by the first collection is mostly modules and input, which live to the end."""
    gc.freeze()
    gc.set_threshold(*GC_THRESHOLDS)
    gc.callbacks.remove(_spare_first_objects)


def main() -> None:
    gc.set_threshold(_FIRST_COLLECTION)
    gc.callbacks.append(_spare_first_objects)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    try:
        build_app("".join(sys.argv[1:2]))(prog_name="lineal")
    except LinealError as error:
        if os.environ.get("LINEAL_DEBUG"):
            raise
        print("Error:", re.sub(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]", " ", str(error)), file=sys.stderr)
        sys.exit(2)
    finally:
        # Spares the collection of everything at exit.
        gc.freeze()
