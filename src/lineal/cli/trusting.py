"""Commands about trust."""

from enum import StrEnum
from typing import Annotated, Any

import typer

from lineal.cli import common, reporting
from lineal.cli.common import Format, open_store


class Required(StrEnum):
    TRUSTED = "trusted"
    UNKNOWN = "unknown"
    CAUTION = "caution"


def trust(
    name: common.Name,
    require: Annotated[
        Required | None,
        typer.Option("--require", help="Exit with status 1 if the verdict is worse than this."),
    ] = None,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: reporting.Output = None,
    file: reporting.File = None,
) -> None:
    """Whether a dataset or column can be relied on, and its chain of custody."""
    with common.store_as_of(store, space, as_of) as lineal:
        found = lineal.trust(name)
        reporting.emit_report(lineal, "trust", found, output, file)
    best_first = [each.value for each in Required]
    if require and found.verdict not in best_first[: best_first.index(require) + 1]:
        raise typer.Exit(1)


def mark(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A dataset, by any unique ending.")],
    certified: Annotated[
        bool | None, typer.Option("--certified/--no-certified", help="Reviewed, and fit for use.")
    ] = None,
    authoritative: Annotated[
        bool | None,
        typer.Option("--authoritative/--no-authoritative", help="A source of record."),
    ] = None,
    deprecated: Annotated[
        bool | None, typer.Option("--deprecated/--no-deprecated", help="No longer to be used.")
    ] = None,
    replacement: Annotated[
        str | None,
        typer.Option("--replacement", metavar="NAME", help="Deprecate it in favour of this one."),
    ] = None,
    tier: Annotated[
        str | None, typer.Option("--tier", help="bronze, silver, gold or none.")
    ] = None,
    reason: Annotated[str, typer.Option("--reason", help="Why.", show_default=False)] = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Certify a dataset, mark it authoritative or deprecated, or give it a tier."""
    with open_store(store, space) as lineal:
        edited = lineal.mark(
            name,
            certified=certified,
            authoritative=authoritative,
            deprecated=deprecated,
            tier=tier,
            reason=reason,
            replacement=replacement,
        )
    common.emit_edit(edited, output)


COMMANDS: list[Any] = [trust, mark]
