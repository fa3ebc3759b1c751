"""Keeps secrets and data out of the audit log, from which nothing can be taken back."""

import re

from lineal.sql.redaction import MASK, redacted, without_credentials

_URL = re.compile(r"://\S+")
_SETTING = re.compile(r"((?:password|passwd|pwd|secret|token|api_?key)=)[^\s;&]+", re.IGNORECASE)
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
# Double quotes too, since SQLite reads them as a string where no column has that name.
_SQL_TOKEN = re.compile(
    r"""(?P<comment>--[^\n]*|/\*.*?(?:\*/|\Z))|(?P<name>`[^`]*`|\[[^\]]*\]|[^\W\d][\w$]*)"""
    r"""|(?:'[^']*'?)+|(?:"[^"]*"?)+|\.?\d[\w.]*""",
    re.DOTALL,
)


def without_secrets(text: str) -> str:
    text = _URL.sub(lambda url: without_credentials(url[0]), _UNSTORABLE.sub("\ufffd", text))
    return _SETTING.sub(rf"\1{MASK}", redacted(text))


def without_literals(sql: str) -> str:
    masked = _SQL_TOKEN.sub(lambda token: token["name"] or (" " if token["comment"] else "?"), sql)
    return " ".join(masked.split())
