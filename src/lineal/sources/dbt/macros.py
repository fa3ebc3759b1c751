"""Macros as files hold them, and whom they pass something on to."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.spans import jinja_of, jinja_words

DISPATCHED = "_dispatched"
_MACRO = re.compile(r"\{#.*?#\}|\{%-?\s*(macro|test)\s+(\w+).*?\{%-?\s*end\1\s*-?%\}", re.DOTALL)


_CALL = re.compile(r"(?:\b(\w+)\s*\.\s*)?\b(\w+)\s*\(")
_DISPATCH = re.compile(r"""\badapter\.dispatch\s*\(\s*(?:macro_name\s*=\s*)?['"](\w+)""")
_NEEDS_WAREHOUSE = re.compile(r"\b(?:adapter\.(?!dispatch\b)|run_query|statement\s*\(|graph\.)")
_OURS = ("ref", "source", "config", "var", "env_var", "is_incremental", "return")


class Library:
    """The macros that can run without dbt."""

    def __init__(self, macros: Mapping[str, Json], project: str, dialect: str) -> None:
        self._project, self._dialect = project, dialect
        self._texts = {(m["package_name"], m["name"]): m["macro_sql"] for m in macros.values()}

    def needed_by(self, template: str, package: str | None) -> str:
        """As Jinja that hands each to `_define`, with the name that calls it."""
        found: dict[tuple[str, str], str] = {}
        queue = [(template, package or self._project)]
        for text, home in queue:
            for called, key in self._calls(text, home):
                if called not in found and self._can_run(key, set()):
                    found[called] = self._texts[key]
                    queue.append((self._texts[key], key[0]))
        return "".join(
            re.sub(r"(macro\s+)\w+", rf"\g<1>_macro{index}", text, count=1)
            + f"{{% do _define('{space}', '{name}', _macro{index}) %}}"
            for index, ((space, name), text) in enumerate(found.items())
        )

    def _calls(self, text: str, home: str) -> Iterator[tuple[tuple[str, str], tuple[str, str]]]:
        """How each macro is called, and its package and name."""
        packages = (self._project, *{home} - {"dbt"}, f"dbt_{self._dialect}", "dbt")
        for space, name in calls_in(text):
            keys = ((package, name) for package in ([space] if space else packages))
            if name not in _OURS and (key := next(filter(self._texts.get, keys), None)):
                yield (space, name), key
        for name in _DISPATCH.findall(text):
            kinds = (self._dialect, *["postgres"] * (self._dialect == "redshift"), "default")
            keys = ((package, f"{kind}__{name}") for package in packages for kind in kinds)
            if key := next(filter(self._texts.get, keys), None):
                yield (DISPATCHED, name), key

    def _can_run(self, key: tuple[str, str], seen: set[tuple[str, str]]) -> bool:
        """Half of a package's macro would give nonsense, where the project's own gives much."""
        text = self._texts[key]
        if _NEEDS_WAREHOUSE.search(text) or not re.match(r"\s*\{%-?\s*macro", text):
            return False
        seen.add(key)
        inner = (each for _, each in self._calls(text, key[0]) if each not in seen)
        return key[0] == self._project or all(self._can_run(each, seen) for each in inner)


def calls_in(text: str) -> list[tuple[str, str]]:
    """The package, if one is written, and the name of each thing that its Jinja calls."""
    return list(dict.fromkeys(_CALL.findall(jinja_of(text))))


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
