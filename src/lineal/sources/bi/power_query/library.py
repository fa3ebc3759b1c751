"""M's standard library. Texts and lists are worked out, since names and SQL are made of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce

from lineal.model.problems import Code
from lineal.sources.bi.power_query import columns, connectors, constructors, joins, navigation, rows
from lineal.sources.bi.power_query.operators import MAX_TEXT, concatenated
from lineal.sources.bi.power_query.steps import Call, Steps
from lineal.sources.bi.power_query.values import (
    HOLE,
    NULL,
    Content,
    Function,
    Items,
    Record,
    Row,
    Rows,
    Scalar,
    Value,
    aggregated,
    blend,
    known,
    listed,
    lost,
    names_of,
    text_of,
)

# Their functions read nothing but their arguments.
_PURE = {
    *("Text", "Number", "Date", "DateTime", "DateTimeZone", "Time", "Duration", "Logical", "List"),
    *("Record", "Value", "Binary", "Type", "Character", "Splitter", "Combiner", "Replacer", "Uri"),
    *("Comparer", "Json", "Lines", "Byte", "Currency", "Decimal", "Double", "Int8", "Int16"),
    *("Int32", "Int64", "Percentage", "Single", "Guid", "Function", "Error", "BinaryFormat"),
}
_AGGREGATES = {
    *("List.Sum", "List.Average", "List.Min", "List.Max", "List.Count", "List.NonNullCount"),
    *("List.Median", "List.Mode", "List.Product", "List.StandardDeviation", "List.Percentile"),
}
_ON_TEXTS: dict[tuple[str, int], Callable[..., str | bool]] = {
    ("Text.Upper", 1): str.upper,
    ("Text.Lower", 1): str.lower,
    ("Text.Proper", 1): str.title,
    ("Text.Trim", 1): str.strip,
    ("Text.Clean", 1): lambda text: "".join(filter(str.isprintable, text)),
    ("Text.Contains", 2): str.__contains__,
    ("Text.StartsWith", 2): str.startswith,
    ("Text.EndsWith", 2): str.endswith,
}


@dataclass(frozen=True)
class Builtin(Function):
    name: str = ""


def named(steps: Steps, name: str) -> Value:
    """Constants such as `JoinKind.Inner` are functions too, which nothing calls."""
    if "." in name or name.startswith("#"):
        return Builtin(lambda given: run(Call(steps, None, name, given)), name=name)
    hint = "Define the query or parameter, or correct its name."
    return lost(f"nothing is named {name}", Code.UNKNOWN_NAME, hint)


def run(call: Call) -> Value:
    if function := _FUNCTIONS.get(call.name):
        return function(call)
    family = call.name.partition(".")[0]
    if family in _PURE or family.startswith("#"):
        return _computed(call)
    if family == "Table":
        return call.opaque(f"uses {call.name}, which is not followed", *call.arguments)
    return blend([*call.arguments, lost(f"{call.name} is not followed")])


def _computed(call: Call) -> Scalar:
    function = _ON_TEXTS.get((call.name, len(call.arguments)))
    if function and (texts := names_of(Items(call.arguments))) is not None:
        return known(function(*texts), *call.arguments)
    given = blend(call.arguments)
    written = (each for each in call.arguments if isinstance(each, Function) and each.syntax)
    found = blend([given, *(each.run([given, given]) for each in written)])
    if call.name in _AGGREGATES and given.is_column:
        return replace(aggregated([found], call.name), is_column=False)
    return found


def _as_text(call: Call) -> Value:
    match call[0]:
        case Scalar(str()):
            return call[0] if text_of(call[0]) else blend([call[0]])
        case Scalar(float(number)) if number.is_integer() and call[1] == NULL:
            return known(str(int(number)), call[0])
    return _computed(call)


def _replaced(call: Call) -> Value:
    match call.arguments:
        case [Scalar(str(text)), Scalar(str(old)), Scalar(str(new))] if old and text != HOLE:
            if HOLE not in old and text.count(old) * len(new) <= MAX_TEXT:
                return known(text.replace(old, new), *call.arguments)
    return _computed(call)


def _all_joined(call: Call, values: Sequence[Value]) -> Value:
    return reduce(partial(concatenated, call), values)


def _joined(call: Call) -> Value:
    parts = listed(call[0])
    if not parts:
        return _computed(call)
    between = [] if call[1] == NULL else [call[1]]
    every = [each for part in parts if part != NULL for each in (*between, part)][len(between) :]
    return _all_joined(call, [Scalar(""), *every])


def _mapped(call: Call) -> Value:
    given = call[0]
    if isinstance(given, Items):
        return Items([call.applied(call[1], each) for each in given.values], given.is_exact)
    element = Row(given) if isinstance(given, Rows) else given
    return Items([call.applied(call[1], element)], is_exact=False)


def _accumulated(call: Call) -> Value:
    values = listed(call[0])
    if values is None:
        return _computed(call)
    return reduce(lambda state, each: call.applied(call[2], state, each), values, call[1])


def _generated(call: Call) -> Value:
    """The first turn of the loop stands for all of them."""
    first = call.applied(call[0])
    turns = [first, call.applied(call[2], first)]
    found = turns if call[3] == NULL else [call.applied(call[3], each) for each in turns]
    solid = [each for each in found if isinstance(each, Content | Rows)]
    return Items(solid[:1] or [blend(found)], is_exact=False)


def _flattened(call: Call) -> Value:
    match call[0]:
        case Items([Content() | Items() as only], False):
            return replace(only, is_exact=False) if isinstance(only, Items) else only
        case Items(parts, True) if all(isinstance(each, Items) for each in parts):
            return _all_joined(call, [Items([]), *parts])
    return _computed(call)


def _zipped(call: Call) -> Value:
    parts = [listed(each) for each in listed(call[0]) or [NULL]]
    if None in parts:
        return _computed(call)
    return Items([Items(each) for each in zip(*(part or () for part in parts), strict=False)])


def _without(call: Call) -> Value:
    names, removed = names_of(call[0]), names_of(call[1])
    if names is None or removed is None:
        return _computed(call)
    return Items([Scalar(name) for name in names if name not in removed])


def _selected(call: Call) -> Value:
    values: Sequence[Value] | None = listed(call[0])
    verdicts = [call.applied(call[1], each) for each in values or ()]
    truths = [v.value for v in verdicts if isinstance(v, Scalar) and isinstance(v.value, bool)]
    if values is None or len(truths) < len(values):
        return _computed(call)
    return Items([each for each, truth in zip(values, truths, strict=True) if truth])


def _field(call: Call) -> Value:
    name = text_of(call[1])
    if name is None:
        return blend(call.arguments[:2])
    if isinstance(record := call[0], Record):
        return record.fields.get(name, call[2])
    return navigation.field(call, record, name)


_FUNCTIONS: dict[str, Callable[[Call], Value]] = {
    **columns.FUNCTIONS,
    **connectors.FUNCTIONS,
    **constructors.FUNCTIONS,
    **joins.FUNCTIONS,
    **rows.FUNCTIONS,
    **dict.fromkeys(("Text.From", "Number.ToText"), _as_text),
    "Text.Replace": _replaced,
    "Text.Combine": _joined,
    "List.Transform": _mapped,
    "List.Accumulate": _accumulated,
    "List.Generate": _generated,
    "List.Combine": _flattened,
    "List.Zip": _zipped,
    "List.Select": _selected,
    **dict.fromkeys(("List.RemoveItems", "List.Difference"), _without),
    **dict.fromkeys(("Record.Field", "Record.FieldOrDefault", "Table.Column"), _field),
    **dict.fromkeys(
        ("Value.ReplaceType", "Value.ReplaceMetadata", "Value.As", "List.Buffer"),
        lambda call: call[0],
    ),
    **dict.fromkeys(("Value.Type", "Value.Metadata", "Table.Schema"), lambda _: Scalar()),
    "Function.Invoke": lambda call: call.applied(call[0], *(listed(call[1]) or [call[1]])),
    "Function.InvokeAfter": lambda call: call.applied(call[0]),
}
