"""Renders a model that dbt has not compiled, as far as ref, source, var and config allow."""

import re
from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, NoReturn

from jinja2 import Environment, TemplateSyntaxError

from lineal.sources.dbt.macros import DISPATCHED
from lineal.sources.dbt.nodes import Templating
from lineal.sources.dbt.spans import filled
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.templates import Rendered, render


def render_model(template: str, context: Templating, own_name: str) -> Rendered:
    """An unknown macro may stand for any columns, so it is marked as more than a value."""

    def ref(*names: Any, v: Any = None, version: Any = None) -> str:
        latest = context.relations.get(str(names[-1]), UNKNOWN_MARK)
        return context.relations.get(f"{names[-1]}.v{version or v}", latest)

    def source(source_name: Any, table: Any) -> str:
        return context.relations.get(f"{source_name}.{table}", UNKNOWN_MARK)

    def var(name: str, default: Any = UNKNOWN_MARK) -> Any:
        value = context.variables.get(name, default)
        # Packages often keep a ref() in a variable.
        return render(value, calls).sql if isinstance(value, str) and "{{" in value else value

    calls: dict[str, Any] = {"ref": ref, "source": source}
    names = {
        **calls,
        "var": var,
        "env_var": lambda _, default=UNKNOWN_MARK: default,
        "config": lambda *_, **__: "",
        "this": own_name,
        # The incremental branch reads all that the full one does, and more.
        "is_incremental": lambda: context.incremental,
        "execute": True,
        "target": context.target,
        **_macro_names(context.macros),
    }
    sql, doubts = render(context.macros + filled(template, context.known), names)
    if template.strip() and not sql.strip():
        doubts = [*doubts, ("It gives no SQL with the variables that are known", 0)]
    return Rendered(sql.replace(UNKNOWN_MARK, f"{UNKNOWN_MARK}macro"), doubts)


def syntax_error(template: str) -> TemplateSyntaxError | None:
    try:
        Environment(extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"]).parse(template)
    except TemplateSyntaxError as error:
        return error
    return None


class _ReturnedError(ValueError):
    """dbt's `return` ends a macro with a value."""


def _return(value: Any) -> NoReturn:
    raise _ReturnedError(value)


def _macro_names(macros: str) -> dict[str, Any]:
    defined: dict[tuple[str, str], Callable[..., Any]] = {}

    def caller(key: tuple[str, str]) -> Callable[..., Any]:
        def call(*args: Any, **kwargs: Any) -> Any:
            try:
                return defined[key](*args, **kwargs)
            except _ReturnedError as returned:
                return returned.args[0]

        return call

    spaces: dict[str, dict[str, Any]] = {"": {}, DISPATCHED: {}}
    for space, name in re.findall(r"_define\('(\w*)', '(\w+)'", macros):
        spaces.setdefault(space, {})[name] = caller((space, name))
    dispatched = spaces.pop(DISPATCHED)

    def dispatch(macro_name: str, *_: Any, **__: Any) -> Any:
        return dispatched.get(macro_name, lambda *_, **__: UNKNOWN_MARK)

    return {
        **spaces.pop(""),
        **{space: SimpleNamespace(**names) for space, names in spaces.items()},
        "adapter": SimpleNamespace(dispatch=dispatch),
        "return": _return,
        "_define": lambda space, name, macro: defined.update({(space, name): macro}),
    }
