"""Superset's Jinja, rendered as if every filter had a value, so that optional parts are read."""

import re
from collections.abc import Mapping
from typing import Any

from lineal.model.problems import Code
from lineal.sources.bi.model import Flaw
from lineal.sql.inputs import has_template_tags
from lineal.sql.naming import UNKNOWN_MARK

_ELSE = re.compile(r"\{%[-+]?\s*(?:else|elif)\b")
_HINT = "Give its variables in the dataset's template parameters, or add edges with `lineal link`."
_VIEWER = ("current_user_id", "current_username", "current_user_email")
_CONTEXT: dict[str, Any] = {
    "filter_values": lambda *_, **__: [UNKNOWN_MARK],
    "url_param": lambda _, default=None, *__, **___: default or UNKNOWN_MARK,
    "cache_key_wrapper": lambda value: value,
    "metric": lambda name, *_, **__: name,
    **dict.fromkeys(_VIEWER, lambda *_, **__: UNKNOWN_MARK),
    **dict.fromkeys(("from_dttm", "to_dttm"), UNKNOWN_MARK),
}


def rendered(sql: str, variables: Mapping[str, Any], owner: str) -> tuple[str, list[Flaw]]:
    if not has_template_tags(sql):
        return sql, []
    from lineal.sql.templates import render

    def prepare(sandbox: Any) -> None:
        sandbox.filters["where_in"] = lambda *_, **__: f"('{UNKNOWN_MARK}')"

    result = render(sql, {**_CONTEXT, **variables}, prepare)
    doubts = [doubt for doubt, _ in result.doubts]
    if not doubts and _ELSE.search(sql):
        doubts.append("Only one branch of each condition is read")
    return result.sql, [Flaw(Code.TEMPLATE, f"{each}, in {owner}.", _HINT) for each in doubts]
