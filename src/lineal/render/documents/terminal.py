"""A document as lines of Rich Text. A table that is too wide becomes a list of records."""

from collections.abc import Iterable, Iterator, Sequence

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lineal.render.documents.legible import legible
from lineal.render.documents.parts import Cell, Document, Fact, Section, Table
from lineal.render.pieces import BLANK

MOST_ROWS = 50
_STYLES = {"code": "cyan", "good": "green", "warn": "yellow", "bad": "bold red", "dim": "dim"}
_WIDEST_LABEL = 24


def document_lines(document: Document, width: int, most: int | None = MOST_ROWS) -> Iterator[Text]:
    """A diagram is left out, since the tables say the same."""
    document, page = legible(document), _Page(width, most)
    yield from page.wrapped(Text(f"{document.title}: {document.subject}", "bold"))
    yield BLANK
    yield from page.wrapped(_styled(document.summary))
    if document.facts:
        yield BLANK
        yield from page.facts(document.facts)
    for section in document.sections:
        if not section.diagram or section.facts or section.table or section.code:
            yield from page.section(section)


class _Page:
    def __init__(self, width: int, most: int | None) -> None:
        self._width = max(width, 40)
        self._most = most
        self._console = Console(width=self._width)

    def section(self, section: Section) -> Iterator[Text]:
        yield BLANK
        if section.title:
            style = "bold underline" if section.level == 1 else "bold"
            yield from self.wrapped(Text(section.title, style), " " * 2 * (section.level - 1))
        blocks = [
            *([*self.wrapped(Text(paragraph), "  ")] for paragraph in section.paragraphs),
            [*self.facts(section.facts)],
            [*self._table(section.table)] if section.table else [],
            # Code is not folded, so that it can be copied.
            [Text(f"    {line}", "cyan") for line in (section.code or "").splitlines()],
        ]
        for number, block in enumerate(filter(None, blocks)):
            yield from [BLANK, *block] if number else block

    def facts(self, facts: Sequence[Fact], indent: str = "  ", widest: int = 0) -> Iterator[Text]:
        widest = min(max((widest, *(cell_len(fact.label) for fact in facts))), _WIDEST_LABEL)
        for fact in facts:
            label = Text(fact.label, "dim")
            if label.cell_len > widest:
                yield from self.wrapped(label, indent)
                label = Text()
            lead = Text.assemble(indent, label, " " * (widest + 2 - label.cell_len))
            yield from self.wrapped(_styled(fact.value), lead)

    def wrapped(self, words: Text, lead: Text | str = "") -> Iterator[Text]:
        """Later lines hang below the first."""
        hanging = cell_len(str(lead))
        room = self._width - hanging
        fits = words.cell_len <= room and "\n" not in words.plain
        for number, line in enumerate([words] if fits else words.wrap(self._console, room)):
            line.rstrip()
            yield Text.assemble(" " * hanging if number else lead, line)

    def _table(self, table: Table) -> Iterator[Text]:
        rows = table.rows[: self._most]
        lines = [[Cell(heading, "dim") for heading in table.headings], *rows]
        columns = [c for c in zip(*lines, strict=False) if any(cell.text for cell in c[1:])]
        widths = [max(cell_len(cell.text) for cell in column) for column in columns]
        has_breaks = any("\n" in cell.text for row in rows for cell in row)
        if sum(widths) + 2 * len(widths) <= self._width and not has_breaks:
            yield from (_row(row, widths) for row in zip(*columns, strict=True))
        else:
            yield from self._records(table.headings, rows)
        if rest := len(table.rows) - len(rows):
            note = f"… and {rest:,} more. --output writes them all to a file."
            yield from self.wrapped(Text(note, "dim"), "  ")

    def _records(self, headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Iterator[Text]:
        records = [
            [Fact(*pair) for pair in zip(headings, row, strict=False) if pair[1].text]
            for row in rows
        ]
        widest = max((cell_len(fact.label) for record in records for fact in record), default=0)
        for number, record in enumerate(records):
            if number:
                yield BLANK
            yield from self.facts(record, widest=widest)


def _row(cells: Iterable[Cell], widths: Sequence[int]) -> Text:
    line = Text()
    for cell, width in zip(cells, widths, strict=True):
        line.append("  ").append_text(_styled(cell)).append(" " * (width - cell_len(cell.text)))
    line.rstrip()
    return line


def _styled(cell: Cell) -> Text:
    return Text(cell.text, _STYLES.get(cell.tone, ""))
