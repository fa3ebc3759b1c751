"""A change that takes away what a contract promises is breaking."""

from collections.abc import Iterable, Iterator

from lineal.changes.findings import Finding, Findings
from lineal.changes.records import Casualty, ChangeKind
from lineal.changes.sides import Place
from lineal.graph.lookup import datasets_named
from lineal.model.contracts import Contract, Kind, fits
from lineal.model.datasets import Dataset
from lineal.model.edges import Subtype
from lineal.sql.logic.families import family_of_type
from lineal.store.snapshot import Snapshot


def note_broken_contracts(
    findings: Findings, before: Snapshot, after: Snapshot, contracts: Iterable[Contract]
) -> None:
    """A contract that changes along with its dataset still counts: its readers have not moved."""
    for contract in contracts if findings.every else ():
        for dataset in _covered(before, contract):
            for finding, reason in _breaches(findings, contract, dataset, after):
                place = contract.file or None, contract.line or None
                finding.breaks(Casualty(contract.name, "contract", reason, *place), None)


def _covered(snapshot: Snapshot, contract: Contract) -> list[Dataset]:
    """The compared files may know a table by fewer parts of its name than the contract does."""
    parts = contract.dataset.split(".")
    keys = datasets_named(snapshot, contract.dataset) or datasets_named(snapshot, contract.alias)
    for ending in (".".join(parts[start:]).lower() for start in range(1, len(parts))):
        keys = keys or [k for k in datasets_named(snapshot, ending) if k.name.lower() == ending]
    return list(snapshot.datasets(keys, columns=True).values()) if len(keys) == 1 else []


def _breaches(
    findings: Findings, contract: Contract, old: Dataset, after: Snapshot
) -> Iterator[tuple[Finding, str]]:
    key = after.goes_by([old.key]).get(old.key, old.key)
    if gone := findings.gone.get((key, "")):
        yield gone, f"it promises {contract.dataset}"
        return
    for column in old.columns:
        if promised := contract.column(column.name):
            if gone := findings.gone.get((key, column.key)):
                yield gone, f"it promises {contract.dataset}.{promised.name}"
            elif promised.kind:
                reason = f"it promises {contract.dataset}.{promised.name} as {promised.kind}"
                copied = _copied_from(after, (key, column.key))
                yield from ((f, reason) for f in _retypings(findings, copied, promised.kind))
    for each in findings.every if contract.closed else ():
        is_added = each.change.kind is ChangeKind.COLUMN_ADDED and each.place[0] == key
        if is_added and not contract.column(each.change.column or ""):
            yield each, "it allows no other columns"


def _copied_from(snapshot: Snapshot, place: Place) -> set[Place]:
    """Itself, and the columns whose type it takes on through views."""
    found, frontier = {place}, {place}
    while frontier:
        datasets = snapshot.datasets({key for key, _ in frontier}, columns=True).values()
        typed = {(d.key, c.key) for d in datasets for c in d.columns if c.type and d.kind != "view"}
        edges = snapshot.edges_of_columns("target", frontier - typed)
        frontier = {(e.source, e.source_column) for e in edges if e.subtype is Subtype.IDENTITY}
        frontier -= found
        found |= frontier
    return found


def _retypings(findings: Findings, places: set[Place], kind: Kind) -> Iterator[Finding]:
    """A wider type of the same kind keeps the promise. Of an expression only a family is known."""
    family = family_of_type(Kind.DATE if kind is Kind.TIME else kind)
    for each in findings.every:
        if each.place in places and each.change.kind is ChangeKind.COLUMN_RETYPED:
            now = each.change.message.partition(" to ")[2].partition(".")[0]
            if not (now == family or fits(kind, now)):
                yield each
