"""Client variables, which are pasted into the text: `${x}`, `$(x)`, `&x` and psql's `:x`."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.rules import Rules

_MAX_VALUE_CHARS = 10_000
_FLAGS = re.IGNORECASE | re.MULTILINE
_NEVER = "(?!)"
_VALUE = r"[ \t]*(?P<value>[^\n;]*)"
_BRACES = r"\$\{(?:(?:hivevar|hiveconf|var|env|system):)?(?P<braced>[\w.]+)\}"
_BEFORE_TABLE = re.compile(
    r"\b(?:from|join|table|view|exists|insert into|update) \Z", re.IGNORECASE
)
_LONGEST_BEFORE_TABLE = len("insert into ")


class _Grammar(NamedTuple):
    """A text with none of the `signs` is left alone."""

    signs: tuple[str, ...] = ()
    definition: str = f"(?P<defined>{_NEVER})(?P<value>)"
    use: str = f"(?P<used>{_NEVER})"
    keeps_quotes: bool = False
    # A command with a `path` and a `table`, which is read as the COPY that it amounts to.
    load: str = ""


_GRAMMARS = {
    "psql": _Grammar(
        (":",),
        rf"^[ \t]*+\\set[ \t]+(?P<defined>\w+){_VALUE}",
        r"(?<![:\w]):(?P<quote>['\"]?)(?P<used>[a-z_]\w*)(?P=quote)",
    ),
    "sqlcmd": _Grammar(
        ("$(",), rf"^[ \t]*+:setvar[ \t]+(?P<defined>\w+){_VALUE}", r"\$\((?P<used>\w+)\)"
    ),
    "sqlplus": _Grammar(
        ("&",),
        rf"^[ \t]*+def(?:ine)?[ \t]+(?P<defined>\w+)[ \t]*={_VALUE}",
        r"&&?(?P<used>\w+)\.?",
    ),
    "snowsql": _Grammar(
        ("&", "<%"),
        rf"^[ \t]*+!define[ \t]+(?P<defined>\w+)[ \t]*={_VALUE}",
        r"(?:&\{ ?|(?<!\w)&|<% ?(?:ctx\.env\.)?)(?P<used>[a-z_]\w*)(?: ?\}| ?%>)?",
    ),
    "hive": _Grammar(
        definition=r"(?:\A|(?<=;))(?:\s|--[^\n]*)*+set\s+(?:hivevar:|hiveconf:)?"
        r"(?P<defined>[\w.]+)\s*=(?P<value>[^;]*)",
        keeps_quotes=True,
    ),
    "dot": _Grammar(
        load=r"^\.import(?:[ \t]+--?(?:(?:skip|schema)[ \t]+)?\w+)*+[ \t]+"
        r"(?P<quote>['\"]?)(?P<path>[^'\"\n]+?)(?P=quote)[ \t]+(?P<table>[^\s-]\S*)[^\n]*"
    ),
}


def substituted(text: str, rules: Rules, variables: Mapping[str, Any]) -> str:
    """Lines keep their numbers. An unknown value is marked, except where it may be plain SQL."""
    grammar = _GRAMMARS.get(rules.client, _Grammar())
    if grammar.load:
        text = re.sub(grammar.load, r"COPY \g<table> FROM '\g<path>';", text, flags=_FLAGS)
    if not any(sign in text for sign in ("${", *grammar.signs)):
        return text
    values = {name.lower(): _one_line(str(value)) for name, value in variables.items()}
    uses = re.compile(f"{_BRACES}|{grammar.use}", _FLAGS)

    def paste(match: re.Match[str]) -> str:
        if not match.groupdict().get("defined"):
            return _value(match, values)
        pasted = uses.sub(paste, match["value"])
        value = _one_line(pasted) if len(pasted) <= _MAX_VALUE_CHARS else UNKNOWN_MARK
        values[match["defined"].lower()] = value if grammar.keeps_quotes else value.strip("'\"")
        return match[0].removesuffix(match["value"]) + pasted

    return re.sub(f"{grammar.definition}|{uses.pattern}", paste, text, flags=_FLAGS)


def _one_line(value: str) -> str:
    return re.sub(r"(?:\s--[^\n]*)?\n", " ", value).strip()


def _value(use: re.Match[str], values: Mapping[str, str]) -> str:
    name = (use["braced"] or use["used"]).lower()
    quote = use.groupdict().get("quote") or ""
    if name in values:
        return quote + values[name] + quote
    return use[0] if _may_be_sql(use, quote) else quote + UNKNOWN_MARK + quote


def _may_be_sql(use: re.Match[str], quote: str) -> bool:
    """`R&D` is text, and `:day` is a bind parameter unless a table must stand there."""
    before = use.string[max(use.start() - _LONGEST_BEFORE_TABLE, 0) : use.start()]
    if use[0].startswith(":"):
        return not quote and not _BEFORE_TABLE.search(before)
    return use[0].startswith("&") and before[-1:].isalnum() and not use[0].endswith((".", "}"))
