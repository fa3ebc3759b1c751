"""Follows an M expression without any data."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Flaw
from lineal.sources.bi.power_query import library, navigation, operators
from lineal.sources.bi.power_query.evidence import is_secret
from lineal.sources.bi.power_query.steps import Call, Steps
from lineal.sources.bi.power_query.syntax import Expression
from lineal.sources.bi.power_query.values import (
    HOLE,
    NULL,
    Failure,
    Function,
    Items,
    Record,
    Rows,
    Scalar,
    Type,
    Value,
    blend,
    known,
    lost,
    text_of,
)

MAX_DEPTH = 400
MAX_OPERATIONS = 200_000
_LONGEST_RANGE = 200


class TooComplexError(Exception):
    pass


@dataclass(frozen=True)
class _Scope:
    """A binding does not see its own name, `hidden`, unless it writes `@` before it."""

    values: dict[str, Value]
    waiting: Mapping[str, Expression]
    outer: "_Scope | None"
    hidden: str | None = None


def _concealed(name: str, value: Value) -> Value:
    """So that a key cannot end up in a URL or in SQL."""
    text = text_of(value)
    if isinstance(value, Scalar) and text and is_secret(name) and "://" not in text:
        cause = Flaw(Code.UNKNOWN_NAME, f"{name} may be a secret, so it is not read", LINK_HINT)
        return replace(value, value=HOLE, cause=cause)
    return value


class Evaluator:
    """`shared` gives the value of a name outside of the query."""

    def __init__(self, steps: Steps, shared: Callable[[str], Value | None]) -> None:
        self._steps, self._shared = steps, shared
        self._running: list[Expression] = []
        self._depth = 0
        self._operations = 0

    def query(self, name: str, syntax: Expression) -> Value:
        """Each starts afresh, though another may be waiting for it."""
        outer = self._running, self._operations
        self._running, self._operations = [], 0
        try:
            return _concealed(name, self.evaluate(syntax, None))
        finally:
            self._running, self._operations = outer

    def evaluate(self, syntax: Expression, scope: _Scope | None) -> Value:
        self._operations += 1
        if self._depth >= MAX_DEPTH or self._operations > MAX_OPERATIONS:
            raise TooComplexError
        self._depth += 1
        try:
            return self._evaluate(syntax, scope)
        finally:
            self._depth -= 1

    def _evaluate(self, syntax: Expression, scope: _Scope | None) -> Value:
        match syntax.kind:
            case "constant":
                return Scalar(syntax.value)
            case "name" | "inclusive":
                return self._named(syntax, scope)
            case "let" | "record":
                return self._block(syntax, scope)
            case "function":
                return Function(lambda given: self._invoked(syntax, scope, given), syntax)
            case "if":
                return self._choice(syntax, scope)
            case "meta":
                return self.evaluate(syntax.parts[0], scope)
            case "type":
                return Type(syntax.names)
            case "error":
                return Failure()
        parts = [self.evaluate(part, scope) for part in syntax.parts]
        return self._combined(Call(self._steps, syntax, "", parts), syntax)

    def _combined(self, call: Call, syntax: Expression) -> Value:
        match syntax.kind:
            case "list":
                return _list(syntax, call.arguments)
            case "range":
                return _range(call[0], call[1])
            case "call":
                return self._called(syntax, call[0], call.arguments[1:])
            case "field":
                return navigation.field(call, call[0], syntax.names[0])
            case "item":
                return navigation.item(call, call[0], call[1])
            case "projection":
                return navigation.projection(call, call[0], syntax.names)
            case "try":
                return operators.attempted(call)
            case "unary":
                return operators.unary(syntax.names[0], call[0])
        return operators.chained(call, syntax.names)

    def _named(self, syntax: Expression, scope: _Scope | None) -> Value:
        name = syntax.names[0]
        while scope:
            is_seen = name != scope.hidden or syntax.kind == "inclusive"
            if is_seen and (name in scope.values or name in scope.waiting):
                return self._bound(name, scope)
            scope = scope.outer
        return self._shared(name) or library.named(self._steps, name)

    def _bound(self, name: str, scope: _Scope, is_step: bool = False) -> Value:
        if name not in scope.values:
            scope.values[name] = lost(f"{name} depends on itself")
            outer_step = self._steps.step
            self._steps.step = name if is_step else outer_step
            value = self.evaluate(scope.waiting[name], replace(scope, hidden=name))
            scope.values[name] = _concealed(name, value)
            self._steps.step = outer_step
        return scope.values[name]

    def _block(self, syntax: Expression, outer: _Scope | None) -> Value:
        scope = _Scope({}, dict(zip(syntax.names, syntax.parts, strict=False)), outer)
        # In written order, so that a long run of steps does not become a deep one.
        is_step = syntax.kind == "let" and not self._running
        values = {name: self._bound(name, scope, is_step) for name in syntax.names}
        return self.evaluate(syntax.parts[-1], scope) if syntax.kind == "let" else Record(values)

    def _invoked(self, syntax: Expression, scope: _Scope | None, given: Sequence[Value]) -> Value:
        if syntax in self._running:
            return blend([*given, lost("a function calls itself")])
        values = dict.fromkeys(syntax.names, NULL) | dict(zip(syntax.names, given, strict=False))
        self._running.append(syntax)
        try:
            return self.evaluate(syntax.parts[0], _Scope(dict(values), {}, scope))
        finally:
            self._running.pop()

    def _called(self, syntax: Expression, function: Value, given: Sequence[Value]) -> Value:
        if isinstance(function, library.Builtin):
            return library.run(Call(self._steps, syntax, function.name, given))
        if isinstance(function, Function):
            return function.run(given)
        if isinstance(function, Rows):
            # Navigation leads to a stored function as it does to a table, but it is none.
            return blend([lost("it calls a function in the database"), *given])
        unknown = lost("a function is called that is not known", Code.UNKNOWN_NAME)
        return blend([function, unknown, *given])

    def _choice(self, syntax: Expression, scope: _Scope | None) -> Value:
        conditions, results = [], []
        last = syntax.parts[-1]
        for test, result in zip(syntax.parts[::2], syntax.parts[1::2], strict=False):
            conditions.append(condition := self.evaluate(test, scope))
            verdict = condition.value if isinstance(condition, Scalar) else None
            if verdict is True:
                last = result
                break
            if verdict is not False:
                results.append(self.evaluate(result, scope))
        results.append(self.evaluate(last, scope))
        steering = blend(conditions, Subtype.CONDITIONAL)
        return operators.either(Call(self._steps, syntax, "if", results), steering)


def _list(syntax: Expression, parts: Sequence[Value]) -> Items:
    values: list[Value] = []
    is_exact = True
    for written, part in zip(syntax.parts, parts, strict=True):
        if written.kind == "range" and isinstance(part, Items):
            values += part.values
            is_exact &= part.is_exact
        else:
            values.append(part)
    return Items(values, is_exact)


def _range(first: Value, last: Value) -> Items:
    match first, last:
        case Scalar(float(low)), Scalar(float(high)) if 0 <= high - low < _LONGEST_RANGE:
            return Items([known(low + n, first, last) for n in range(int(high - low) + 1)])
    return Items([blend([first, last])], is_exact=False)
