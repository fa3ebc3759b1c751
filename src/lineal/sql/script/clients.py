"""What a command-line client does to a script before the server sees it.

Commands are blanked out, not removed, so that every position stays true.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.sql.dialects import Rules

_FLAGS = re.IGNORECASE | re.MULTILINE
_COMMENTS = r"--[^\n]*|/\*(?s:.*?)\*/"
_STRING = r"'[^']*+'"
_ESCAPED_STRING = r"'(?:[^'\\]++|\\(?s:.))*+'"
_QUOTED = r'"[^"]*+"'
_DOLLARS = r"(?<![\w$])\$(?P<tag>\w*)\$(?s:.*?)\$(?P=tag)\$"
_SQLPLUS = (
    "set|prompt|pro|spool|rem|remark|whenever|define|def|undefine|column|col|connect|conn|disconnect|"
    "show|sho|exit|quit|accept|variable|var|print|ttitle|btitle|break|compute|clear|host|pause|start|"
    "timing|desc|describe"
)

# What hides a command, and the commands. `always` ones need not start a statement.
_GRAMMARS = {
    "psql": (
        rf"{_COMMENTS}|\bE{_ESCAPED_STRING}|{_STRING}|{_QUOTED}|{_DOLLARS}",
        r"(?P<data>(?<=stdin;)\n(?s:.*?)(?:^\\\.$|\Z))|(?P<always>\\[a-z!?][^\n]*)",
    ),
    "sqlcmd": (
        rf"{_COMMENTS}|{_STRING}|{_QUOTED}|\[[^\]\n]*\]",
        r"^[ \t]*(?:(?P<batch>go(?:[ \t]+\d+)?[ \t;]*(?=--|$))|(?P<always>(?::[a-z]+\b|!!)[^\n]*))",
    ),
    "sqlplus": (
        rf"{_COMMENTS}|\bq'(?:\[(?s:.*?)\]|\{{(?s:.*?)\}}|!(?s:.*?)!)'|{_STRING}|{_QUOTED}",
        rf"^[ \t]*(?:(?P<batch>/[ \t]*$)|(?P<first>(?:@|!|(?:{_SQLPLUS}|exec|execute)\b)(?:[^\n]*-\n)*[^\n]*))",
    ),
    "mysql": (
        rf"--[^\n]*|#[^\n]*|/\*(?![!M])(?s:.*?)\*/|{_ESCAPED_STRING}|{_QUOTED}|`[^`]*+`",
        r"(?P<versioned>/\*M?!\d*)|^[ \t]*(?:(?P<delimiter>delimiter[ \t]+(?P<mark>\S+)[^\n]*)"
        r"|(?P<first>(?:source|tee|notee|warnings|nowarning)\b[^\n]*))|(?P<always>\\[gG]|\\\.[^\n]*)",
    ),
    "snowsql": (
        rf"{_COMMENTS}|//[^\n]*|{_ESCAPED_STRING}|{_QUOTED}|{_DOLLARS}",
        r"^[ \t]*(?P<first>(?:![a-z]|(?:put|get)[ \t]+['@f])[^\n]*)",
    ),
    "hive": (
        rf"(?!--[ \t]*COMMAND -)(?:{_COMMENTS})|{_ESCAPED_STRING}|{_QUOTED}",
        r"^[ \t]*(?:(?P<batch>--[ \t]*COMMAND -+)|(?P<first>(?:!|%sql\b|(?:dfs|add (?:jar|file)s?|source)\b)[^\n]*))",
    ),
    "dot": (rf"{_COMMENTS}|{_STRING}|{_QUOTED}", r"^(?P<first>\.[a-z][^\n]*)"),
}
_CHEAP_TESTS = {"psql": "\\"}


class Batch(NamedTuple):
    start: int
    text: str


@dataclass(slots=True)
class _Edits:
    text: str
    replaced: list[tuple[int, int, str]] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)

    def blank(self, start: int, end: int, keep: str = "") -> None:
        filler = re.sub(r"[^\n]", " ", self.text[start:end])
        self.replaced.append((start, end, keep + filler[len(keep) :]))

    def result(self) -> Iterator[Batch]:
        pieces, position = [], 0
        for start, end, new in sorted(self.replaced):
            if start >= position:
                pieces += [self.text[position:start], new]
                position = end
        text = "".join(pieces) + self.text[position:]
        for start, end in zip([0, *self.cuts], [*self.cuts, len(text)], strict=True):
            if not text[start:end].isspace() and start < end:
                yield Batch(start, text[start:end])


def batches(text: str, rules: Rules) -> list[Batch]:
    """The pieces that the client sends, each of which ends any statement in it."""
    if rules.client not in _GRAMMARS or _CHEAP_TESTS.get(rules.client, "") not in text:
        return [Batch(0, text)]
    hiding, commands = _GRAMMARS[rules.client]
    edits = _Edits(text)
    delimiter, position, statement_start, in_version = "", 0, 0, False
    in_block = False
    while True:
        endings = rf"|(?P<batch_end>{re.escape(delimiter)})" if delimiter else ""
        endings += r"|(?P<version_end>\*/)" if in_version else ""
        pattern = re.compile(rf"{commands}{endings}|(?P<hidden>{hiding})|(?P<semicolon>;)", _FLAGS)
        match = pattern.search(text, position)
        if match is None:
            return list(edits.result())
        kind, start, position = match.lastgroup, match.start(), max(match.end(), match.start() + 1)
        pending = text[statement_start:start].strip() if start - statement_start < 400 else "…"
        if kind == "hidden":
            statement_start = statement_start if pending or match[0][0] in "'\"" else position
            continue
        if kind == "semicolon":
            in_block = in_block or (
                rules.client == "sqlplus" and bool(_BLOCK.match(text, statement_start))
            )
        elif kind == "first" and (pending or in_block):
            position = start + len(match[0]) - len(match[0].lstrip()) + 1
            continue
        elif kind in ("versioned", "version_end"):
            in_version = kind == "versioned"
            edits.blank(start, position)
            continue
        else:
            in_block = in_block and kind != "batch"
            delimiter = (
                match["mark"].removeprefix(";") and match["mark"]
                if kind == "delimiter"
                else delimiter
            )
            _replace_command(edits, match, kind or "")
        statement_start = position


_BLOCK = re.compile(
    r"\s*(?:declare|begin|<<|create\s+(?:or\s+replace\s+)?(?:\w*editionable\s+)?"
    r"(?:procedure|function|package|trigger|type))\b",
    re.IGNORECASE,
)


def _replace_command(edits: _Edits, match: re.Match[str], kind: str) -> None:
    start, end = match.span()
    command = match[0].lstrip().lower()
    if command.startswith(("\\copy", "exec")):
        edits.blank(start, start + match[0].startswith("\\"))
        edits.cuts += [start, end]
    elif kind in ("batch", "batch_end", "delimiter"):
        edits.blank(start, end)
        edits.cuts.append(end)
    else:
        edits.blank(start, end, ";" if command.startswith("\\g") else "")
