"""The hooks of a node that may change data. A grant or an index changes none."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

from lineal.sources.dbt.artifacts import Json, project_settings
from lineal.sources.dbt.file_configs import HOOKS, inline_hooks, listed
from lineal.sources.dbt.manifest import config_of, has_table
from lineal.sources.dbt.sides import State
from lineal.sources.dbt.spans import assignments, jinja_words

_OF_A_RUN = ("on-run-start", "on-run-end")
_PRIVILEGES = re.compile(r"\b(?:grant|revoke)\s[\w\s,]*?\bon\b", re.IGNORECASE)
_WRITE = re.compile(
    r"\b(?:insert|delete|update(?!\s+statistics)|merge|truncate|rename|swap|copy|load"
    r"|(?<!%\s)call|exec|execute\s+immediate|drop(?!\s+(?:index|constraint))|(?:alter|add)\s+column"
    r"|create\s+(?:or\s+replace\s+)?(?:table|view))\s",
    re.IGNORECASE,
)
_CALL_AS_STATEMENT = re.compile(r"(?:^|;|%\})\s*\{\{-?\s*(?:\w+\.)?(\w+)\s*\(")
_WITHOUT_EFFECT = (
    "ref",
    "source",
    "var",
    "env_var",
    "is_incremental",
    "log",
    "return",
    "run_query",
)

# When it runs, and its template.
Hook = tuple[str, str]


class Hooks:
    def __init__(self, state: State) -> None:
        self._state = state

    def of(self, item: Json) -> list[Hook]:
        """Those of `config()` are taken as written, since a manifest has what they came to."""
        if not has_table(item) or item["resource_type"] == "source":
            return []
        found, stated = [], self._state.stated.get(item["unique_id"])
        for when in HOOKS:
            inline = inline_hooks(item.get("raw_code") or "", when)
            outer = listed(config_of(stated or item).get(when))
            outer = outer if stated else outer[: max(len(outer) - len(inline), 0)]
            found += [(when, _sql(hook)) for hook in (*outer, *inline)]
        return found + [hook for hook in self._of_runs if item["name"] in re.split(r"\W", hook[1])]

    def writing(self, hooks: list[Hook], item: Json) -> list[str]:
        """Each with the text of all that it uses."""
        whole = ((when, self._with_parts(sql, item.get("raw_code") or "")) for when, sql in hooks)
        return [" ".join([when, *text.split()]) for when, text in whole if self._may_write(text)]

    def _with_parts(self, sql: str, template: str) -> str:
        texts, assigned, seen = [sql], assignments(template), set[str]()
        for text in texts:
            for word in sorted(jinja_words(text) - seen):
                seen.add(word)
                texts += [*assigned.get(word, ()), *self._macros.get(word, ())]
        return "\n".join(texts)

    def _may_write(self, text: str) -> bool:
        """A macro whose text is not at hand may do anything."""
        is_unknown = set(_CALL_AS_STATEMENT.findall(text)) - {*self._macros, *_WITHOUT_EFFECT}
        return bool(is_unknown or _WRITE.search(_PRIVILEGES.sub("", text)))

    @cached_property
    def _macros(self) -> dict[str, list[str]]:
        found, manifest = defaultdict(list), self._state.manifest
        for _, macro in sorted(manifest.macros.items()):
            if macro["package_name"] not in ("dbt", f"dbt_{manifest.settings.dialect}"):
                found[macro["name"].partition("__")[2] or macro["name"]].append(macro["macro_sql"])
        return found

    @cached_property
    def _of_runs(self) -> list[Hook]:
        state = self._state
        if state.side.folder:
            settings = project_settings(state.side.folder)
            return [(when, _sql(hook)) for when in _OF_A_RUN for hook in listed(settings.get(when))]
        nodes = (state.built.data.get("nodes") or {}).values()
        own = [node for node in nodes if node.get("package_name") == state.built.project]
        return [
            (w, _sql(n.get("raw_code"))) for w in _OF_A_RUN for n in own if w in n.get("tags", ())
        ]


def _sql(hook: Any) -> str:
    return str(hook.get("sql", "") if isinstance(hook, dict) else hook)
