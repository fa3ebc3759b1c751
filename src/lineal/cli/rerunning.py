"""Commands that run jobs again, and find what to reuse."""

from __future__ import annotations

import os
import signal
from typing import Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store
from lineal.model.errors import LinealError, NameLookupError

_INTERRUPTED = 130
_FILE_ENDINGS = (".sql", ".csv", ".tsv", ".json", ".jsonl", ".parquet", ".xlsx", ".gz")


def rerun(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A dataset, column or job.")],
    apply: Annotated[
        bool, typer.Option("--apply", help="Run the plan, with the runners in lineal.yml.")
    ] = False,
    downstream_only: Annotated[
        bool, typer.Option("--downstream-only", help="Leave out what makes NAME itself.")
    ] = False,
    skip: Annotated[
        list[str] | None,
        typer.Option("--skip", metavar="JOB", help="Leave it out and go on below it; repeatable."),
    ] = None,
    full_refresh: Annotated[
        bool, typer.Option("--full-refresh", help="Have dbt rebuild incremental models in full.")
    ] = False,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Plan the jobs that make NAME and all below it; with --apply, run them."""
    from lineal.api.rerunning import Rerunning
    from lineal.render.rerun import progress_line, rerun_lines

    with open_store(store, space) as lineal:
        rerunning = Rerunning(lineal, name, downstream_only, skip or (), full_refresh)
        status = 0
        if apply:
            # The programs have sessions of their own, so these signals would not reach them.
            stops = (signal.SIGTERM, signal.SIGHUP)
            handled = [each for each in stops if signal.getsignal(each) is signal.SIG_DFL]
            for each in handled:
                signal.signal(each, signal.default_int_handler)
            try:
                rerunning.apply(progress=lambda step: common.warn(progress_line(step)))
                status = 0 if rerunning.rerun.ok else 1
            except KeyboardInterrupt:
                status = _INTERRUPTED
            finally:
                for each in handled:
                    signal.signal(each, signal.SIG_DFL)
    common.emit(rerunning.rerun, output, rerun_lines)
    raise typer.Exit(status)


def similar(
    subject: Annotated[
        str,
        typer.Argument(metavar="NAME|FILE", help="A dataset; or SQL, a dbt model or a data file."),
    ],
    dialect: common.Dialect = None,
    limit: common.ListLimit = 10,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Existing pipelines with the same sources, columns and logic, best first."""
    from lineal.render.similar import similar_lines

    with open_store(store, space) as lineal:
        # Unlike Path.is_file, it takes a name that is too long for a path.
        ask = lineal.similar_to_file if os.path.isfile(subject) else lineal.similar  # noqa: PTH113
        try:
            found = ask(subject, dialect=dialect, limit=limit)
        except NameLookupError as error:
            if error.message.startswith("No dataset") and subject.lower().endswith(_FILE_ENDINGS):
                raise LinealError(
                    f"The file {subject} does not exist.", "Check the path."
                ) from error
            raise
        common.emit(found, output, similar_lines)


COMMANDS: list[Any] = [rerun, similar]
