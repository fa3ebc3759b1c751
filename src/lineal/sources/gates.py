"""What lineal.yml asks of `lineal diff`."""

from typing import Annotated, Literal

from msgspec import Meta, field

from lineal.sources.strict import Strict

FailOn = Literal["breaking", "changes-rows", "changes-values", "never"]
_Text = Annotated[str, Meta(pattern=r"\S", max_length=2_000)]


class Rule(Strict, frozen=True, kw_only=True):
    """For the changes that touch or reach something with this tag or owner."""

    fail_on: FailOn
    tag: str = ""
    owner: str = ""

    def __post_init__(self) -> None:
        if not (self.tag or self.owner):
            raise ValueError("A rule needs a `tag` or an `owner`")


class Waiver(Strict, frozen=True, kw_only=True):
    name: _Text
    reason: _Text


class PathAssertion(Strict, frozen=True, kw_only=True):
    source: _Text = field(name="from")
    target: _Text = field(name="to")
    exists: bool = True
    reason: str = ""


class Gate(Strict, frozen=True, kw_only=True, omit_defaults=False):
    """It is written out whole, so that flags can be laid over it."""

    fail_on: FailOn = "breaking"
    rules: tuple[Rule, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    paths: tuple[PathAssertion, ...] = ()
