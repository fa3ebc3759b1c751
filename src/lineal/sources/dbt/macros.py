"""Macros as files hold them, and whom they pass something on to."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.spans import jinja_words

_MACRO = re.compile(r"\{#.*?#\}|\{%-?\s*(macro|test)\s+(\w+).*?\{%-?\s*end\1\s*-?%\}", re.DOTALL)


def macros_in(text: str, package: str) -> Json:
    named = ((f"test_{m[2]}" if m[1] == "test" else m[2], m[0]) for m in _MACRO.finditer(text))
    return {
        f"macro.{package}.{name}": {"name": name, "macro_sql": sql, "package_name": package}
        for name, sql in named
        if name
    }


def differing(old: Mapping[str, Json], new: Mapping[str, Json]) -> set[str]:
    """The names of those that only one has, or that have another text."""

    def text(macros: Mapping[str, Json], key: str) -> str:
        return str(macros.get(key, {}).get("macro_sql", "")).replace("\r\n", "\n")

    every = {**old, **new}
    return {n for key in every if text(old, key) != text(new, key) for n in _names(every[key])}


def with_users(words: Iterable[str], macros: Iterable[Json]) -> set[str]:
    """These words, and the names of the macros that come to use one."""
    found = set(words)
    waiting = list(macros) if found else []
    while users := [each for each in waiting if not found.isdisjoint(_words(each["macro_sql"]))]:
        found.update(name for each in users for name in _names(each))
        done = set(map(id, users))
        waiting = [each for each in waiting if id(each) not in done]
    return found


def _names(macro: Json) -> set[str]:
    """`duckdb__f` is called as `f`."""
    return {macro["name"], macro["name"].partition("__")[2] or macro["name"]}


@lru_cache(4096)
def _words(sql: str) -> set[str]:
    return jinja_words(sql)
