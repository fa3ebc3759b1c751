"""Fields that a script loads and never hands on. Its reload still fails without them."""

from collections.abc import Iterator

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.sources.bi.model import Input, Node

# The field that stands for all of a node's.
_ALL = ""


def with_mentions(nodes: list[Node]) -> list[Node]:
    used = _used({node.id: node for node in nodes})
    return [
        structs.replace(node, rows=(*node.rows, *_mentions(node, used))) if node.inline else node
        for node in nodes
    ]


def _mentions(node: Node, used: set[tuple[str, str]]) -> Iterator[Input]:
    for field in node.fields:
        if field.formula and used.isdisjoint([(node.id, _ALL), (node.id, field.name)]):
            for each in field.inputs:
                yield Input(
                    each.source,
                    each.field,
                    Subtype.MENTION,
                    expression=field.formula,
                    line=field.line,
                )


def _used(nodes: dict[str, Node]) -> set[tuple[str, str]]:
    waiting = [(key, _ALL) for key, node in nodes.items() if not node.inline]
    waiting += _asked([each for node in nodes.values() for each in node.rows])
    used: set[tuple[str, str]] = set()
    while waiting:
        key, name = asked = waiting.pop()
        if asked not in used and (node := nodes.get(key)):
            used.add(asked)
            own = [field for field in node.fields if name in (_ALL, field.name)]
            waiting += _asked([each for field in own for each in field.inputs])
            if not (own and name):
                waiting += [
                    (str(each.source), name.removeprefix(each.prefix)) for each in node.passes
                ]
    return used


def _asked(inputs: list[Input]) -> list[tuple[str, str]]:
    return [
        (each.source, each.field) for each in inputs if each.field and isinstance(each.source, str)
    ]
