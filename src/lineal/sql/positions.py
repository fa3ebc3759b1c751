"""From an offset in SQL to the file, line and column that a person would open."""

import difflib
import re
from bisect import bisect_right
from functools import cached_property

from lineal.sql.inputs import Text

_MAX_CANDIDATES = 40
# Matching lines that repeat is quadratic, so in a long text they do not anchor the match.
_MAX_LINES_MATCHED_EXACTLY = 2_000


class Lines:
    def __init__(self, text: Text) -> None:
        self._text = text
        self.file = text.file

    def locate(self, offset: int) -> tuple[int, int]:
        index = bisect_right(self._starts, offset) - 1
        column = offset - self._starts[index] + 1
        if not self._text.template:
            return index + self._text.first_line, column
        line, shift = self._template_lines.get(index, (0, None))
        return line + self._text.first_line, 1 if shift is None else max(1, column + shift)

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self._text.sql))]

    @cached_property
    def _template_lines(self) -> dict[int, tuple[int, int | None]]:
        """For each rendered line: the template's line, and its shift if it is verbatim."""
        rendered, template = _filled(self._text.sql), _filled(self._text.template)
        matcher = difflib.SequenceMatcher(
            None,
            [line for _, _, line in template],
            [line for _, _, line in rendered],
            len(rendered) > _MAX_LINES_MATCHED_EXACTLY,
        )
        found: dict[int, tuple[int, int | None]] = {}
        for tag, start, end, first, last in matcher.get_opcodes():
            candidates = template[start:end] or template[max(start - 1, 0) : start]
            for position, (index, indent, line) in enumerate(rendered[first:last]):
                if tag == "equal":
                    number, own_indent, _ = candidates[position]
                    found[index] = number, own_indent - indent
                elif candidates:
                    one_for_one = len(candidates) == last - first
                    source = candidates[position] if one_for_one else _producer(line, candidates)
                    found[index] = source[0], None
        return found


def _filled(text: str) -> list[tuple[int, int, str]]:
    lines = enumerate(text.split("\n"))
    return [(i, len(line) - len(line.lstrip()), line.strip()) for i, line in lines if line.strip()]


def _producer(line: str, candidates: list[tuple[int, int, str]]) -> tuple[int, int, str]:
    """The template line that shares the most words with a rendered one; a tag breaks ties."""
    words = set(re.findall(r"\w+", line))
    return max(
        candidates[:_MAX_CANDIDATES],
        key=lambda c: (len(words.intersection(re.findall(r"\w+", c[2]))), "{{" in c[2]),
    )
