"""What makes a query's rows untraceable, and which functions make groups."""

from collections.abc import Collection

from sqlglot import exp

from lineal.sql.virtual.provenance.marks import own_nodes

_VOLATILE = frozenset(("uuidv4", "uuidv7", "gen_random_uuid", "nextval", "currval", "setseed"))
# Those of DuckDB's that sqlglot does not know as such.
_AGGREGATES = frozenset(
    """arbitrary arg_max_null arg_min_null argmax argmin bitstring_agg count_star entropy favg fsum
    geomean geometric_mean histogram histogram_exact json_group_array json_group_object
    json_group_structure kahan_sum kurtosis_pop list mad mean mode product reservoir_quantile sem
    sumkahan wavg weighted_avg""".split()  # noqa: SIM905
)
_CONSTRUCTS: dict[type[exp.Expr], str] = {
    exp.TableSample: "a sample",
    exp.Pivot: "PIVOT or UNPIVOT",
    exp.Summarize: "SUMMARIZE",
    exp.Columns: "COLUMNS(...)",
    exp.PositionalColumn: "a column by its position",
    exp.Rand: "a volatile function",
    exp.Uuid: "a volatile function",
}


def obstacle_in(query: exp.Expr, columns: Collection[str]) -> str | None:
    """`columns` are all the names that a column could have, in lower case."""
    nodes = list(own_nodes(query))
    sources = {n.alias_or_name.lower() for n in nodes if isinstance(n, exp.Table | exp.Subquery)}
    for column in query.find_all(exp.Column):
        name = column.name.lower()
        if not column.table and name in sources and name not in columns:
            return "a whole row as a value"
    return next(filter(None, map(_obstacle, nodes)), None)


def _obstacle(node: exp.Expr) -> str | None:
    if isinstance(node, exp.Anonymous) and node.name.lower() in _VOLATILE:
        return "a volatile function"
    if isinstance(node, exp.With) and _is_recursive(node):
        return "a recursive CTE"
    if isinstance(node, exp.Join) and node.method == "POSITIONAL":
        return "a positional join"
    if isinstance(node, exp.LimitOptions) and node.args.get("percent"):
        return "a limit in percent"
    if isinstance(node, exp.Star):
        item = node.parent if isinstance(node.parent, exp.Column) else node
        is_plain = isinstance(item.parent, exp.Select) or isinstance(node.parent, exp.Count)
        return None if is_plain and not node.args.get("ilike") else "a star in an expression"
    return _CONSTRUCTS.get(type(node))


def _is_recursive(ctes: exp.With) -> bool:
    return bool(ctes.recursive) and any(
        table.name.lower() == cte.alias.lower()
        for cte in ctes.expressions
        for table in cte.find_all(exp.Table)
    )


def is_aggregate(node: exp.Expr) -> bool:
    """A window's own function is none."""
    is_named = isinstance(node, exp.Anonymous) and node.name.lower() in _AGGREGATES
    if not (is_named or isinstance(node, exp.AggFunc | exp.List)):
        return False
    wrappers = (exp.Filter, exp.IgnoreNulls, exp.RespectNulls, exp.WithinGroup)
    while isinstance(node.parent, wrappers) and node.arg_key == "this":
        node = node.parent
    return not (isinstance(node.parent, exp.Window) and node.arg_key == "this")
