"""Client variables, which are pasted into the text: `${x}`, `$(x)`, `&x` and psql's `:x`."""

import re
from collections.abc import Mapping
from typing import Any

from lineal.sql.dialects import Rules
from lineal.sql.naming import UNKNOWN_MARK

_VALUE = r"[ \t]*(?P<value>[^\n;]*)"
_BRACES = r"\$\{(?:(?:hivevar|hiveconf|var|env|system):)?(?P<braced>[\w.]+)\}"
_GRAMMARS = {
    "psql": (
        rf"^[ \t]*\\set[ \t]+(?P<defined>\w+){_VALUE}",
        r"(?<![:\w]):(?P<quote>['\"]?)(?P<used>[a-z_]\w*)(?P=quote)",
    ),
    "sqlcmd": (rf"^[ \t]*:setvar[ \t]+(?P<defined>\w+){_VALUE}", r"\$\((?P<used>\w+)\)"),
    "sqlplus": (
        rf"^[ \t]*def(?:ine)?[ \t]+(?P<defined>\w+)[ \t]*={_VALUE}",
        r"&&?(?P<used>\w+)\.?",
    ),
    "snowsql": (
        rf"^[ \t]*!define[ \t]+(?P<defined>\w+)[ \t]*={_VALUE}",
        r"&\{?(?P<used>[a-z_]\w*)\}?",
    ),
    "hive": (
        rf"^[ \t]*set[ \t]+(?:hivevar:|hiveconf:)?(?P<defined>[\w.]+)[ \t]*={_VALUE}",
        r"(?P<used>(?!))",
    ),
}
_MARKERS = {"psql": ":", "sqlcmd": "$(", "sqlplus": "&", "snowsql": "&"}
_NOTHING = ("(?P<defined>(?!))(?P<value>)", "(?P<used>(?!))")


def substituted(text: str, rules: Rules, variables: Mapping[str, Any]) -> str:
    """Lines keep their numbers. An unknown value is marked, except where it may be plain SQL."""
    marker = _MARKERS.get(rules.client)
    if "${" not in text and not (marker and marker in text):
        return text
    values = {name.lower(): str(value).replace("\n", " ") for name, value in variables.items()}
    definition, use = _GRAMMARS.get(rules.client, _NOTHING)
    uses = re.compile(f"{_BRACES}|{use}", re.IGNORECASE)

    def paste(match: re.Match[str]) -> str:
        if match.groupdict().get("defined"):
            value = uses.sub(paste, match["value"].strip())[:10_000]
            keeps_quotes = rules.client == "hive"
            values[match["defined"].lower()] = value if keeps_quotes else value.strip("'\"")
            return match[0] if rules.client != "hive" else ""
        name = (match["braced"] or match["used"]).lower()
        quote = match.groupdict().get("quote") or ""
        if name in values:
            return quote + values[name] + quote
        is_bind_parameter = match[0].startswith(":") and not quote
        return match[0] if is_bind_parameter or _in_prose(match) else quote + UNKNOWN_MARK + quote

    return re.sub(f"{definition}|{uses.pattern}", paste, text, flags=re.IGNORECASE | re.MULTILINE)


def _in_prose(match: re.Match[str]) -> bool:
    """`R&D` and `a:'b'` are text; a variable follows a blank, a quote or punctuation."""
    before = match.string[match.start() - 1 : match.start()]
    return match[0][0] in "&:" and before.isalnum()
