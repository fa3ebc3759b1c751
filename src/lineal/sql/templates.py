"""Renders Jinja in a sandbox. What is unknown is marked in the text, and judged where it lands."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sized
from functools import wraps
from typing import Any, NamedTuple

from jinja2 import ChainableUndefined, TemplateError, TemplateSyntaxError, Undefined, nodes
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.visitor import NodeTransformer

from lineal.sql.inputs import has_template_tags
from lineal.sql.naming import UNKNOWN_MARK

MAX_RENDERED_CHARS = 20_000_000
MAX_STEPS = 1_000_000
_MAX_EXPONENT = 1_000
_MAX_NUMBER_BITS = 100_000

_TAG = re.compile(r"\{\{.*?(?:\}\}|\Z)|\{%.*?(?:%\}|\Z)|\{#.*?(?:#\}|\Z)", re.DOTALL)
_STRINGS_AND_COMMENTS = re.compile(r"'[^']*'|--[^\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
# Go's templates, which some runners of SQL use, look like Jinja but are not.
_GO_VALUE = re.compile(r"\{\{-? ?\.?(\w+) ?-?\}\}")
_GO_ACTION = re.compile(r"\{\{-?\s*(?:if|else|end|range|with)\b")
_TOO_LARGE = "it computes too large a value"
_FILTERS_THAT_DECIDE = ("default", "d")
_PADDING = ("center", "ljust", "rjust", "zfill", "expandtabs", "indent", "batch", "slice")
# A template is the user's code, and can fail in any of the ways that Python does.
_FAILURES = (
    TemplateError,
    ArithmeticError,
    AttributeError,
    LookupError,
    MemoryError,
    SyntaxError,
    RecursionError,
    TypeError,
    ValueError,
)


class Rendered(NamedTuple):
    sql: str
    # Why the text may not be what really runs, with the template's line.
    doubts: list[tuple[str, int]]


class _Sandbox(SandboxedEnvironment):
    intercepted_binops = frozenset(("*", "**", "+"))

    def __init__(self) -> None:
        self.doubts: list[tuple[str, int]] = []
        self._steps = 0
        unknown = type("Unknown", (Unknown,), {"doubts": self.doubts})
        extensions = ["jinja2.ext.do", "jinja2.ext.loopcontrols"]
        super().__init__(undefined=unknown, extensions=extensions, keep_trailing_newline=True)
        self.filters.update({name: _guarded(name, each) for name, each in self.filters.items()})
        self.filters.update(_counted=self._counted, _sized=_sized)

    def _step(self) -> None:
        self._steps += 1
        if self._steps > MAX_STEPS:
            raise ValueError(f"its loops and calls take more than {MAX_STEPS:,} steps")

    def _counted(self, items: Iterable[Any]) -> Iterator[Any]:
        for item in items:
            self._step()
            yield item

    def call(self, context: Context, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._step()
        if isinstance(function, Unknown):
            return function
        _check_padding(getattr(function, "__name__", ""), (*args, *kwargs.values()))
        return _sized(super().call(context, function, *args, **kwargs))

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        if _grows_too_much(operator, left, right):
            raise ValueError(_TOO_LARGE)
        return _sized(super().call_binop(context, operator, left, right))


class _Metered(NodeTransformer):
    """Counts each turn of a loop, and measures each joined string."""

    def visit_For(self, node: nodes.For) -> nodes.Node:
        self.generic_visit(node)
        node.iter = _filtered(node.iter, "_counted")
        return node

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        self.generic_visit(node)
        return _filtered(node, "_sized")


def _filtered(node: nodes.Node, name: str) -> nodes.Filter:
    return nodes.Filter(node, name, [], [], None, None, lineno=node.lineno)


def _sized(value: Any) -> Any:
    if isinstance(value, str | list | tuple) and len(value) > MAX_RENDERED_CHARS:
        raise ValueError(_TOO_LARGE)
    return value


def _grows_too_much(operator: str, left: Any, right: Any) -> bool:
    numbers = [abs(value) for value in (left, right) if isinstance(value, int)]
    if operator == "**":
        return max(numbers, default=0) > _MAX_EXPONENT
    if len(numbers) == 2:
        return sum(number.bit_length() for number in numbers) > _MAX_NUMBER_BITS
    lengths = [len(value) for value in (left, right) if isinstance(value, Sized)]
    return operator == "*" and sum(lengths) * sum(numbers) > MAX_RENDERED_CHARS


def _check_padding(name: str, arguments: Iterable[Any]) -> None:
    if name in _PADDING and any(isinstance(a, int) and a > MAX_STEPS for a in arguments):
        raise ValueError(_TOO_LARGE)


def _guarded(name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """A filter that leaves an unknown value unknown."""

    @wraps(function)
    def guarded(*args: Any, **kwargs: Any) -> Any:
        _check_padding(name, (*args, *kwargs.values()))
        value = args[hasattr(function, "jinja_pass_arg")]
        if isinstance(value, Unknown) and name not in _FILTERS_THAT_DECIDE:
            return value
        return _sized(function(*args, **kwargs))

    return guarded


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
        tree = _Metered().visit(sandbox.parse(template)).set_environment(sandbox)
        for piece in sandbox.from_string(tree).generate(variables):
            pieces.append(piece)
            size += len(piece)
            if size > MAX_RENDERED_CHARS:
                raise ValueError(f"it renders to more than {MAX_RENDERED_CHARS:,} characters")
    except _FAILURES as error:
        line = error.lineno if isinstance(error, TemplateSyntaxError) else 0
        return _without_tags(
            template, variables, (f"The template cannot be rendered: {error}", line)
        )
    return Rendered("".join(pieces), list(dict.fromkeys(sandbox.doubts)))


def _allow_unknown_filters(sandbox: SandboxedEnvironment, template: str) -> None:
    for name in re.findall(r"\|\s*([a-z_]\w*)", " ".join(_TAG.findall(template))):
        sandbox.filters.setdefault(name, lambda *_, **__: sandbox.undefined(name="a filter"))


def _without_tags(template: str, variables: Mapping[str, Any], doubt: tuple[str, int]) -> Rendered:
    def mark(tag: re.Match[str]) -> str:
        name = _GO_VALUE.fullmatch(tag[0])
        if not tag[0].endswith(("}}", "%}", "#}")):
            return tag[0]
        if not tag[0].startswith("{{") or _GO_ACTION.match(tag[0]):
            return "\n" * tag[0].count("\n")
        value = variables.get(name[1], UNKNOWN_MARK) if name else UNKNOWN_MARK
        return str(value) + "\n" * tag[0].count("\n")

    if not has_template_tags(_STRINGS_AND_COMMENTS.sub("", template)):
        # Such as the array '{{1,2},{3,4}}': this is no template.
        return Rendered(template, [])
    only_values = all(_GO_VALUE.fullmatch(tag) for tag in _TAG.findall(template))
    only_values = only_values and not _GO_ACTION.search(template) and bool(doubt[1])
    return Rendered(_TAG.sub(mark, template), [] if only_values else [doubt])
