"""Commands about SLAs and how long runs take."""

from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store


def slas(
    now: Annotated[
        str | None, typer.Option("--now", help="Judge them at this time, as 2026-01-31T09:30Z.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """How the SLAs of lineal.yml stand, and what is at risk. Exits 1 on a breach."""
    from lineal.graph.times import pinned_when
    from lineal.render.slas import slas_lines

    with open_store(store, space) as lineal:
        found = lineal.slas(now=now and pinned_when(now, start=True))
    common.emit(found, output, slas_lines)
    if any(each.state == "breached" for each in found.slas):
        raise typer.Exit(1)
    if any(each.error for each in found.slas):
        raise typer.Exit(2)


def compare_runs(
    name: Annotated[str, typer.Argument(help="A run's id, or a job for its last run.")],
    baseline: Annotated[
        str | None, typer.Argument(help="Another run of that job. By default, its usual run.")
    ] = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Compare two runs of a job, and name the step that slowed."""
    from lineal.render.slas import comparison_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.compare_runs(name, baseline), output, comparison_lines)


def durations(
    job: Annotated[str, typer.Argument(help="A job that reports runs.")],
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """How long a job and its steps take, against what was expected."""
    from lineal.render.slas import durations_lines

    with open_store(store, space) as lineal:
        common.emit(lineal.durations(job), output, durations_lines)


COMMANDS: list[Any] = [slas, compare_runs, durations]
