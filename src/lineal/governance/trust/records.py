"""What is told of a dataset's marks, its origins and the trust in it."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from lineal.governance.gaps import Gap
from lineal.graph.runs import RunRecord
from lineal.model.marks import Marks as Marks


@dataclass(slots=True)
class DatasetMarks:
    name: str
    id: str
    marks: Marks


@dataclass(slots=True)
class MarkedDatasets:
    datasets: list[DatasetMarks]


@dataclass(slots=True)
class Endorsement:
    """Since when a mark has stood. `actor` gave the command, or scanned the `source` that says it.

    `changes` are those to a certified dataset's definition since then.
    """

    mark: str
    reason: str | None
    actor: str
    at: datetime
    revision: int
    source: str | None
    changes: list[str] = field(default_factory=list)


class OriginKind(StrEnum):
    """Most in need of attention first."""

    UPLOAD = "upload"
    SEED = "seed"
    CYCLE = "cycle"
    UNRESOLVED = "unresolved"
    UNDEFINED = "undefined"
    SYSTEM = "system"
    CONSTANT = "constant"
    AUTHORITATIVE = "authoritative"


@dataclass(slots=True)
class PathOrigin:
    """Where paths end. `effect` is values, rows or unknown. `path` goes from it down to the start.

    `columns` are those that count, if a column was asked about and they are known.
    """

    name: str
    columns: list[str]
    kind: OriginKind
    reason: str
    effect: str
    depth: int
    owners: list[str]
    path: list[str]
    id: str


@dataclass(slots=True)
class CustodyHop:
    """A dataset on the way, and how it is made from its `inputs`. `learnt` is how that is known."""

    name: str
    columns: list[str]
    kind: str
    depth: int
    effect: str
    marks: Marks
    owners: list[str]
    inputs: list[str]
    jobs: list[str]
    learnt: list[str]
    last_run: RunRecord | None
    id: str
    input_ids: list[str]


class TrustState(StrEnum):
    """Worst first."""

    FAIL = "fail"
    WARN = "warn"
    UNKNOWN = "unknown"
    PASS = "pass"


class TrustVerdict(StrEnum):
    """Each is that of the worst answer, in the order of `TrustState`."""

    UNTRUSTED = "untrusted"
    CAUTION = "caution"
    UNKNOWN = "unknown"
    TRUSTED = "trusted"


@dataclass(slots=True)
class TrustFinding:
    state: TrustState
    name: str
    column: str | None
    message: str
    id: str


@dataclass(slots=True)
class TrustAnswer:
    """`question` is origins, checks, freshness, incidents, manual-writes, marks or lineage.

    `findings` are what kept it from passing, worst and then nearest first.
    """

    question: str
    state: TrustState
    reason: str
    findings: list[TrustFinding] = field(default_factory=list)


@dataclass(slots=True)
class Trust:
    """`chain` begins with the dataset itself, and goes up to its `origins`.

    `judged` is the time that it speaks of: now, or the one that was asked for.
    """

    name: str
    column: str | None
    id: str
    verdict: TrustVerdict
    summary: str
    marks: Marks
    endorsements: list[Endorsement]
    answers: list[TrustAnswer]
    origins: list[PathOrigin]
    chain: list[CustodyHop]
    gaps: list[Gap]
    revision: int
    judged: datetime
    made: datetime
