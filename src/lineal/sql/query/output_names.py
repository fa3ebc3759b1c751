"""The name that an engine gives to a select item without an alias."""

from sqlglot import exp

from lineal.sql.query.context import Context

_POSTGRES_TYPES = {
    "INT": "int4",
    "BIGINT": "int8",
    "SMALLINT": "int2",
    "DECIMAL": "numeric",
    "DOUBLE": "float8",
    "FLOAT": "float4",
    "BOOLEAN": "bool",
    "CHAR": "bpchar",
}
_POSTGRES_KEYWORDS: dict[type[exp.Expr], str] = {
    exp.Array: "array",
    exp.Exists: "exists",
    exp.Tuple: "row",
    exp.AtTimeZone: "timezone",
    exp.Overlaps: "overlaps",
    exp.Explode: "unnest",
    exp.Unnest: "unnest",
    exp.OpenJSON: "openjson",
    exp.ExplodingGenerateSeries: "generate_series",
    exp.GroupConcat: "string_agg",
    exp.StrPosition: "position",
}
_WRAPPERS = (exp.Paren, exp.Window, exp.Filter, exp.WithinGroup, exp.Bracket, exp.Collate)


def column_name(ctx: Context, node: exp.Expr) -> tuple[str, str] | None:
    """The key and the name of an item that is only a column or a field."""
    while type(node) is exp.Paren:
        node = node.this
    last = node.expression if type(node) is exp.Dot else None
    if type(node) is exp.Column:
        last = node.this
    return (ctx.key(last), last.name) if isinstance(last, exp.Identifier) else None


def default_name(ctx: Context, node: exp.Expr, position: int) -> tuple[str, str]:
    """The key and the name. Call it once the item is resolved."""
    inner = node.this if isinstance(node, exp.Cast) and ctx.rules.casts_keep_names else node
    if named := column_name(ctx, inner):
        return named
    style = ctx.rules.unnamed_columns
    if style == "postgres":
        name = postgres_name(ctx, node)[0]
        return ctx.fold(name, True), name
    if style == "text":
        name = ctx.session.evidence.place(ctx.at(node)).expression or f"_{position + 1}"
    else:
        name = style.format(position)
    return ctx.fold(name, False), name


def postgres_name(ctx: Context, node: exp.Expr) -> tuple[str, bool]:
    """The name, and whether it is firm enough to outlast a cast or a CASE around it."""
    while isinstance(node, _WRAPPERS):
        node = node.this
    if isinstance(node, exp.Column | exp.Dot):
        last = node.this if isinstance(node, exp.Column) else node.expression
        if isinstance(last, exp.Identifier):
            return ctx.key(last), True
        return postgres_name(ctx, last)
    if isinstance(node, exp.Cast) and function_name(ctx, node) == "cast":
        name, firm = postgres_name(ctx, node.this)
        return (name, True) if firm else (_type_name(node.to), False)
    if isinstance(node, exp.Case):
        name, firm = postgres_name(ctx, node.args.get("default") or exp.Null())
        return (name, True) if firm else ("case", False)
    if isinstance(node, exp.Query | exp.Values):
        first = ctx.subquery_outputs.get(id(node.unnest()))
        return (first.key, True) if first else ("?column?", False)
    if isinstance(node, exp.Interval):
        return "interval", False
    if isinstance(node, exp.Trim):
        side = str(node.args.get("position") or "").upper()
        written = function_name(ctx, node)
        trims = {"LEADING": "ltrim", "TRAILING": "rtrim"}
        return trims.get(side, "btrim" if written == "trim" else written), True
    operator = isinstance(node, exp.Binary) and node.meta_get("start") is None
    if type(node) in _POSTGRES_KEYWORDS or (isinstance(node, exp.Func) and not operator):
        return function_name(ctx, node), True
    return "?column?", False


def function_name(ctx: Context, node: exp.Expr) -> str:
    """As written, since sqlglot gives synonyms one class."""
    if isinstance(node, exp.Anonymous):
        return node.name.lower()
    start, end = node.meta_get("start"), node.meta_get("end")
    if start is not None and (written := ctx.passage.text[start : end + 1]).isidentifier():
        return written.lower()
    if type(node) in _POSTGRES_KEYWORDS:
        return _POSTGRES_KEYWORDS[type(node)]
    return node.sql_name().lower() if isinstance(node, exp.Func) else node.key


def _type_name(kind: exp.Expr) -> str:
    while isinstance(kind, exp.DataType) and kind.is_type("array") and kind.expressions:
        kind = kind.expressions[0]
    if user_type := kind.args.get("kind"):
        return str(getattr(user_type, "name", user_type)).lower()
    name = str(getattr(kind.this, "name", kind.this))
    return _POSTGRES_TYPES.get(name, name.lower())
