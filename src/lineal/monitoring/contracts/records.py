"""How a check of contracts came out."""

from dataclasses import dataclass, field
from datetime import datetime

from lineal.model.errors import LinealError


@dataclass(slots=True)
class ContractViolation:
    """`count` is of the rows that break the rule, or null where it is about the schema.

    A key of several columns has them all in `column`. `line` is the rule's, in the contract.
    """

    column: str | None
    rule: str
    count: int | None
    examples: list[str]
    message: str
    dataset: str = ""
    contract: str = ""
    line: int | None = None


@dataclass(slots=True)
class UncheckedRule:
    column: str | None
    rule: str
    reason: str
    dataset: str = ""
    contract: str = ""


@dataclass(slots=True)
class CheckedDataset:
    """`data` says what was read. Where that is only a schema, `rows` is null."""

    dataset: str
    contract: str
    data: str
    rows: int | None
    passed: bool
    id: str | None = None
    recorded: bool = False


@dataclass(slots=True)
class ContractReport:
    """`warnings` are violations of rules that their contract marks as warnings.

    `errors` are those of stored contracts that could not be checked at all.
    """

    passed: bool = True
    violations: list[ContractViolation] = field(default_factory=list)
    warnings: list[ContractViolation] = field(default_factory=list)
    unchecked: list[UncheckedRule] = field(default_factory=list)
    checked: list[CheckedDataset] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def extend(self, other: "ContractReport") -> None:
        self.passed &= other.passed
        for name in ("violations", "warnings", "unchecked", "checked", "notes", "errors"):
            getattr(self, name).extend(getattr(other, name))


@dataclass(slots=True)
class ContractStatus:
    """`violations` stand now. `passed` is null while nothing is known either way.

    `id` is the dataset's, if the graph has one of that name. `terms` is the contract as Lineal
    read it, as JSON, and is null for one that was checked but never scanned.
    """

    name: str
    dataset: str
    id: str | None
    passed: bool | None
    violations: list[ContractViolation]
    checked_at: datetime | None
    rows: int | None
    unchecked: int
    file: str | None
    columns: list[str]
    terms: str | None


@dataclass(slots=True)
class ContractList:
    """`errors` are those of contract files that could not be read at the last scan."""

    contracts: list[ContractStatus]
    errors: list[str]


@dataclass(slots=True)
class RecordedCheck:
    recorded: bool


@dataclass(slots=True)
class DraftBasis:
    """`nullable` are the columns in which a profile has found nulls."""

    id: str
    terms: str
    nullable: list[str]


@dataclass(slots=True)
class ContractDraft:
    dataset: str
    text: str
    notes: list[str]


class ContractViolationError(LinealError):
    """Data broke its contract. `report` has everything that was found."""

    def __init__(self, report: ContractReport) -> None:
        first, more = report.violations[0], len(report.violations) - 1
        rest = f" There {'is' if more == 1 else 'are'} {more} more." if more else ""
        super().__init__(f"{first.dataset} violates {first.contract}: {first.message}{rest}")
        self.report = report
        self.violations = report.violations
        # What pickling gives back to the constructor.
        self.args = (report,)
