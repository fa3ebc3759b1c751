"""Whether a dataset is certified, authoritative or deprecated, and its tier."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from lineal.model.datasets import Dataset
from lineal.model.truths import YES

FLAGS = ("certified", "authoritative", "deprecated")
TIERS = ("bronze", "silver", "gold")
# Such a text in dbt's `meta` or a tag is no reason for a yes.
_NO = re.compile(r"false|no?|off|0|none|null|n/?a|not \w+|pending|todo|tbd|draft|in.review|")
_TIER_KEYS = ("tier", "layer", "medallion")
_STATUS_KEYS = ("status", "certification", "endorsement", "lifecycle")
_REPLACEMENT_KEYS = ("replacement", "replaced_by")

Stated = dict[str, Any]


@dataclass(slots=True)
class Marks:
    """`tier` is bronze, silver or gold. `reasons` go by the names of the other fields."""

    certified: bool = False
    authoritative: bool = False
    deprecated: bool = False
    tier: str | None = None
    replacement: str | None = None
    reasons: dict[str, str] = field(default_factory=dict)

    @property
    def labels(self) -> list[str]:
        flags = ("deprecated", "certified", "authoritative")
        return [*(name for name in flags if getattr(self, name)), *filter(None, [self.tier])]


def marks_of(dataset: Dataset) -> Marks:
    said = stated(dataset)
    tier = said["tier"] if said.get("tier") in TIERS else None
    replacement = said.get("replacement") if said.get("deprecated") else None
    reasons = {name: said[name] for name in FLAGS if isinstance(said.get(name), str)}
    certified, authoritative, deprecated = (bool(said.get(name)) for name in FLAGS)
    return Marks(certified, authoritative, deprecated, tier, replacement, reasons)


def stated(dataset: Dataset) -> Stated:
    """Curation outranks dbt's `meta`, which outranks tags. A flag is a truth value or a reason."""
    attributes = dataset.attributes
    if not (attributes or dataset.tags):
        return {}
    said = _read(dict(map(_pair, dataset.tags)))
    if date := attributes.get("deprecation_date"):
        said["deprecated"] = f"Its deprecation date in dbt is {str(date)[:10]}."
    if isinstance(meta := attributes.get("meta"), dict):
        said |= _read({str(name).lower(): value for name, value in meta.items()})
    own = {name: attributes[name] for name in (*FLAGS, "tier", "replacement") if name in attributes}
    return said | own | {name: _curated(own[name]) for name in FLAGS if name in own}


def _curated(value: object) -> bool | str:
    """Here a text is a reason, even one that begins with "No longer"."""
    return _flag(value) if _word(value) in ("", *YES, "false", "no") else str(value).strip()


def _pair(tag: str) -> tuple[str, str | bool]:
    name, has_value, value = tag.replace("=", ":", 1).partition(":")
    name = name.strip().lower()
    return ("tier", name) if name in TIERS and not has_value else (name, value.strip() or True)


def _read(given: Mapping[str, Any]) -> Stated:
    said: Stated = {word: True for k in _STATUS_KEYS if (word := _word(given.get(k))) in FLAGS}
    said |= {name: _flag(given[name]) for name in FLAGS if given.get(name) is not None}
    for key in reversed(_TIER_KEYS):
        if (tier := _word(given.get(key))) in TIERS:
            said["tier"] = tier
    for key in _REPLACEMENT_KEYS:
        if isinstance(name := given.get(key), str) and name.strip():
            said["replacement"] = name.strip()
    return said


def _flag(value: object) -> bool | str:
    if not isinstance(value, str):
        return bool(value)
    return _word(value) in YES or (not _NO.fullmatch(_word(value)) and value.strip())


def _word(value: object) -> str:
    return value.strip().lower() if isinstance(value, str) else ""
