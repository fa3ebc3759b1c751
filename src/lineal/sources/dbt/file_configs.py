"""A node's config, as dbt_project.yml and its own `config()` state it."""

import ast
import re
import warnings
from collections.abc import Sequence
from typing import Any

from lineal.sources.dbt.artifacts import Json

# Stands for a value that only dbt can work out.
COMPUTED = "{{ }}"
_CONFIG = re.compile(r"\{#.*?#\}|\bconfig\s*(\(.*?\))\s*-?\}\}", re.DOTALL)
_WORDS = {"true": True, "false": False, "none": None}


def folder_config(settings: Json, steps: Sequence[str]) -> Json:
    level, config = settings, dict[str, Any]()
    for step in (*steps, ""):
        plain = {
            k.lstrip("+"): v for k, v in level.items() if k[:1] == "+" or not isinstance(v, dict)
        }
        config = layered(config, plain)
        level = mapping(level.get(step))
    return config


def layered(under: Json, over: Json) -> Json:
    return under | over | {"tags": [*listed(under.get("tags")), *listed(over.get("tags"))]}


def inline_config(code: str) -> Json:
    config: Json = {}
    for call in filter(None, _CONFIG.findall(code)):
        for name, value in _arguments(call).items():
            config[name] = value if config.get(name, value) == value else COMPUTED
    return config


def _arguments(call: str) -> Json:
    """Jinja's literals are nearly Python's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("f" + call.replace("\n", " ").replace("~", "+"), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return dict.fromkeys(re.findall(r"(\w+)\s*=", call), COMPUTED)
    if not isinstance(tree, ast.Call):
        return {}
    named = {each.arg: _value(each.value) for each in tree.keywords if each.arg}
    return (mapping(_value(tree.args[0])) if tree.args else {}) | named


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None):
            return node.value
        case ast.Name(id=word):
            return _WORDS.get(word, COMPUTED)
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [*map(_value, items)]
        case ast.Dict(keys=keys, values=values):
            return {str(_value(k)): _value(v) for k, v in zip(keys, values, strict=True)}
    return COMPUTED


def is_computed(value: Any) -> bool:
    return "{{" in str(value) or "{%" in str(value)


def constant(value: Any) -> str:
    """Nothing for a value that is itself a template."""
    return "" if value is None or "{" in str(value) else str(value)


def mapping(value: Any) -> Json:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def named(value: Any) -> list[Json]:
    return [
        each | {"name": str(each["name"])}
        for each in listed(value)
        if isinstance(each, dict) and "name" in each
    ]
