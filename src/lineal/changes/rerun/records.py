"""A rerun: its steps as planned, and how each went."""

from dataclasses import dataclass, field
from enum import StrEnum

# The kind of job that stands for whatever writes a dataset with no known job.
UNKNOWN_JOB = "unknown"


class StepState(StrEnum):
    PLANNED = "planned"
    # No runner covers it, which counts as a failure.
    UNCOVERED = "uncovered"
    # The user has said that it need not run, so what lies below it goes on.
    LEFT_OUT = "left-out"
    RUNNING = "running"
    SUCCEEDED = "succeeded"
    FAILED = "failed"
    # It lies below a step that failed or is uncovered.
    SKIPPED = "skipped"
    ABORTED = "aborted"


@dataclass(slots=True)
class RerunJob:
    """`kind` is model, seed, snapshot, script, procedure, task, dag or an event's own word.

    `system` is dbt, sql, or the integration that reports it. One that a scan found has no
    `namespace`, and `project` is what its lineal.yml calls itself.
    """

    id: str
    name: str
    kind: str
    system: str
    namespace: str | None = None
    parent: str | None = None
    file: str | None = None
    project: str | None = None


@dataclass(slots=True)
class RerunStep:
    """`after` are the ids of the jobs that it waits for. `stand_ins` would do its work too,
    and `includes` are the ids of those whose work it does.

    `command` would run it alone, with variables as lineal.yml writes them. `reason` says why it
    did not or will not succeed. `duration` is in seconds.
    """

    job: RerunJob
    writes: list[str] = field(default_factory=list)
    after: list[str] = field(default_factory=list)
    stand_ins: list[RerunJob] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    state: StepState = StepState.PLANNED
    runner: str | None = None
    command: str | None = None
    reason: str | None = None
    run_id: str | None = None
    duration: float | None = None


@dataclass(slots=True)
class RerunBatch:
    """One call of a runner, with the ids of its jobs. Only dbt takes several at once."""

    runner: str
    command: str
    jobs: list[str]


@dataclass(slots=True)
class RerunJobs:
    """What the store alone can tell. `event_names` has each written dataset's name in events."""

    name: str
    steps: list[RerunStep]
    by_hand: list[str]
    notes: list[str]
    event_names: dict[str, list[tuple[str, str]]]


@dataclass(slots=True)
class Rerun:
    """`steps` are in the order in which they run. `ok` says that all can run, or did succeed.

    The jobs of a cycle run once each. `by_hand` are affected datasets that no known job writes.
    `plan` changes whenever the steps or commands do. `run_id` is null until it is applied.
    """

    name: str
    ok: bool
    plan: str
    steps: list[RerunStep]
    batches: list[RerunBatch]
    cycles: list[list[str]]
    by_hand: list[str]
    notes: list[str]
    applied: bool = False
    run_id: str | None = None
