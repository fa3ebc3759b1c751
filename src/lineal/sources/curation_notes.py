"""What people's notes become on a dataset or a column."""

from typing import Any

from lineal.model.datasets import Column, Standing
from lineal.model.marks import FLAGS
from lineal.model.tags import OVERRIDE_PREFIX
from lineal.sources.curated import Notes

_ATTRIBUTES = (
    *("purpose", "classification", "update_frequency", "reason", "handling"),
    *("tier", "replacement"),
)


def owners_of(notes: Notes) -> tuple[str, ...]:
    return tuple(filter(None, [notes.owner] if isinstance(notes.owner, str) else notes.owner))


def attributes_of(notes: Notes) -> dict[str, Any]:
    told = {name: value for name in _ATTRIBUTES if (value := getattr(notes, name, ""))}
    marks = {name: value for name in FLAGS if (value := getattr(notes, name, None)) is not None}
    overrides = {
        OVERRIDE_PREFIX + each.tag.strip().casefold(): f"{each.state}: {each.reason}"
        for each in notes.tag_overrides
    }
    return told | marks | overrides


def column_of(key: str, name: str, notes: Notes) -> Column:
    attributes = attributes_of(notes) | ({"owners": list(owners_of(notes))} if notes.owner else {})
    return Column(
        key,
        name,
        standing=Standing.USED,
        description=notes.description,
        tags=notes.tags,
        attributes=attributes,
    )
