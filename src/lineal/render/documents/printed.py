"""A document as PDF. Typst gets it as JSON data, so that no text is read as markup."""

import json
import re
from collections.abc import Callable
from importlib.resources import files
from importlib.util import find_spec
from typing import Any

from lineal.model.errors import LinealError, missing_extra
from lineal.render.documents.columns import letters_in, measure_of, widths, without_blanks
from lineal.render.documents.drawing import drawn
from lineal.render.documents.folding import breadth, pieces
from lineal.render.documents.legible import legible
from lineal.render.documents.parts import Cell, Document, Fact, Section, Table
from lineal.render.formats import to_json

# Typst needs about 130 KB for a row.
MOST_ROWS = 10_000
_TEXT_POINTS = 493
_LONG_WORD = 32
# The template lets a line break here. `legible` has left none in the text.
_BREAK = "\u200b"
_MOST_LINES_KEPT_TOGETHER = 15
# A letter that no font has is drawn just like one that cannot exist.
_PROBE = rb"""
#set text(top-edge: "bounds", bottom-edge: "bounds")
#context {
  let is-missing(letter) = measure(letter) == measure("\u{10fffd}")
  [#metadata(sys.inputs.letters.codepoints().filter(is-missing)) <missing>]
}
"""
_NO_FONT = (
    "Letters for which the computer that made this file had no font are written as their Unicode "
    "numbers, such as <U+{:04X}>. The HTML and JSON forms have the letters themselves."
)


def to_pdf(document: Document) -> bytes:
    if find_spec("typst") is None:
        raise missing_extra("A report as PDF", "pdf")
    import typst

    _check_size(document)
    document = legible(document)
    missing = _without_font(document)
    if missing:
        document = legible(document, missing)
        document.facts.append(Fact("Fonts", Cell(_NO_FONT.format(ord(missing[0])), "dim")))
    template = files(__package__).joinpath("printed.typ").read_bytes()
    try:
        return typst.compile(template, sys_inputs={"document": to_json(_data(document))})
    except typst.TypstError as error:
        raise LinealError(f"The PDF cannot be made: {error}.", "Use --format html.") from None


def _check_size(document: Document) -> None:
    rows = sum(len(section.table.rows) for section in document.sections if section.table)
    if rows > MOST_ROWS:
        message = f"This report has {rows:,} rows, and a PDF takes {MOST_ROWS:,}."
        raise LinealError(message, "Use --format html or json.")


def _without_font(document: Document) -> str:
    import typst

    letters = "".join(sorted(c for c in set(to_json(document)) if c > "\xff" and c not in "…→"))
    if not letters:
        return ""
    found = typst.query(_PROBE, "<missing>", "value", one=True, sys_inputs={"letters": letters})
    return "".join(json.loads(found))


def _data(document: Document) -> dict[str, Any]:
    subject = " ".join(document.subject.split())
    return {
        "title": document.title,
        "subject": _breakable(document.subject),
        "name": f"{document.title}: {subject if len(subject) < 80 else '…' + subject[-78:]}",
        "summary": _cell(document.summary),
        "facts": _facts(document.facts),
        "sections": [_section(section) for section in document.sections],
    }


def _section(section: Section) -> dict[str, Any]:
    has_diagram = section.diagram and section.diagram.boxes
    return {
        "title": _breakable(section.title),
        "level": section.level,
        "paragraphs": [_breakable(paragraph) for paragraph in section.paragraphs],
        "facts": _facts(section.facts),
        "drawing": drawn(section.diagram) if section.diagram and has_diagram else None,
        "table": _table(without_blanks(section.table)) if section.table else None,
        "code": _breakable(section.code or ""),
    }


def _facts(facts: list[Fact]) -> list[object]:
    return [(_breakable(fact.label, 20), _cell(fact.value)) for fact in facts]


def _table(table: Table) -> dict[str, Any]:
    points = widths(table, _TEXT_POINTS)
    letters = [letters_in(width) for width in points]

    def row(cells: list[Cell]) -> object:
        pairs = list(zip(cells, letters, strict=True))
        lines = max(len(cell.text) // room + cell.text.count("\n") for cell, room in pairs)
        return lines > _MOST_LINES_KEPT_TOGETHER, [_cell(*pair) for pair in pairs]

    headings = [_breakable(*pair) for pair in zip(table.headings, letters, strict=True)]
    return {"widths": points, "headings": headings, "rows": [row(each) for each in table.rows]}


def _cell(cell: Cell, room: int = _LONG_WORD) -> tuple[str, str]:
    return _breakable(cell.text, room, measure_of(cell)), cell.tone


def _breakable(text: str, room: int = _LONG_WORD, measure: Callable[[str], float] = breadth) -> str:
    def broken(word: re.Match[str]) -> str:
        return _BREAK.join(pieces(word[0], room, measure)) if measure(word[0]) > room else word[0]

    return re.sub(r"\S+", broken, text)
