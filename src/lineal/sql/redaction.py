"""Keeps passwords and keys out of the names, expressions and messages that are shown."""

import re

MASK = "***"

# Azure's `container@account` has no colon, and is part of the name.
_URL_USER = re.compile(
    r"(?<=://)[^\s'\"/:@]*+:(?!\d+/)[^\s'\"]{0,200}@|(?<=:thin:)[^\s'\"@]++(?=@)"
)
_SECRET_WORD = (
    r"password|passwd|pwd|secret|token|credentials?|signature|\bsig|"
    r"(?:access|account|api|master)_?key"
)
# In a connection string there is no blank or quote after the sign, as there is in a comparison.
_SETTING = re.compile(rf"((?:{_SECRET_WORD})\w{{0,20}}=)[^\s;&'\"]+", re.IGNORECASE)
_QUOTED_OPTION = re.compile(
    r"((?:password|secret|credentials|identified by|(?:access|master|api)_?key|aws_key"
    r"|(?:session|sas|aws)_token)\w{0,20}(?:\s*=>?\s*|\s+)')[^']*",
    re.IGNORECASE,
)
_CONNECTORS = (
    "s3|s3cluster|gcs|azureblobstorage|deltalake|iceberg|hudi|remote|remotesecure|mysql"
    "|postgresql|mongodb|openrowset"
)
_CONNECTING_CALL = re.compile(rf"\b({_CONNECTORS})(\s*\(\s*N?'[^']*')([^()]*)", re.IGNORECASE)
# Every match of those three holds one of these, and plain words are far quicker to look for.
_SIGNS = re.compile(f"passw|pwd|secret|token|credential|sig|key|identified|{_CONNECTORS}")
_STRING = re.compile(r"'[^']*'?")


def redacted(text: str) -> str:
    if "@" in text:
        text = _URL_USER.sub("", text)
    if "'" in text or '"' in text or "?" in text:
        if not _SIGNS.search(text.lower()):
            return text
        text = _SETTING.sub(_masked_setting, text)
        text = _QUOTED_OPTION.sub(_masked_setting, text)
        text = _CONNECTING_CALL.sub(_masked_arguments, text)
    return text


def repeats_masking(edited: str, original: str) -> bool:
    """Whether an edit of the text as it is shown still has a place where a secret was taken out."""
    shown = redacted(original)
    changed = set(_STRING.findall(shown)) - set(_STRING.findall(original))
    has_mask = shown != original and edited.count(MASK) > original.count(MASK)
    return has_mask or not changed.isdisjoint(_STRING.findall(edited))


def _masked_setting(match: re.Match[str]) -> str:
    return match[1] + MASK


def _masked_arguments(match: re.Match[str]) -> str:
    return match[1] + match[2] + _STRING.sub(f"'{MASK}'", match[3])


def without_credentials(location: str) -> str:
    """A path or URL without its user, and without the parameters after it."""
    return re.sub(r"[?;][^/?;]*=.*", "", _URL_USER.sub("", location), flags=re.DOTALL)
