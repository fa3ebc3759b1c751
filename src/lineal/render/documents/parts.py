"""What a document is made of. Every string in it is plain text, never markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal

Tone = Literal["plain", "code", "good", "warn", "bad", "dim"]


@dataclass(slots=True)
class Cell:
    """With a dataset's `id`, the web app links to it."""

    text: str
    tone: Tone = "plain"
    id: str | None = None


@dataclass(slots=True)
class Fact:
    label: str
    value: Cell


@dataclass(slots=True)
class Table:
    headings: list[str]
    rows: list[list[Cell]]


@dataclass(slots=True)
class Box:
    id: str
    label: str
    detail: str = ""
    tone: Tone = "plain"


@dataclass(slots=True)
class Arrow:
    """Between two boxes, by their ids."""

    source: str
    target: str
    dashed: bool = False


@dataclass(slots=True)
class Diagram:
    boxes: list[Box]
    arrows: list[Arrow]


@dataclass(slots=True)
class Section:
    """Its parts are shown in this order. One without a title goes on from the one before."""

    title: str = ""
    level: Literal[1, 2] = 1
    paragraphs: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    diagram: Diagram | None = None
    table: Table | None = None
    code: str | None = None


@dataclass(slots=True)
class Document:
    """`summary` is the answer in a sentence or two. `facts` say when and from what it was made."""

    title: str
    subject: str
    summary: Cell
    facts: list[Fact]
    sections: list[Section]


def cell(value: Cell | str | int | None) -> Cell:
    if isinstance(value, Cell):
        return value
    return Cell(f"{value:,}" if isinstance(value, int) else value or "")


def facts(*pairs: tuple[str, Cell | str | int | None]) -> list[Fact]:
    """Those without a value are left out."""
    return [Fact(label, cell(value)) for label, value in pairs if value not in (None, "")]


def listing(
    title: str,
    headings: Sequence[str],
    rows: Iterable[Sequence[Cell | str | int | None]],
    empty: str,
    intro: str = "",
) -> Section:
    """A section with a table or, without rows, with the sentence `empty`."""
    cells = [[*map(cell, row)] for row in rows]
    if not cells:
        return Section(title, paragraphs=[empty])
    return Section(title, paragraphs=[intro] if intro else [], table=Table([*headings], cells))
