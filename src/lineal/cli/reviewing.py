"""Commands that check a change before it is merged."""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lineal.cli import common
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.changes.records import Diff


class DiffFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    MARKDOWN = "markdown"


class FailOn(StrEnum):
    BREAKING = "breaking"
    CHANGES_ROWS = "changes-rows"
    CHANGES_VALUES = "changes-values"
    NEVER = "never"


def diff(
    base: Annotated[
        str,
        typer.Option(
            "--base", metavar="REF|PATH", help="A git ref such as main, a folder or a manifest."
        ),
    ],
    path: Annotated[
        str | None,
        typer.Argument(
            metavar="[PATH]", help="SQL files, a dbt project or a manifest. Default: the project."
        ),
    ] = None,
    fail_on: Annotated[
        FailOn | None,
        typer.Option("--fail-on", help="The least grade that exits with 1. Default: breaking."),
    ] = None,
    waive: Annotated[
        list[str] | None,
        typer.Option("--waive", metavar="NAME=REASON", help="Let a known change pass; repeatable."),
    ] = None,
    post: Annotated[
        bool, typer.Option("--post", help="In CI, put the result on the pull or merge request.")
    ] = False,
    dialect: common.Dialect = None,
    database: common.Database = "",
    default_schema: common.DefaultSchema = "",
    variables: common.Variables = None,
    store: common.Store = None,
    space: common.Space = None,
    output: Annotated[
        DiffFormat, typer.Option("--format", help="Text, one JSON value, or a review comment.")
    ] = DiffFormat.TEXT,
) -> None:
    """What a change to SQL or dbt files breaks or alters, and whom it reaches."""
    with common.open_store(store, space) as lineal:
        found = lineal.diff(
            path,
            base=base,
            dialect=dialect,
            database=database,
            default_schema=default_schema,
            variables=common.parse_variables(variables),
            fail_on=fail_on and fail_on.value,
            waive=dict(map(_waiver, waive or ())),
        )
    if store and not found.in_store:
        found.notes.append("The store is empty, so the impact ends at these files.")
    _show(found, output)
    if post:
        _post(found, Path(path or ".").resolve())
    raise typer.Exit(0 if found.passed else 1)


def _waiver(given: str) -> tuple[str, str]:
    name, _, reason = given.partition("=")
    if not (name.strip() and reason.strip()):
        raise LinealError(f"--waive {given} gives no reason.", "Write it as NAME=REASON.")
    return name, reason


def _show(found: Diff, output: DiffFormat) -> None:
    if output is DiffFormat.MARKDOWN:
        from lineal.render.diff_comment import to_markdown

        common.write(to_markdown(found))
    else:
        common.emit(found, common.Format(output), _lines)


def _lines(found: Diff) -> Any:
    from lineal.render.diffs import diff_lines

    return diff_lines(found)


def _post(found: Diff, project: Path) -> None:
    """The verdict stands whether or not it can be posted. Each project has its own comment."""
    from lineal.changes.checkouts import repository_of
    from lineal.connections.forges import post_comment
    from lineal.render.diff_comment import to_markdown

    key = project.relative_to(repository_of(project) or project.parent).as_posix()
    try:
        common.warn(f"Posted {post_comment(to_markdown(found), key)}")
    except LinealError as error:
        common.warn(f"Not posted: {error}")


COMMANDS: list[Any] = [diff]
