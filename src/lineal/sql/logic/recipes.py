"""Expressions of one column that can be applied again to a value, and keep it apart from others."""

from typing import NamedTuple

from sqlglot import ErrorLevel, exp, parse_one
from sqlglot.errors import SqlglotError

from lineal.sql.dialects import rules_for
from lineal.sql.redaction import redacted
from lineal.sql.word_sets import word_set

_HOLE = "lineal_hole"
_KEEPING = (
    *(exp.Lower, exp.Upper, exp.Concat, exp.ConcatWs, exp.DPipe, exp.Encode, exp.ToBase64),
    *(exp.MD5, exp.MD5Digest, exp.SHA, exp.SHA1Digest, exp.SHA2, exp.SHA2Digest, exp.Hex),
    *(exp.LowerHex, exp.StandardHash, exp.FarmFingerprint),
)
_KEEPING_NAMES = word_set("digest encode convert_to hashbytes sha224 sha256 sha384 sha512 to_utf8")
_TRIMS = word_set("trim btrim ltrim rtrim")
_CONSTANT = (
    *(exp.Literal, exp.Null, exp.Boolean, exp.Neg, exp.Paren, exp.Cast),
    *(exp.DataType, exp.DataTypeParam, exp.Var),
)
_T = exp.DataType.Type
_WHOLE_TYPES = {
    *exp.DataType.TEXT_TYPES,
    *(_T.INT, _T.BIGINT, _T.UBIGINT, _T.UUID, _T.BINARY, _T.VARBINARY, _T.BLOB),
}
_SHORTEST_TEXT = 20
# What every engine that has them computes alike.
_PORTABLE = (exp.Lower, exp.Upper, exp.Trim, exp.Cast, exp.MD5, exp.DPipe, exp.Concat, exp.Coalesce)


class Wrap(NamedTuple):
    """The SQL around a value."""

    before: str
    after: str
    dialect: str


# Innermost first.
Recipe = tuple[Wrap, ...]


def is_constant(node: exp.Expr) -> bool:
    return all(isinstance(each, _CONSTANT) for each in node.walk())


def unwrapped(node: exp.Expr, dialect: str) -> tuple[exp.Expr, Wrap] | None:
    """The one argument that is no constant, and what the node does to it."""
    varying = [each for each in node.iter_expressions() if not is_constant(each)]
    varying = [each for each in varying if not isinstance(each, exp.Identifier)]
    if len(varying) != 1 or not _keeps(node, inner := varying[0]):
        return None
    copy = node.copy()
    next(each for each in copy.iter_expressions() if each == inner).replace(exp.column(_HOLE))
    if isinstance(copy, exp.Anonymous):
        copy.set("this", copy.name)
    wrap = _printed(exp.Paren(this=copy) if isinstance(copy, exp.DPipe) else copy, dialect)
    return (inner, wrap) if wrap else None


def _keeps(node: exp.Expr, inner: exp.Expr) -> bool:
    if isinstance(node, exp.Cast):
        sizes = [each.name for each in node.to.expressions]
        is_cut = any(size.isdigit() and int(size) < _SHORTEST_TEXT for size in sizes)
        return node.to.this in _WHOLE_TYPES and not is_cut
    if isinstance(node, exp.Trim | exp.Coalesce | exp.Nullif):
        return inner is node.this and not (isinstance(node, exp.Trim) and node.expression)
    if isinstance(node, exp.Anonymous):
        name = node.name.lower()
        return name in _KEEPING_NAMES or (name in _TRIMS and len(node.expressions) == 1)
    return isinstance(node, _KEEPING)


def _printed(node: exp.Expr, dialect: str) -> Wrap | None:
    try:
        parser = rules_for(dialect).parser or None
        text = node.sql(parser, comments=False, unsupported_level=ErrorLevel.RAISE)
    except SqlglotError:
        return None
    before, *rest = text.split(_HOLE)
    return Wrap(before, rest[0], dialect) if len(rest) == 1 and redacted(text) == text else None


def applied(recipe: Recipe, dialect: str) -> tuple[str, str] | None:
    """What goes before and after a value, or None if this dialect might compute another."""
    before = after = ""
    for wrap in recipe:
        own = wrap if wrap.dialect in (dialect, "") else _translated(wrap, dialect)
        if own is None:
            return None
        before, after = own.before + before, after + own.after
    return before, after


def _translated(wrap: Wrap, dialect: str) -> Wrap | None:
    node = parsed(f"{wrap.before}{_HOLE}{wrap.after}", wrap.dialect)
    is_portable = node is not None and isinstance(node.unnest(), _PORTABLE)
    return _printed(node, dialect) if node is not None and is_portable else None


def parsed(text: str, dialect: str) -> exp.Expr | None:
    try:
        return parse_one(text, read=rules_for(dialect).parser or None)
    except (SqlglotError, RecursionError):
        return None


def recipe_in(text: str, column: str, dialect: str) -> Recipe | None:
    """Of an edge's expression, which must be of that column alone."""
    node, wraps = None if "?" in text else parsed(text, dialect), []
    while node is not None and not isinstance(node, exp.Column):
        if isinstance(node, exp.Alias | exp.Paren):
            node = node.this
        elif found := unwrapped(node, dialect):
            node = found[0]
            wraps.append(found[1])
        else:
            return None
    is_own = node is not None and node.name.lower() == column.lower()
    return tuple(reversed(wraps)) if is_own else None


def equated_in(text: str) -> list[tuple[str, str]]:
    """The names, in lower case, of the plain columns that a join's condition says are equal."""
    node = parsed(
        f"SELECT 1 FROM a JOIN b {'' if text[:5].lower() == 'using' else 'ON'} {text}", ""
    )
    joins = node.args.get("joins") if node is not None else None
    if not joins:
        return []
    pairs = [(each, each) for each in joins[0].args.get("using") or ()]
    for test in joins[0].find_all(exp.EQ):
        sides = test.this.unnest(), test.expression.unnest()
        if all(isinstance(side, exp.Column) for side in sides) and not test.find_ancestor(exp.Not):
            pairs.append(sides)
    return [(one.name.lower(), other.name.lower()) for one, other in pairs]
