"""Commands that classify data."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from lineal.cli import common
from lineal.cli.common import Format, open_store, store_as_of
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.model.tags import State

Tag = Annotated[str, typer.Argument(metavar="TAG", help="Such as pii, or pii.email.")]


def tag(
    name: common.Name,
    label: Tag,
    stop: Annotated[bool, typer.Option("--stop", help="The tag ends before this place.")] = False,
    masked: Annotated[bool, typer.Option("--masked", help="From here on it is masked.")] = False,
    clear: Annotated[bool, typer.Option("--clear", help="From here on it is unmasked.")] = False,
    reason: Annotated[
        str, typer.Option("--reason", help="Why. Those three need one.", show_default=False)
    ] = "",
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Classify a dataset or column, and so all that its values reach."""
    given: dict[State, bool] = {"stopped": stop, "masked": masked, "clear": clear}
    states = [state for state, is_given in given.items() if is_given]
    if states[1:]:
        raise LinealError("--stop, --masked and --clear exclude each other.", "Give one of them.")
    with open_store(store, space) as lineal:
        common.emit_edit(
            lineal.tag(name, label, state=states[0] if states else None, reason=reason), output
        )


def untag(
    name: common.Name,
    label: Tag,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """Withdraw a tag or an override that `tag` gave."""
    with open_store(store, space) as lineal:
        common.emit_edit(lineal.untag(name, label), output)


def tagged(
    label: Tag,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """What carries a tag, inherited too, and by which path."""
    from lineal.render.tags import tagged_lines

    with store_as_of(store, space, as_of) as lineal:
        common.emit(lineal.tagged(label), output, tagged_lines)


def tags(
    name: Annotated[
        str | None, typer.Argument(metavar="[NAME]", help="A dataset or column.")
    ] = None,
    suggest: Annotated[
        bool, typer.Option("--suggest", help="List likely personal data that has no tag.")
    ] = False,
    check: Annotated[
        bool, typer.Option("--check", help="List violations of tag_rules; exit with 1 if any.")
    ] = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """All tags with counts, or a dataset's with where each comes from."""
    from lineal.render import tags as render

    if sum((name is not None, suggest, check)) > 1:
        raise LinealError("NAME, --suggest and --check exclude each other.", "Give one of them.")
    with store_as_of(store, space, as_of) as lineal:
        if check:
            common.emit(checked := lineal.check_tags(), output, render.check_lines)
            raise typer.Exit(0 if checked.passed else 1)
        if suggest:
            common.emit(lineal.suggest_tags(), output, render.suggestion_lines)
        elif name is None:
            common.emit(lineal.tags(), output, render.all_tags_lines)
        else:
            common.emit(lineal.tags_of(name), output, render.tags_of_lines)


COMMANDS: list[Any] = [tag, untag, tagged, tags]
