"""Commands for data contracts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lineal.cli.common import Format, Output, Space, Store, deliver, emit, open_store, warn
from lineal.model.errors import LinealError

if TYPE_CHECKING:
    from lineal.monitoring.contracts.records import ContractReport

Dataset = Annotated[str | None, typer.Option(help="The dataset meant, where there are several.")]
_TEXT = "Ambiguous text"


def check(
    contract: Annotated[
        Path | None,
        typer.Argument(help="Simple, ODCS or dbt. Default: all that are scanned."),
    ] = None,
    data: Annotated[
        str | None,
        typer.Option(metavar="FILE|URL", help="Files or a database. Default: the scanned data."),
    ] = None,
    dataset: Dataset = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Also exit with 1 on a warning or an unchecked rule.")
    ] = False,
    decimal: Annotated[
        str | None, typer.Option(metavar=".|,", rich_help_panel=_TEXT, help="The decimal mark.")
    ] = None,
    date_order: Annotated[
        str | None,
        typer.Option(metavar="dmy|mdy", rich_help_panel=_TEXT, help="How to read 03/04/2026."),
    ] = None,
    store: Store = None,
    space: Space = None,
    output: Output = Format.TEXT,
) -> None:
    """Test data against its contract. Exits with 1 on a violation."""
    options: Any = {"dataset": dataset, "decimal": decimal, "date_order": date_order}
    if contract is None and (data or decimal or date_order):
        raise LinealError("No contract is given.", "Name its file: lineal check FILE --data ...")
    if contract and data is not None and not _has_store(store):
        from lineal.api.checking import check_contract

        report = check_contract(contract, data, raises=False, **options)
    else:
        with open_store(store, space) as lineal:
            if contract:
                report = lineal.check(contract, data, raises=False, **options)
            else:
                report = lineal.check_contracts(dataset)
    emit(report, output, _report_lines)
    is_doubtful = strict and (report.unchecked or report.warnings)
    has_failed = report.errors or not report.checked
    raise typer.Exit(1 if report.violations or is_doubtful else 2 if has_failed else 0)


def _has_store(store: str | None) -> bool:
    """Loading the store's code takes as long as checking millions of rows."""
    from lineal.api.client import store_location

    location = store_location(store)
    return "://" in location or Path(location).expanduser().exists()


def _report_lines(report: ContractReport) -> Any:
    from lineal.render.contracts import report_lines

    return report_lines(report)


def contracts(
    name: Annotated[str | None, typer.Argument(help="A dataset. Default: all.")] = None,
    store: Store = None,
    space: Space = None,
    output: Output = Format.TEXT,
) -> None:
    """List the stored contracts, and what stands violated."""
    from lineal.render.contracts import contract_lines

    with open_store(store, space) as lineal:
        emit(lineal.contracts(name), output, contract_lines)


def draft_contract(
    name: Annotated[str, typer.Argument(metavar="NAME|FILE", help="A dataset, files or a URL.")],
    odcs: Annotated[
        bool, typer.Option("--odcs", help="In the Open Data Contract Standard.")
    ] = False,
    dataset: Dataset = None,
    file: Annotated[
        Path | None, typer.Option("--output", "-o", help="A new file to write.")
    ] = None,
    store: Store = None,
    space: Space = None,
    output: Output = Format.TEXT,
) -> None:
    """Write a contract that the data meets now."""
    from lineal.api.drafting import draft_from

    if file and file.exists():
        raise LinealError(f"{file} exists already.", "Choose another --output, or remove it.")
    is_path = Path(name.partition("#")[0]).is_file() or any(sign in name for sign in "/*")
    if is_path or not _has_store(store):
        draft = draft_from(name, dataset, odcs)
    else:
        with open_store(store, space) as lineal:
            draft = lineal.draft_contract(name, odcs=odcs)
    if output is Format.JSON:
        emit(draft, output, lambda _: ())
    if file or output is Format.TEXT:
        deliver(draft.text, file, f"a contract for {draft.dataset}")
        for note in draft.notes:
            warn(note)


COMMANDS: list[Any] = [check, contracts, draft_contract]
