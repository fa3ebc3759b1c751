"""Events, and the runs, jobs and datasets that they report. Times are microseconds since 1970."""

from datetime import UTC, datetime, timedelta
from enum import StrEnum
from hashlib import blake2b
from typing import NamedTuple

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
RUN_ID_LENGTH = 36
# Of the jobs under which reruns are recorded.
RERUN_NAMESPACE = "lineal"


def microseconds(time: datetime) -> int:
    """A time without a zone is in UTC."""
    return ((time if time.tzinfo else time.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND


def time_of(count: int) -> datetime:
    return _EPOCH + count * _MICROSECOND


def number_of(namespace: str, name: str) -> int:
    """The id of a reported job or dataset, which takes no lookup."""
    digest = blake2b(f"{namespace}\0{name}".encode(), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


class Event(NamedTuple):
    """A checked event as canonical JSON. Its id is its run's, then a stamp that orders events.

    One without a time only stands for a parent that a child mentioned.
    """

    id: str
    at: int | None
    body: str

    @property
    def run_id(self) -> str:
        return self.id[:RUN_ID_LENGTH]


class SetAside(NamedTuple):
    """A message that is no usable event."""

    id: str
    at: int
    source: str
    reason: str
    body: str


class RunState(StrEnum):
    RUNNING = "RUNNING"
    COMPLETE = "COMPLETE"
    FAIL = "FAIL"
    ABORT = "ABORT"
    OTHER = "OTHER"


class RunKind(StrEnum):
    REPORTED = "reported"
    # From files that a tool left behind. It is history, and asserts no lineage.
    SAVED = "saved"
    # One job or dataset event. It is no run, but competes with runs as one.
    DECLARED = "declared"
    # A parent that has sent nothing itself.
    STUB = "stub"


class Role(StrEnum):
    INPUT = "input"
    OUTPUT = "output"
    RENAMED = "renamed"


class Run(NamedTuple):
    """Of a job's runs, the one with the highest `lineage` above 0 gives its edges.

    `basis` lists the stamps of the events that still have a say in it.
    """

    id: str
    job_id: int
    kind: str
    state: str
    parent_id: str | None
    invocation: str | None
    at: int
    started: int | None
    ended: int | None
    lineage: int
    error: str
    rows_in: int | None
    rows_out: int | None
    checks: int
    failed_checks: int
    basis: str


class Transfer(NamedTuple):
    """One run's read or write of one dataset, or its attempt at that."""

    run_id: str
    dataset_id: int
    role: str
    at: int
    row_count: int | None
    byte_count: int | None
    file_count: int | None


class ReportedJob(NamedTuple):
    """`registers` holds the newest value of each facet, and `digest` stands for its definition.

    One that is not `listed` has only been mentioned.
    """

    id: int
    namespace: str
    name: str
    registers: str = "{}"
    digest: str = ""
    last_run_id: str | None = None
    lineage_run_id: str | None = None
    listed: bool = False


class ReportedDataset(NamedTuple):
    """Named as the platform's rules spell it, before anyone's namespace rules or merges."""

    id: int
    namespace: str
    name: str
    leaf: str
    registers: str = "{}"
    digest: str = ""
