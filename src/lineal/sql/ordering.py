"""Guesses, without parsing, which tables a text defines and reads."""

import re
from collections import Counter
from collections.abc import Sequence
from posixpath import basename, splitext

from lineal.schemas.settle import Order

_NAME = r"((?:[\w$#-]++|\"[^\"\n]*+\"|`[^`\n]*+`|\[[^\]\n]*+\]|\.)++)"
# A pattern that starts with letters is found several times as fast as one that starts with \b.
_DEFINES = re.compile(
    r"create(?<!\wcreate)\b[\w\s]{0,40}?\b(?:table|view|function|proc(?:edure)?)\s+"
    rf"(?:if not exists\s+)?{_NAME}"
)
_BEFORE_READS = ("from", "join", "into", "update", "using", "exec", "call")
_READ_WORD = "|".join(rf"{word}(?<!\w{word})" for word in _BEFORE_READS)
_READS = re.compile(rf"(?:{_READ_WORD})\s+{_NAME}")
_WORDS = re.compile(r"[\w$]+")


def guess_order(sql: str, query_name: str) -> Order:
    text = sql.lower()
    defines = {_leaf(name) for name in _DEFINES.findall(text)} or {_leaf(query_name.lower())}
    return Order(sorted(defines), sorted({_leaf(name) for name in _READS.findall(text)} - defines))


def query_names(files: Sequence[str]) -> dict[str, str]:
    """What a bare SELECT in each file would define: its stem, or its path if that is shared."""
    stems = {file: _stem(file) for file in files}
    uses = Counter(map(str.lower, stems.values()))
    return {
        file: stem
        if uses[stem.lower()] == 1
        else ".".join(filter(_is_folder_name, (*file.split("/")[:-1], stem)))
        for file, stem in stems.items()
    }


def _stem(file: str) -> str:
    return splitext(basename(file.removesuffix(".j2").removesuffix(".jinja")))[0]


def _is_folder_name(part: str) -> bool:
    return part not in ("", ".", "..")


def words_in(text: str) -> set[str]:
    return set(_WORDS.findall(text.lower()))


def _leaf(name: str) -> str:
    return name.rpartition(".")[2].strip('"`[]')
