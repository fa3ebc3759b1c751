"""A person's say on how a tag travels, and rules on where it may arrive."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta, Struct

from lineal.model.alerts import several

# An override is kept as an attribute of its dataset or column, under this prefix and its tag.
OVERRIDE_PREFIX = "tag "
RULES_KEY = "#tag-rules"
# A column's tag `pii @ city` is on its field `city` alone.
FIELD_MARK = " @ "

Tag = Annotated[str, Meta(min_length=1, max_length=200)]
State = Literal["stopped", "masked", "clear"]


class TagOverride(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    tag: Tag
    state: State
    reason: Annotated[str, Meta(min_length=1)]


class TagRule(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The tag may not be in any of the `schemas`, `datasets` or `kinds`, bar the `exceptions`."""

    tag: Tag
    name: str = ""
    schemas: tuple[str, ...] | str = ()
    datasets: tuple[str, ...] | str = ()
    kinds: tuple[str, ...] | str = ()
    allow_masked: bool = True
    exceptions: tuple[str, ...] | str = ()
    # Where column lineage is missing, what only may carry the tag breaks the rule too.
    strict: bool = False

    def __post_init__(self) -> None:
        if not (self.schemas or self.datasets or self.kinds):
            raise ValueError("Give schemas, datasets or kinds, to say where the tag may not be")

    @property
    def title(self) -> str:
        places = [
            *(f"in {each}" for each in (*several(self.schemas), *several(self.datasets))),
            *(f"on any {kind}" for kind in several(self.kinds)),
        ]
        return self.name or f"no {'unmasked ' * self.allow_masked}{self.tag} {' or '.join(places)}"


@dataclass(slots=True)
class TagViolation:
    """`path` leads here from where the tag is stated, and crosses the rule at `file`.

    One that is not `certain` lies below missing column lineage, and `fails` only a strict rule.
    """

    rule: str
    tag: str
    name: str
    column: str | None
    kind: str
    masked: bool
    certain: bool
    fails: bool
    path: list[str]
    file: str | None
    line: int | None
    id: str

    @property
    def message(self) -> str:
        verb = "carries" if self.certain else "may carry"
        state = "masked" if self.masked else "unmasked"
        return f'It {verb} {state} {self.tag}, against the rule "{self.rule}".'
