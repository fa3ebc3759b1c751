"""An erasure plan."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from lineal.governance.gaps import Gap

# The table of the key, a copy above it, one that refers to the subject, or one made from those.
Relation = Literal["subject", "upstream", "reference", "derived"]
Storage = Literal["stored", "view", "dropped", "unknown"]
Holds = Literal["clear", "unknown", "hashed", "aggregates"]
Action = Literal["delete", "rebuild", "refresh", "retrain", "review", "nothing"]


@dataclass(slots=True)
class ValuesQuery:
    """It runs on `dataset`, which is in another system. Its result goes in for `placeholder`."""

    placeholder: str
    dataset: str
    sql: str


@dataclass(slots=True)
class SubjectRows:
    """SQL that finds them. Unless it is `complete`, the place's notes say what it may miss.

    It reads the datasets in `through` too, so it must run before anything is erased there.
    """

    sql: str
    dialect: str
    complete: bool
    through: list[str]
    inputs: list[ValuesQuery]
    count: int | None = None


@dataclass(slots=True)
class ErasurePlace:
    """`reason` says how it is known to hold the subject's data, and `columns` which of them do.

    Places are dealt with in the order of their `step`; a view has none. `fed_until` is when Lineal
    learnt that the data no longer goes there, or when it last went.
    """

    name: str
    id: str
    namespace: str
    kind: str
    relation: Relation
    reason: str
    storage: Storage
    holds: Holds
    columns: list[str]
    tags: list[str]
    owners: list[str]
    action: Action
    step: int | None
    fed_until: datetime | None
    notes: list[str] = field(default_factory=list)
    rows: SubjectRows | None = None


@dataclass(slots=True)
class ErasurePlan:
    """Its SQL has `:subject` for the key's value, unless it `has_subject`."""

    key: str
    places: list[ErasurePlace]
    gaps: list[Gap]
    revision: int
    made: datetime
    has_subject: bool = False
    counted: bool = False
