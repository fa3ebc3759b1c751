"""Runs a tool by its name. This needs no SDK, so a server's workers can do it."""

from collections.abc import Callable, Mapping
from typing import Any

from lineal.api.client import Lineal
from lineal.mcp import finding, following, judging
from lineal.mcp.bounds import Draft, Json, bounded

_MOST_ITEMS = 500
_EVERY: tuple[Callable[..., Draft], ...] = (
    *(finding.search, finding.show, following.impact, following.trace),
    *(judging.trust, judging.why, judging.usage, following.sql_lineage, finding.tagged),
    judging.who_saw,
)
TOOLS = {tool.__name__: tool for tool in _EVERY}


def answer(lineal: Lineal, tool: str, arguments: Mapping[str, Any]) -> Json:
    draft = TOOLS[tool](lineal, **arguments)
    draft.limit = min(draft.limit or _MOST_ITEMS, _MOST_ITEMS)
    return bounded(draft)
