"""Macros that a change has made unreadable, or has taken from their callers."""

import re

from lineal.model.errors import LinealError
from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.macros import calls_in, macros_in
from lineal.sources.dbt.sides import State
from lineal.sources.dbt.spans import assignments
from lineal.sql.word_sets import word_set

_OWN_BLOCK = re.compile(r"(\{%[-+]?\s*(?:end)?)(?:data_)?test\b")
_MATERIALIZATION = re.compile(
    r"(\{%[-+]?\s*)(?:(end)materialization|materialization\s[^%]*?(?=-?%\}))"
)
# dbt's own take over when a project stops overriding them. Without a manifest nothing lists them.
_BUILT_IN = word_set(
    "ref source config var is_incremental current_timestamp dateadd datediff date_trunc last_day "
    "concat hash safe_cast split_part listagg any_value bool_or date_spine generate_series "
    "generate_schema_name generate_alias_name generate_database_name "
    "test_unique test_not_null test_accepted_values test_relationships"
)


def note_unreadable_macros(base: State, head: State) -> None:
    """Their callers keep the base's macros, so that only the file itself is reported."""
    known, old = set(base.macro_files.values()), base.manifest.macros
    for file, text in head.macro_files.items():
        if text not in known and (reason := _fault_in(text)):
            head.failures[file] = LinealError(reason, "Correct its Jinja.")
            garbled = macros_in(text, head.manifest.project)
            own = head.manifest.macros
            own |= {key: macro for key, macro in old.items() if key in garbled or key not in own}


def _fault_in(text: str) -> str:
    from lineal.sources.dbt.rendering import syntax_error

    text = _OWN_BLOCK.sub(r"\1macro", text)
    text = _MATERIALIZATION.sub(lambda m: m[1] + ("endmacro" if m[2] else "macro m() "), text)
    error = syntax_error(re.sub(r"(\{%[-+]?\s*(?:end)?)docs\b[\w\s]*", r"\1raw ", text))
    return f"Its Jinja does not parse, at line {error.lineno}: {error.message}" if error else ""


class LostMacros:
    def __init__(self, base: State, head: State) -> None:
        self._project = project = head.manifest.project
        old, new = (
            {(m["package_name"], m["name"]): m for m in s.manifest.macros.values()}
            for s in (base, head)
        )
        self._own = {name: m["macro_sql"] for (home, name), m in new.items() if home == project}
        remaining = {name for home, name in new if home in (project, "dbt")} | _BUILT_IN
        self._lost = {name for home, name in old if home == project} - remaining

    def called_by(self, item: Json, hooks: list[str]) -> list[str]:
        """Also through the project's other macros."""
        if not self._lost or item.get("package_name") != self._project:
            return []
        test = item.get("test_metadata") or {}
        is_own_test = test and test.get("namespace") in (None, "", self._project)
        texts = [item.get("raw_code") or "", *hooks]
        texts += [f"{{{{ test_{test['name']}() }}}}"] if is_own_test else []
        called: set[str] = set()
        for text in texts:
            names = {name for space, name in calls_in(text) if space in ("", self._project)}
            names -= called | assignments(text).keys()
            called |= names
            texts += [self._own[name] for name in names if name in self._own]
        return sorted(called & self._lost)
