"""From an offset in SQL to the file, line and column that a person would open."""

import difflib
import re
from bisect import bisect_right
from collections import Counter
from functools import cached_property
from itertools import accumulate, pairwise

from lineal.sql.inputs import Text

_MAX_CANDIDATES = 40
# Matching lines that repeat is quadratic, so a larger gap between anchors is matched by words.
_MAX_PAIRS_IN_A_GAP = 2_500
_WORD = re.compile(r"\w+")


class Lines:
    def __init__(self, text: Text) -> None:
        self._text = text
        self.file = text.file

    def locate(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self._starts, offset) - 1
        column = offset - self._starts[index]
        if self._text.template:
            index, column = self._alignment.locate(index, column)
        return index + self._text.first_line, column + 1

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._text.sql.split("\n")[:-1])]

    @cached_property
    def _alignment(self) -> "_Alignment":
        return _Alignment(self._text.sql, self._text.template)


class _Filled:
    """A text's lines that are not blank, stripped, with where each is."""

    def __init__(self, text: str) -> None:
        self.raw = text.split("\n")
        stripped = list(map(str.strip, self.raw))
        self.numbers = [number for number, line in enumerate(stripped) if line]
        self.lines = list(filter(None, stripped))

    def unique(self) -> dict[str, int]:
        counts = Counter(self.lines)
        return {line: index for index, line in enumerate(self.lines) if counts[line] == 1}


class _Alignment:
    """Lines that occur once in both texts are anchors. A gap is matched when it is asked about."""

    def __init__(self, rendered: str, template: str) -> None:
        self._rendered, self._template = _Filled(rendered), _Filled(template)
        theirs = self._template.unique()
        self._anchors = [(-1, -1)]
        pairs = [(i, theirs[line]) for line, i in self._rendered.unique().items() if line in theirs]
        end = (len(self._rendered.lines), len(self._template.lines))
        for pair, following in pairwise([*pairs, end]):
            # A line out of order, as from a macro, would hide all that it jumps over.
            if self._anchors[-1][1] < pair[1] < following[1]:
                self._anchors.append(pair)
        self._candidates = {own: range(other, other + 1) for own, other in self._anchors}
        self._anchors.append(end)
        self._sources: dict[int, int] = {}
        self._template_words: dict[int, set[str]] = {}

    def locate(self, number: int, column: int) -> tuple[int, int]:
        index = bisect_right(self._rendered.numbers, number) - 1
        if index < 0 or not self._template.lines:
            return 0, 0
        if index not in self._sources:
            self._sources[index] = self._source(index)
        source = self._template.numbers[self._sources[index]]
        return source, _column_in(self._template.raw[source], self._rendered.raw[number], column)

    def _source(self, index: int) -> int:
        if index not in self._candidates:
            self._match_gap(index)
        candidates, lines = self._candidates[index][:_MAX_CANDIDATES], self._template.lines
        if len(candidates) == 1:
            return candidates[0]
        words, known = set(_WORD.findall(self._rendered.lines[index])), self._template_words
        known.update((i, set(_WORD.findall(lines[i]))) for i in candidates if i not in known)
        return max(candidates, key=lambda i: (len(words & known[i]), "{{" in lines[i]))

    def _match_gap(self, index: int) -> None:
        position = bisect_right(self._anchors, (index, 0))
        (own, other), (own_end, other_end) = self._anchors[position - 1 : position + 1]
        rendered = self._rendered.lines[own + 1 : own_end]
        template = self._template.lines[other + 1 : other_end]
        for start, end, first, last in _blocks(template, rendered):
            span = range(other + 1 + start, other + 1 + end)
            for offset in range(last - first):
                sources = span[offset : offset + 1] if len(span) == last - first else span
                before = max(span.start - 1, 0)
                self._candidates[own + 1 + first + offset] = sources or range(before, before + 1)


def _blocks(template: list[str], rendered: list[str]) -> list[tuple[int, int, int, int]]:
    if template == rendered or len(template) * len(rendered) > _MAX_PAIRS_IN_A_GAP:
        return [(0, len(template), 0, len(rendered))]
    return [code[1:] for code in difflib.SequenceMatcher(None, template, rendered).get_opcodes()]


def _column_in(template_line: str, rendered_line: str, column: int) -> int:
    """Where the same text is in the template's line, or else where its first tag is."""
    if template_line[:column] == rendered_line[:column]:
        return column
    ahead = rendered_line[column:].rstrip()
    if ahead and template_line.rstrip().endswith(ahead):
        return len(template_line.rstrip()) - len(ahead)
    before = rendered_line[:column].lstrip()
    if template_line.lstrip().startswith(before):
        return len(template_line) - len(template_line.lstrip()) + len(before)
    word = _WORD.match(ahead)
    same = word and re.search(rf"\b{re.escape(word[0])}\b", template_line)
    return same.start() if same else max(template_line.find("{"), 0)
