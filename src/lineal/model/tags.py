"""A person's say on how a tag travels, and rules on where it may arrive."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

# An override is kept as an attribute of its dataset or column, under this prefix and its tag.
OVERRIDE_PREFIX = "tag "
RULES_KEY = "#tag-rules"

Tag = Annotated[str, Meta(min_length=1, max_length=200)]


class TagOverride(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tag: Tag
    state: Literal["stopped", "masked", "clear"]
    reason: Annotated[str, Meta(min_length=1)]


class TagRule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tag: Tag
