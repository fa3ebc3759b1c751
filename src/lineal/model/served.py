"""Who may read a virtual dataset, and the record of a query that Lineal itself ran."""

import re
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

from lineal.model.names import DatasetKey
from lineal.model.queries import Caller, Outcome, QueryShape, TouchRole, digest_number
from lineal.model.virtual import NAMESPACE

# The sources of such queries in the history.
SIGNED_IN = "(lineal, signed in)"
CLAIMED = "(lineal, name claimed)"
SERVED_SOURCES = (SIGNED_IN, CLAIMED)
MOST_KEYS = 100_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """One report that the database refused would hold up all that wait behind it."""
    return _UNSTORABLE.sub("\ufffd", text)


class RuleKind(StrEnum):
    USER = "user"
    TEAM = "team"
    SUSPENDED = "suspended"
    TRACKED = "tracked"


class Rule(NamedTuple):
    """`name` is the user's or team's, a suspension's reason, or the salt of tracked keys."""

    kind: RuleKind
    name: str
    columns: tuple[str, ...] = ()

    @property
    def is_share(self) -> bool:
        return self.kind in (RuleKind.USER, RuleKind.TEAM)


# The suspensions and trackings under which a query runs.
Terms = list[tuple[DatasetKey, Rule]]


class ServedTouch(NamedTuple):
    dataset: DatasetKey
    column: str
    role: TouchRole
    detail: str = ""


class Drawing(Struct, frozen=True):
    """The keys of a tracked dataset that a result drew on, or the `doubt` that hides them."""

    dataset: DatasetKey
    salt: str
    # Sorted, and eight big-endian bytes each.
    digests: bytes = b""
    doubt: str = ""


class ServedQuery(Struct, frozen=True):
    """One report on a query. Its start and its end have the same `mark`, which is even."""

    mark: int
    at: int
    caller: Caller
    text: str
    touches: tuple[ServedTouch, ...] = ()
    outcome: Outcome = Outcome.OPEN
    duration: int | None = None
    rows: int | None = None
    drawings: tuple[Drawing, ...] = ()

    @property
    def second(self) -> int:
        return self.at // 1_000_000

    @property
    def shape(self) -> QueryShape:
        return QueryShape(self.text, "duckdb", NAMESPACE)

    @property
    def shape_id(self) -> int:
        """A text that has come to read something else is another shape."""
        return digest_number((SERVED_SOURCES, self.text, self.touches))
