"""MySQL's character sets, as Python knows them."""

import codecs

from mysql_mimic.charset import CharacterSet, Collation

from lineal.virtual.gateway.seam import SqlError

UTF8 = "utf-8"
BINARY = 63
_UTF8_COLLATION = 45
_CODECS = {
    "latin1": "cp1252",
    "latin7": "iso8859-13",
    "koi8r": "koi8-r",
    "koi8u": "koi8-u",
    "macce": "mac-latin2",
}


def charset_of(collation: int) -> str:
    """One that is newer than mysql-mimic's list is of Unicode."""
    try:
        name = Collation(collation).charset.name
    except (ValueError, KeyError):
        return "utf8mb4"
    return name


def codec_of(charset: str | None) -> str:
    """No character set, or `binary`, asks for text as it is held."""
    try:
        return codecs.lookup(_CODECS.get(charset or "", charset or UTF8)).name
    except LookupError:
        return UTF8


def collation_of(charset: str) -> int:
    if codec_of(charset) == UTF8 or charset not in CharacterSet.__members__:
        return _UTF8_COLLATION
    return int(CharacterSet[charset].default_collation)


def decoded(data: bytes, charset: str) -> str:
    try:
        return data.decode(codec_of(charset))
    except UnicodeDecodeError:
        raise SqlError(f"The text is not valid {charset}.", 1300) from None
