"""Renders a model that dbt has not compiled, as far as ref, source, var and config allow."""

from typing import Any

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
    }
    sql, doubts = render(context.macros + filled(template, context.known), names)
    return Rendered(sql.replace(UNKNOWN_MARK, f"{UNKNOWN_MARK}macro"), doubts)
