"""What one origin says about a dataset and its columns."""

from collections.abc import Iterable, Sequence
from enum import IntEnum, StrEnum
from typing import Any, Literal, NamedTuple

from msgspec import Struct, structs

from lineal.model.identity import Tie
from lineal.model.names import DatasetKey

BUILT_IN_KINDS = (
    "table",
    "view",
    "function",
    "file",
    "stream",
    "dashboard",
    "report",
    "chart",
    "model",
    "feature_set",
    "alert",
    "application",
    "semantic_model",
    "metric",
    "query",
    "parameter",
    "typed_data",
)
VISUAL_KINDS = ("dashboard", "report", "chart")
# Of the models and feature sets that are named without a place.
MODELS_NAMESPACE = "models"
# The attribute that makes a table a feature set, with the names of its features.
FEATURES = "features"


class Authority(IntEnum):
    """How much an origin knows of a dataset's shape. The highest settles it."""

    REFERENCE = 0
    DOCUMENTATION = 10
    # From the SQL in an event, and from its schema facet.
    OBSERVED = 14
    REPORTED = 16
    SAVED_CATALOG = 20
    CODE = 30
    LIVE_CATALOG = 40


class Standing(StrEnum):
    """Why an origin believes that a column exists."""

    DECLARED = "declared"
    USED = "used"
    # Repeated from what others used. It is no evidence, or it would outlive its cause.
    ECHOED = "echoed"


class Derivation(StrEnum):
    """Where a column's values come from, least to most in need of attention."""

    SOURCE = "source"
    CONSTANT = "constant"
    DERIVED = "derived"
    UNRESOLVED = "unresolved"


class Column(Struct, frozen=True, omit_defaults=True, gc=False):
    key: str
    name: str
    type: str = ""
    standing: Standing = Standing.DECLARED
    derivation: Derivation = Derivation.SOURCE
    description: str = ""
    tags: tuple[str, ...] = ()
    attributes: dict[str, Any] = {}


class Alteration(Struct, frozen=True):
    """A change to the columns of a dataset that another origin defines."""

    action: Literal["add", "drop", "rename", "retype"]
    key: str
    column: Column | None = None


# What a numbered file does to a dataset that an earlier one may define. It is `restored` when
# another table is renamed to its name.
Fate = Literal["", "dropped", "renamed", "replaced", "restored"]


class Feed(NamedTuple):
    """An edge into a view, by its source's name alone. With no columns it is between datasets."""

    source: str
    source_column: str = ""
    target_column: str = ""


class Dataset(Struct, frozen=True, omit_defaults=True):
    """`open` says that it may have more columns, which it takes by a star from `passes`."""

    key: DatasetKey
    name: str
    kind: str = ""
    authority: Authority = Authority.REFERENCE
    platform: str = ""
    columns: tuple[Column, ...] = ()
    open: bool = True
    passes: tuple[DatasetKey, ...] = ()
    derived: bool = False
    alterations: tuple[Alteration, ...] = ()
    fate: Fate = ""
    partial: bool = False
    # Kept from an earlier scan, because its origin can no longer be read.
    stale: bool = False
    # The files of other definitions that give it other columns.
    rivals: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    description: str = ""
    owners: tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    attributes: dict[str, Any] = {}
    file: str = ""
    line: int = 0
    curated: bool = False
    ties: tuple[Tie, ...] = ()
    # The namespaces and names that events gave it.
    reported_as: tuple[tuple[str, str], ...] = ()
    # A job writes it without saying where each column comes from.
    untraced: bool = False
    # What it is drawn inside, as a chart in its dashboard.
    parent: DatasetKey | None = None
    # All the edges of a live view, if its text was resolved with no gap.
    feeds: tuple[Feed, ...] | None = None


class NodeType(Struct, frozen=True):
    """A kind of dataset that a space defines."""

    name: str
    icon: str = ""
    description: str = ""


def defining(claims: Sequence[Dataset]) -> Dataset | None:
    """The claim that settles a dataset's columns. Claims come in the order of their origins."""
    best = max(claims, key=lambda claim: (not claim.open, claim.authority), default=None)
    return best if best is not None and best.authority > Authority.REFERENCE else None


def declared_columns(claims: Sequence[Dataset]) -> list[Column]:
    """The defining claim's columns, after everyone's alterations unless it has seen them all."""
    best = defining(claims)
    columns = [c for c in best.columns if c.standing is Standing.DECLARED] if best else []
    if best and best.authority is Authority.LIVE_CATALOG:
        return columns
    return _altered(columns, (change for claim in claims for change in claim.alterations))


def _altered(columns: list[Column], changes: Iterable[Alteration]) -> list[Column]:
    for change in changes:
        new = change.column
        if new is None:
            columns = [column for column in columns if column.key != change.key]
        elif change.action == "retype":
            columns = [
                structs.replace(c, type=new.type) if c.key == new.key else c for c in columns
            ]
        elif any(column.key == new.key for column in columns):
            continue
        elif change.action == "add":
            columns = [*columns, new]
        else:
            columns = [
                structs.replace(old, key=new.key, name=new.name) if old.key == change.key else old
                for old in columns
            ]
    return columns
