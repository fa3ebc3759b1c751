"""Users' text in Markdown, as GitHub and GitLab read it.

Both look for mentions and references after backslashes are gone, so only code is left alone.
"""

import re
from itertools import groupby

from lineal.model.phrases import shortened

_LONGEST_NAME, _LONGEST_PROSE, _LONGEST_LINE, _MOST_LINES = 200, 400, 240, 8
_WORD = re.compile(r"(`[^`]+`|\S+?)([.,:;]?)(?: |$)")
_PLAIN = re.compile(r"\(?(?!www$)([^\W\d_]+(['-][^\W\d_]+)*|\d{1,3}(,\d{3})*)\)?")


def code(words: str, longest: int = _LONGEST_NAME) -> str:
    words = shortened(_printable(words).strip(), longest) or " "
    ticks = "`" * (max(map(len, re.findall("`+", words)), default=0) + 1)
    space = " " * ("`" in words)
    return f"{ticks}{space}{words}{space}{ticks}"


def prose(sentence: str) -> str:
    """Plain words stay as they are, and the others become code."""
    words = _WORD.findall(shortened(" ".join(_printable(sentence).split()), _LONGEST_PROSE))
    parts = []
    for is_plain, group in groupby(words, lambda word: bool(_PLAIN.fullmatch(word[0]))):
        *first, (last, mark) = group
        run = " ".join([*(_unquoted(word) + its for word, its in first), _unquoted(last)])
        parts.append((run if is_plain else code(run, _LONGEST_PROSE)) + mark)
    return " ".join(parts)


def fenced_diff(before: str | None, after: str | None) -> str:
    """Each line starts with a sign, so none can close the fence or be a GitLab quick action."""
    lines = [*_signed("-", before or ""), *_signed("+", after or "")]
    return "\n".join(["```diff", *lines, "```"]) if lines else ""


def folded(title: str, body: str) -> str:
    return body and f"<details><summary>{title}</summary>\n\n{body}\n\n</details>"


def _signed(sign: str, sql: str) -> list[str]:
    lines = sql.strip().splitlines()
    longest = _LONGEST_LINE * _MOST_LINES // min(max(len(lines), 1), _MOST_LINES)
    shown = [shortened(_printable(line), longest) for line in lines[:_MOST_LINES]]
    rest = [f"… {len(lines):,} lines in all"] * (len(lines) > _MOST_LINES)
    return [f"{sign} {line}" for line in shown + rest]


def _unquoted(word: str) -> str:
    return word[1:-1] if re.fullmatch("`[^`]+`", word) else word


def _printable(words: str) -> str:
    return words if words.isprintable() else "".join(c if c.isprintable() else " " for c in words)
