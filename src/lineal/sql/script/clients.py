"""What a command-line client or a migration tool does to a script before the server sees it.

Commands are blanked out, not removed, so that every position stays true.
"""

import re
from functools import lru_cache
from typing import NamedTuple

from lineal.sql.rules import Rules

_FLAGS = re.IGNORECASE | re.MULTILINE
# What never ends runs to the end of the text; failing instead would scan the text again and again.
_BLOCK_COMMENT = r"/\*(?s:.*?)(?:\*/|\Z)"
_COMMENTS = rf"--[^\n]*|{_BLOCK_COMMENT}"
_STRING = r"'[^']*+'"
_ESCAPED_STRING = r"'(?:[^'\\]++|\\(?s:.))*+(?:'|\Z)"
_QUOTED = r'"[^"]*+"'
_ESCAPED_QUOTED = _ESCAPED_STRING.replace("'", '"')
_DOLLARS = r"(?<![\w$])\$(?P<tag>\w*)\$(?s:.*?)(?:\$(?P=tag)\$|\Z)"
_Q_STRING = r"\bn?q'(?:[\[{(<](?s:.*?)(?:[\]})>]'|\Z)|(?P<q>\S)(?s:.*?)(?:(?P=q)'|\Z))"
# A dump's rows after the first hold no lineage, and their tokens would fill the memory.
_LITERAL_ROWS = rf"(?<=\))(?:,\s?\((?:[-\d.,]++|NULL|{_ESCAPED_STRING})++\)){{20,}}+"
_SQLPLUS_COMMANDS = (
    "set|prompt|pro|spool|spo|rem|remark|whenever|define|def|undefine|undef|column|col|connect|conn"
    "|disconnect|disc|show|sho|exit|quit|accept|acc|variable|var|print|ttitle|btitle|break|compute"
    "|clear|host|pause|start|timing|desc|describe|startup|shutdown"
)
_PLSQL_BLOCK = re.compile(
    r"\s*(?:declare|begin|<<|create\s+(?:or\s+replace\s+)?(?:\w*editionable\s+)?"
    r"(?:procedure|function|package|trigger|type\s+body))\b",
    re.IGNORECASE,
)
_NOT_BLANK = re.compile(r"\S")
_DOWN_SECTION = re.compile(
    r"^(?:--|#)[ \t-]*+(?:\+goose down|\+migrate down|migrate:down|//@undo|!downs)\b"
    r"(?s:.*?)(?=^(?:--|#)[ \t-]*+(?:\+goose up|\+migrate up|migrate:up|!ups)\b|\Z)",
    _FLAGS,
)


class _Client(NamedTuple):
    """Patterns for what hides a command, and for the commands.

    The name of a command's group says what becomes of it:

    batch      ends a batch
    alone      is a batch of its own
    first      is blanked if it starts a statement, and is SQL otherwise
    always     is blanked
    ends       ends a statement
    captures   ends a query whose row goes into variables, and stays as its last words
    generated  runs the rows of the query before it as SQL
    versioned  opens a comment whose inside is run
    delimiter  sets what ends a batch
    """

    hiding: str
    commands: str
    # A text without this has no commands.
    sign: str = ""
    # The start of a batch in which semicolons do not end the statement.
    block: re.Pattern[str] | None = None


_CLIENTS = {
    "psql": _Client(
        rf"{_COMMENTS}|\bE{_ESCAPED_STRING}|{_STRING}|{_QUOTED}|{_DOLLARS}",
        r"(?P<rows>(?<=from )stdin\b[^;\n]*;?(?=\n)(?s:.*?)(?:^\\\.[ \t]*$|\Z))"
        r"|(?P<alone>\\copy\b(?![^\n]*\bstdin\b)[^\n]*)|(?P<generated>\\gexec)"
        r"|(?P<captures>\\gset\b(?:[ \t]+\w+)?)"
        r"|(?P<ends>\\gx?\b[^\n]*)|(?P<always>\\(?=copy\b)|\\[a-z!?][^\n]*)",
        sign="\\",
    ),
    "sqlcmd": _Client(
        rf"{_COMMENTS}|{_STRING}|{_QUOTED}|\[[^\[\]\n]*\]",
        r"(?:^|(?<=;))[ \t]*+(?P<batch>go(?:[ \t]+\d+)?[ \t;]*(?=--|/\*|$))"
        r"|^[ \t]*+(?P<always>(?::[a-z]+\b|!!)[^\n]*)",
    ),
    "sqlplus": _Client(
        rf"{_COMMENTS}|{_Q_STRING}|{_STRING}|{_QUOTED}",
        r"^[ \t]*+(?:(?P<batch>[/.][ \t]*$)"
        r"|(?P<alone>exec(?:ute)?\b(?!\s+immediate)(?:[^\n]*-\n)*[^\n]*)"
        rf"|(?P<first>(?:[@!]|(?:{_SQLPLUS_COMMANDS})\b)(?:[^\n]*[^-\n]-\n)*[^\n]*))"
        r"|(?P<always>(?<!\w)\$(?:(?:els)?if\b[^;]*?\$then|error\b[^;]*?\$end|else|end)\b)",
        block=_PLSQL_BLOCK,
    ),
    "mysql": _Client(
        rf"--[^\n]*|#[^\n]*|{_BLOCK_COMMENT}|{_ESCAPED_STRING}|{_ESCAPED_QUOTED}|`[^`]*+`",
        rf"(?P<always>{_LITERAL_ROWS}|\\\.[^\n]*)|"
        r"(?P<versioned>/\*M?!(?!999999)\d*)|(?P<ends>\\g)"
        r"|(?:^|(?<=;))[ \t]*+(?:(?P<delimiter>delimiter[ \t]*(?P<mark>[^\s\w]\S*))"
        r"|(?P<first>(?:source|tee|notee|warnings|nowarning)\b[^\n]*))",
    ),
    "snowsql": _Client(
        rf"{_COMMENTS}|//[^\n]*|{_ESCAPED_STRING}|{_QUOTED}|{_DOLLARS}",
        r"^[ \t]*+(?P<first>![a-z][^\n]*|(?:put|get)[ \t]+(?:['@]|file:)[^;\n]*"
        r"(?:\n\s*@[^;\n]*)?(?:\n\s*\w+ ?=[^;\n]*)*)",
    ),
    "hive": _Client(
        rf"{_COMMENTS}|{_ESCAPED_STRING}|{_ESCAPED_QUOTED}",
        r"^[ \t]*+(?:(?P<batch>--[ \t]*COMMAND -+)"
        r"|(?P<first>(?:!|%sql\b|(?:dfs|add (?:jar|file|archive)s?|source)\b)[^\n]*))",
    ),
    "dot": _Client(rf"{_COMMENTS}|{_STRING}|{_QUOTED}", r"^(?P<first>\.[a-z][^\n]*)", sign="."),
}
# What is left of a command, where it is not nothing.
_STAND_INS = {"ends": ";", "generated": ";EXEC;", "rows": "stdin;"}


