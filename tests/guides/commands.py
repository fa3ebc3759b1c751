"""The commands that a page of the manual shows."""

import re
import shlex
from typing import NamedTuple

_BLOCK = re.compile(r"^ *```(sh|console)\n(.*?)```", re.DOTALL | re.MULTILINE)
_PIECE = re.compile(r"""(?:"[^"]*"|'[^']*'|\\\n|[^\n#;&])+|#.*|\n""")
_PROGRAMS = ("lineal ", "mariadb ")


class Command(NamedTuple):
    """`remark` is the comment at the end of its line, and `shown` the output below it."""

    words: list[str]
    remark: str = ""
    shown: str = ""

    def __str__(self):
        return " ".join(self.words)

    @property
    def statuses(self):
        """A remark allows another with `exits 1 if`, and demands it with `exits 1`."""
        said = re.search(r"exits (?:with )?([12])( if| on)?\b", self.remark)
        return {int(said[1]), *([0] if said[2] else [])} if said else {0}

    def shows(self, output):
        """`…` stands for anything, and a time for any other."""
        parts = (re.escape(part.strip()) for part in _plain(self.shown).split("…"))
        return re.fullmatch(".*".join(parts), _plain(output)) is not None


def commands_in(page):
    for language, block in _BLOCK.findall(page):
        if language == "sh":
            yield from _commands(block)
        for step in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
            line, _, shown = step.partition("\n")
            yield from (command._replace(shown=shown) for command in _commands(line))


def _commands(script):
    pieces = _PIECE.findall(script)
    for piece, following in zip(pieces, [*pieces[1:], ""], strict=True):
        if piece.strip().startswith(_PROGRAMS):
            words = shlex.split(piece.replace("\\\n", " "))
            yield Command(words, following if following.startswith("#") else "")


def _plain(text):
    time = r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+[+-]\d\d:\d\d)?"
    return " ".join(re.sub(time, "TIME", text).split())
