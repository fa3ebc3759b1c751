"""What people state by command or in YAML."""

from typing import Annotated, Literal

from msgspec import Meta, field

from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey
from lineal.model.tags import TagOverride
from lineal.sources.strict import Strict

Name = Annotated[str, Meta(min_length=1, max_length=500)]


class Pinned(Strict, frozen=True, kw_only=True):
    """A name that was looked up when the edit was made, so that later scans cannot move it."""

    key: DatasetKey
    name: str
    column_key: str = ""
    column: str = ""


class Notes(Strict, frozen=True, kw_only=True):
    description: str = ""
    owner: str | tuple[str, ...] = ()
    tags: tuple[str, ...] = ()
    tag_overrides: tuple[TagOverride, ...] = ()
    purpose: str = ""
    # How the data is protected, kept and disposed of.
    handling: str = ""
    classification: str = ""
    update_frequency: str = ""
    # Why the transformation that makes it exists.
    reason: str = ""


class CuratedColumn(Notes, frozen=True, kw_only=True):
    name: Name
    type: str = ""


class CuratedDataset(Notes, frozen=True, kw_only=True):
    """With a `kind` it adds a dataset; without, it describes one that a scan finds."""

    name: Name | Pinned
    kind: str = ""
    columns: tuple[CuratedColumn | Name, ...] = ()
    # A text says yes, and why. False outranks a yes from YAML or a scan.
    certified: bool | str | None = None
    authoritative: bool | str | None = None
    deprecated: bool | str | None = None
    # What to use instead of a deprecated one.
    replacement: str = ""
    tier: Literal["", "none", "bronze", "silver", "gold"] = ""


class CuratedLink(Strict, frozen=True, kw_only=True):
    source: Name | Pinned = field(name="from")
    target: Name | Pinned = field(name="to")
    reason: str = ""
    wrong: bool = False


class CuratedType(Strict, frozen=True, kw_only=True):
    name: Annotated[str, Meta(pattern=r"^[a-z][a-z0-9_-]{0,49}$")]
    icon: Annotated[str, Meta(max_length=100)] = ""
    description: str = ""


class CuratedMerge(Strict, frozen=True, kw_only=True):
    """With `apart`, the two stay two, whatever would link them."""

    name: Name | Pinned
    into: Name | Pinned
    apart: bool = False


class CuratedNamespace(Strict, frozen=True, kw_only=True):
    source: Name = field(name="from")
    target: Annotated[str, Meta(max_length=500)] = field(name="to", default="")
    database: Annotated[str, Meta(max_length=200)] = ""
    schema: Annotated[str, Meta(max_length=200)] = ""


class Curation(Strict, frozen=True, kw_only=True):
    types: tuple[CuratedType, ...] = ()
    datasets: tuple[CuratedDataset, ...] = ()
    links: tuple[CuratedLink, ...] = ()
    merges: tuple[CuratedMerge, ...] = ()
    namespaces: tuple[CuratedNamespace, ...] = ()


def added_key(name: str) -> DatasetKey:
    """As SQL with no connection would name it."""
    folded = name.lower()
    return DatasetKey(
        DEFAULT_NAMESPACE, folded.removeprefix("public.") if folded.count(".") == 1 else folded
    )