class Batch(NamedTuple):
    start: int
    text: str


def batches(text: str, rules: Rules) -> list[Batch]:
    """The pieces that the client sends, each of which ends any statement in it."""
    text = _DOWN_SECTION.sub(lambda section: _blanked(section[0]), text)
    client = _CLIENTS.get(rules.client)
    if client is None or client.sign not in text:
        return [Batch(0, text)]
    return _Reader(text, client).batches()


def _blanked(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


@lru_cache(maxsize=64)
def _pattern(client: _Client, delimiter: str, in_version: bool) -> re.Pattern[str]:
    endings = rf"|(?P<delimited>{re.escape(delimiter)})" if delimiter != ";" else ""
    endings += r"|(?P<version_end>\*/)" if in_version else ""
    others = f"(?P<hidden>{client.hiding})|(?P<semicolon>;)"
    return re.compile(f"{client.commands}{endings}|{others}", _FLAGS)


class _Reader:
    def __init__(self, text: str, client: _Client) -> None:
        self._text = text
        self._client = client
        self._pieces: list[str] = []
        self._copied = self._position = 0
        self._cuts = [0]
        self._delimiter = ";"
        self._in_version = self._in_block = self._in_statement = False

    def batches(self) -> list[Batch]:
        while match := self._next():
            self._note_sql_before(match.start())
            self._position = match.end()
            self._meet(match, match.lastgroup or "")
        text = "".join(self._pieces) + self._text[self._copied :]
        spans = zip(self._cuts, [*self._cuts[1:], len(text)], strict=True)
        return [Batch(start, text[start:end]) for start, end in spans if text[start:end].strip()]

    def _next(self) -> re.Match[str] | None:
        pattern = _pattern(self._client, self._delimiter, self._in_version)
        return pattern.search(self._text, self._position)

    def _note_sql_before(self, end: int) -> None:
        if not self._in_statement and _NOT_BLANK.search(self._text, self._position, end):
            self._in_statement = True
            block = self._client.block
            self._in_block |= bool(block and block.match(self._text, self._position))

    def _meet(self, match: re.Match[str], kind: str) -> None:
        start, end = match.span(kind)
        if kind == "hidden":
            return
        if kind == "semicolon":
            self._in_statement = False
        elif kind in ("first", "alone") and (self._in_statement or self._in_block):
            self._position, self._in_statement = start + 1, True
        elif kind == "captures" and self._in_statement:
            self._cuts.append(end)
            self._in_statement = False
        elif kind == "alone":
            self._blank(start, start + match[kind].startswith("\\"))
            self._cuts += [start, end]
        elif kind in ("batch", "delimited", "delimiter"):
            self._blank(start, end)
            self._cuts.append(end)
            self._in_statement = self._in_block = False
            self._delimiter = match["mark"] if kind == "delimiter" else self._delimiter
        else:
            self._blank(start, end, _STAND_INS.get(kind, ""))
            self._in_statement &= kind not in _STAND_INS
            self._in_version = kind == "versioned" or (self._in_version and kind != "version_end")

    def _blank(self, start: int, end: int, stand_in: str = "") -> None:
        filler = _blanked(self._text[start:end])
        self._pieces += [self._text[self._copied : start], stand_in, filler[len(stand_in) :]]
        self._copied = end
