"""Commands about AI systems."""

from typing import Annotated, Any

import typer

from lineal.cli import common, reporting
from lineal.cli.common import Format, store_as_of


def models(
    at_risk: Annotated[
        bool,
        typer.Option("--at-risk", help="Only those with a fault upstream. Exits 1 if any has."),
    ] = False,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: common.Output = Format.TEXT,
) -> None:
    """List the ML models, with their versions, personal data and risks."""
    from lineal.render.models import models_lines

    with store_as_of(store, space, as_of) as lineal:
        found = lineal.models(at_risk=at_risk)
    common.emit(found, output, lambda result: models_lines(result, at_risk))
    if at_risk and found.models:
        raise typer.Exit(1)


def model(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A model, by any unique ending.")],
    version: Annotated[
        str | None,
        typer.Option("--model-version", help="Its number or its run's id. Default: the newest."),
    ] = None,
    as_of: common.AsOf = None,
    store: common.Store = None,
    space: common.Space = None,
    output: reporting.Output = None,
    file: reporting.File = None,
) -> None:
    """What a model's version was trained on, by Articles 12 to 14 of the EU AI Act."""
    with store_as_of(store, space, as_of) as lineal:
        reporting.emit_report(lineal, "model", lineal.model(name, version=version), output, file)


COMMANDS: list[Any] = [models, model]
