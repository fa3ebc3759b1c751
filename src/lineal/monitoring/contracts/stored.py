"""Questions and edits about the contracts in a store."""

from datetime import UTC, datetime
from typing import Any

import msgspec

from lineal.graph.editor import Editor, checked
from lineal.graph.lookup import find
from lineal.model.contracts import Contract, Promised, Rule, kind_of_type
from lineal.model.datasets import Standing
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.runs import microseconds, time_of
from lineal.monitoring.contracts.records import (
    ContractList,
    ContractReport,
    ContractStatus,
    DraftBasis,
    RecordedCheck,
)
from lineal.monitoring.contracts.standing import (
    Bound,
    bound_contracts,
    dataset_of,
    digest_of,
    schema_verdict,
    standing,
)
from lineal.store.contract_checks import Breach, Checks, Outcome, contract_definitions
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot

_PROFILES = 60


def contracts(snapshot: Snapshot, name: str | None = None) -> ContractList:
    """A dataset's contracts, or all, with their last results."""
    keys = None if name is None else [find(snapshot, name).dataset.key]
    errors = (each.content.get("error") for each in contract_definitions(snapshot))
    return ContractList(
        [_status(snapshot, each) for each in bound_contracts(snapshot, keys)],
        [" ".join(error[:2]) for error in errors if error and name is None],
    )


def _status(snapshot: Snapshot, bound: Bound) -> ContractStatus:
    contract, dataset, last = bound.contract, bound.dataset, next(iter(bound.checks), None)
    broken = [each.violation for each in standing(snapshot, bound)]
    return ContractStatus(
        name=bound.name,
        dataset=dataset.name if dataset else contract.dataset if contract else "",
        id=dataset.key.uuid if dataset else None,
        passed=False if broken else True if last else None,
        violations=broken,
        checked_at=time_of(last.at) if last else None,
        rows=last.rows if last else None,
        unchecked=last.unchecked if last else 0,
        file=contract.file if contract else None,
        columns=[each.name for each in contract.columns] if contract else [],
        terms=msgspec.json.encode(contract).decode() if contract else None,
    )


def contract_of(terms: str) -> Contract:
    try:
        return msgspec.json.decode(terms, type=Contract)
    except msgspec.DecodeError as error:
        hint = "Take them from the answer of `contracts`."
        raise LinealError(f"These are not the terms of a contract: {error}.", hint) from None


def check_schema(snapshot: Snapshot, terms: str) -> ContractReport:
    """Compares a contract's `terms`, as `contracts` gives them, with the graph. No data is read."""
    contract = contract_of(terms)
    dataset = dataset_of(snapshot, contract)
    if dataset is None:
        found = find(snapshot, contract.dataset)
        raise NameLookupError(f"{found.name} is a column.", "A contract's `dataset` is a table.")
    verdict = schema_verdict(contract, dataset)
    for rule in contract.rules:
        verdict.skip(rule, rule.skip or "no data was read")
    report = verdict.done("the graph's schema", None)
    report.checked[0].id = dataset.key.uuid
    return report


def record_contract_check(
    editor: Editor,
    terms: str,
    violations: list[dict[str, Any]],
    rows: int | None = None,
    unchecked: int = 0,
) -> RecordedCheck:
    """Keeps each violation's column, rule, count and message, if the graph has the dataset."""
    snapshot, contract = editor.writer.snapshot(), contract_of(terms)
    if dataset := dataset_of(snapshot, contract):
        stored = bound_contracts(snapshot, [dataset.key])
        is_stored = any(each.contract and each.name == contract.name for each in stored)
        at, breaches = (
            microseconds(datetime.now(UTC)),
            tuple(checked(v, Breach) for v in violations),
        )
        digest = digest_of(contract) if is_stored else ""
        outcome = Outcome(contract.name, at, rows, breaches, unchecked, digest)
        Checks(snapshot).save(dataset.key, outcome)
    return RecordedCheck(dataset is not None)


def draft_basis(snapshot: Snapshot, name: str) -> DraftBasis:
    """What the graph and the profiles can give to a dataset's contract."""
    dataset = find(snapshot, name).dataset
    own = [each for each in dataset.columns if each.standing is Standing.DECLARED]
    profiles = [p for each in Profiles(snapshot).of(dataset.key, _PROFILES).values() for p in each]
    figures = [each for profile in profiles if profile.rows for each in profile.columns.values()]
    nullable = {each.name for each in figures if each.nulls}
    filled = {each.name for each in figures if each.nulls == 0} - nullable
    columns = tuple(Promised(c.name, kind_of_type(c.type)) for c in own or dataset.columns)
    rules = tuple(Rule("required", (each.name,)) for each in columns if each.name in filled)
    contract = Contract(dataset.name, dataset.name, columns, rules)
    return DraftBasis(dataset.key.uuid, msgspec.json.encode(contract).decode(), sorted(nullable))
