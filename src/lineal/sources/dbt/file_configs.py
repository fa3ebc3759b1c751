"""A node's config, as dbt_project.yml and its own `config()` state it."""

import ast
import re
import warnings
from collections.abc import Sequence
from typing import Any

from lineal.sources.dbt.artifacts import Json

# Stands for a value that only dbt can work out.
COMPUTED = "{{ }}"
HOOKS = ("pre-hook", "post-hook")
# A hook's text can hold tags of its own.
_ARGUMENTS = r"""\((?:"(?:\\.|[^"\\])*+"|'(?:\\.|[^'\\])*+'|[^"'])*?\)"""
_CONFIG = re.compile(rf"\{{#.*?#\}}|\bconfig\s*({_ARGUMENTS})\s*-?\}}\}}", re.DOTALL)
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
    """Tags and hooks add up."""
    hooks = {name: [*listed(under.get(name)), *_hooks(over, name)] for name in HOOKS}
    return under | over | hooks | {"tags": [*listed(under.get("tags")), *listed(over.get("tags"))]}


def _hooks(config: Json, name: str) -> list[Any]:
    return [*listed(config.get(name)), *listed(config.get(name.replace("-", "_")))]


def inline_config(code: str) -> Json:
    """Without its hooks."""
    config: Json = {}
    for call in filter(None, _CONFIG.findall(code)):
        for name, value in _arguments(call).items():
            config[name] = value if config.get(name, value) == value else COMPUTED
    return {name: value for name, value in config.items() if name.replace("_", "-") not in HOOKS}


def inline_hooks(code: str, name: str) -> list[Any]:
    """One that only dbt can work out is given as the tag that would."""
    calls = filter(None, _CONFIG.findall(code)) if "hook" in code else ()
    return [hook for call in calls for hook in _hooks(_arguments(call, as_tags=True), name)]


def _arguments(call: str, as_tags: bool = False) -> Json:
    """Jinja's literals are nearly Python's."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse("f" + call.replace("\n", " ").replace("~", "+"), mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return dict.fromkeys(
            re.findall(r"(\w+)\s*=", call), f"{{{{ config{call} }}}}" if as_tags else COMPUTED
        )
    if not isinstance(tree, ast.Call):
        return {}
    named = {each.arg: _value(each.value, as_tags) for each in tree.keywords if each.arg}
    return (mapping(_value(tree.args[0], as_tags)) if tree.args else {}) | named


def _value(node: ast.expr | None, as_tags: bool = False) -> Any:
    match node:
        case ast.Constant(value=str() | int() | float() | None):
            return node.value
        case ast.Name(id=word) if word in _WORDS:
            return _WORDS[word]
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return [_value(item, as_tags) for item in items]
        case ast.Dict(keys=keys, values=values):
            return {str(_value(k)): _value(v, as_tags) for k, v in zip(keys, values, strict=True)}
    return f"{{{{ {ast.unparse(node)} }}}}" if as_tags and node else COMPUTED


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
