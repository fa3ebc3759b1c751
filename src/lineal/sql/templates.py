"""Renders Jinja in a sandbox. What is not known is marked in the text, and judged where it lands."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from jinja2 import ChainableUndefined, TemplateError, TemplateSyntaxError, Undefined
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment

from lineal.sql.naming import UNKNOWN_MARK

MAX_RENDERED_CHARS = 20_000_000
MAX_LOOP_STEPS = 1_000_000

_TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
# A template is the user's code, and can fail in any of the ways that Python does.
_FAILURES = (
    TemplateError,
    ArithmeticError,
    AttributeError,
    LookupError,
    RecursionError,
    TypeError,
    ValueError,
)


class Rendered(NamedTuple):
    sql: str
    # Why the text may not be what really runs, with the template's line.
    doubts: list[tuple[str, int]]


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**"))

    def __init__(self) -> None:
        self.doubts: list[tuple[str, int]] = []
        self._steps = 0
        unknown = type("Unknown", (Unknown,), {"doubts": self.doubts})
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        super().__init__(undefined=unknown, extensions=extensions, keep_trailing_newline=True)
        self.globals["range"] = self._range

    def _range(self, *bounds: int) -> range:
        steps = range(*bounds)
        self._steps += len(steps)
        if self._steps > MAX_LOOP_STEPS:
            raise ValueError(f"its loops take more than {MAX_LOOP_STEPS:,} steps")
        return steps

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        sizes = [abs(v) if isinstance(v, int | float) else len(v) for v in (left, right)]
        repeats = not all(isinstance(v, int | float) for v in (left, right))
        if (operator == "**" and max(sizes) > 1000) or (repeats and sizes[0] * sizes[1] > 1e6):
            raise ValueError("it computes too large a value")
        return super().call_binop(context, operator, left, right)


class Unknown(ChainableUndefined):
    """Whatever is done with it stays unknown, and deciding on it is noted."""

    __slots__ = ()
    doubts: list[tuple[str, int]]

    def __str__(self) -> str:
        return UNKNOWN_MARK

    def _same(self, *_: Any, **__: Any) -> Undefined:
        return self

    def _decide(self, what: str) -> None:
        self.doubts.append(
            (f"{what} depends on {self._undefined_name or 'a value'}, which is not known", 0)
        )

    def __bool__(self) -> bool:
        self._decide("A condition")
        return False

    def _compare(self, _: object) -> bool:
        return bool(self)

    def __ne__(self, _: object) -> bool:
        return not self

    def __iter__(self) -> Iterator[Any]:
        self._decide("A loop or list")
        return iter([self])

    __hash__ = ChainableUndefined.__hash__
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _compare  # type: ignore[assignment]
    __call__ = __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = _same  # type: ignore[assignment]
    __neg__ = __truediv__ = __floordiv__ = __mod__ = _same  # type: ignore[assignment]


def has_template_tags(text: str) -> bool:
    return "{{" in text or "{%" in text or "{#" in text


def render(
    template: str,
    variables: Mapping[str, Any],
    prepare: Callable[[SandboxedEnvironment], None] | None = None,
) -> Rendered:
    """If Jinja fails, each tag is replaced by a mark, so that the plain SQL is still read."""
    sandbox = _Sandbox()
    try:
        if prepare is not None:
            prepare(sandbox)
        _allow_unknown_filters(sandbox, template)
        pieces, size = [], 0
        for piece in sandbox.from_string(template).generate(variables):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_RENDERED_CHARS:
                raise ValueError(f"it renders to more than {MAX_RENDERED_CHARS:,} characters")
    except _FAILURES as error:
        line = error.lineno if isinstance(error, TemplateSyntaxError) else 0
        return _without_tags(template, f"The template cannot be rendered: {error}", line)
    return Rendered("".join(pieces), list(dict.fromkeys(sandbox.doubts)))


def _allow_unknown_filters(sandbox: SandboxedEnvironment, template: str) -> None:
    for name in re.findall(r"\|\s*([a-z_]\w*)", " ".join(_TAG.findall(template))):
        sandbox.filters.setdefault(name, lambda *_, **__: sandbox.undefined(name="a filter"))


def _without_tags(template: str, reason: str, line: int) -> Rendered:
    in_sql = re.sub(r"'[^']*'|--[^\n]*", "", template)
    if not has_template_tags(in_sql):
        # Such as the array '{{1,2},{3,4}}': this is no template.
        return Rendered(template, [])

    def mark(tag: re.Match[str]) -> str:
        return (UNKNOWN_MARK if tag[0].startswith("{{") else "") + "\n" * tag[0].count("\n")

    return Rendered(_TAG.sub(mark, template), [(reason, line)])
