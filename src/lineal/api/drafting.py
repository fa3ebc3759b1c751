"""Drafts a contract from a scanned dataset or a data file."""

from pathlib import Path
from typing import Any

import msgspec

from lineal.api.checking import tables_for
from lineal.model.contracts import Contract
from lineal.model.errors import LinealError
from lineal.monitoring.contracts.drafting import drafted
from lineal.monitoring.contracts.opening import Tables
from lineal.monitoring.contracts.records import ContractDraft
from lineal.sources.config import working_project
from lineal.sources.contracts.writing import odcs_text, simple_text


def draft_contract(lineal: Any, name: str, *, odcs: bool = False) -> ContractDraft:
    """A contract that a dataset meets now, in the simple form or the Open Data Contract Standard.

    One that a server drafts lists no values.
    """
    basis = lineal._draft_basis(name)
    contract = msgspec.json.decode(basis.terms, type=Contract)
    if not (places := lineal._data_places(basis.id).places):
        if not contract.columns:
            raise LinealError(f"The columns of {name} are not known.", "Scan what defines it.")
        return _draft(contract, odcs, "No data was read: it comes from the schema and profiles.")
    with tables_for(lineal) as tables, tables.scanned(places[0], ()) as table:
        return _draft(drafted(contract.dataset, table, basis.nullable, not lineal._is_served), odcs)


def draft_from(data: str, dataset: str | None, odcs: bool) -> ContractDraft:
    name = dataset or Path(data.partition("?")[0].rpartition("@")[2]).name.split(".")[0]
    with Tables(working_project()) as tables, tables.given(data, dataset or "", ()) as table:
        return _draft(drafted(dataset or table.name or name or "data", table, (), True), odcs)


def _draft(contract: Contract, odcs: bool, *notes: str) -> ContractDraft:
    return ContractDraft(contract.dataset, (odcs_text if odcs else simple_text)(contract), [*notes])
