"""The query that fills a view or table, taken from its author's text and put in DuckDB's SQL."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, SqlglotError

from lineal.model.errors import LinealError
from lineal.sql.dialects import rules_for
from lineal.sql.virtual.provenance.marks import written

_LIKE_IGNORES_CASE = ("mysql", "sqlite")


class Text(NamedTuple):
    """A script, or a bare query. `stubs` are CTEs that only stand for other datasets.

    `columns` name the query's own, where the text may not.
    """

    sql: str
    dialect: str
    columns: Sequence[str] = ()
    stubs: Sequence[str] = ()


def translated(text: Text, name: str, columns: Sequence[str]) -> str:
    """What the text puts in the table whose name ends like `name`, or else its last query."""
    rules = rules_for(text.dialect)
    try:
        statements = sqlglot.parse(text.sql, rules.parser or rules.name or None)
        filling = list(_filling([*filter(None, statements)], name, columns))
        queries = [_in_duckdb(query, text, text.columns or names) for query, names in filling]
    except (SqlglotError, RecursionError) as error:
        cause = str(error).partition("\n")[0][:200]
        raise LinealError(f"Its SQL cannot be translated for DuckDB: {cause}") from None
    if not queries:
        raise LinealError("No query in its SQL fills it.")
    return queries[0] if len(queries) == 1 else f"({') UNION ALL BY NAME ('.join(queries)})"


def _filling(
    statements: list[exp.Expr], name: str, columns: Sequence[str]
) -> Iterator[tuple[exp.Expr, Sequence[str]]]:
    own = [each for each in statements if _is_written(each, name)]
    if not own:
        yield from [(each, ()) for each in statements if isinstance(each, exp.Query)][-1:]
        return
    created = max((at for at, each in enumerate(own) if isinstance(each, exp.Create)), default=0)
    for statement in own[created:]:
        if not isinstance(statement, exp.Create | exp.Insert) or statement.args.get("conflict"):
            raise LinealError("Its rows are changed after they are selected.")
        if (query := statement.expression) is not None:
            query = exp.select("*").from_(query) if isinstance(query, exp.Values) else query
            if ctes := statement.args.get("with_"):
                query = exp.select("*").from_(exp.Subquery(this=query))
                query.set("with_", ctes)
            listed = [each.name for each in statement.this.expressions]
            yield query, listed or (columns if isinstance(statement, exp.Insert) else ())


def _is_written(statement: exp.Expr, name: str) -> bool:
    if not isinstance(statement, exp.Create | exp.Insert | exp.Update | exp.Delete | exp.Merge):
        return False
    table = statement.this.this if isinstance(statement.this, exp.Schema) else statement.this
    parts = [part.name.lower() for part in table.parts] if isinstance(table, exp.Table) else []
    pairs = zip(reversed(parts), reversed(name.lower().split(".")), strict=False)
    return bool(parts) and all(one == other for one, other in pairs)


def _in_duckdb(query: exp.Expr, text: Text, columns: Sequence[str]) -> str:
    for cte in list(query.find_all(exp.CTE)):
        if cte.alias in text.stubs and (ctes := cte.parent):
            (cte if len(ctes.expressions) > 1 else ctes).pop()
    for node in reversed(list(query.find_all(exp.Div, exp.Like))):
        if isinstance(node, exp.Div) and node.args.get("typed"):
            # DuckDB's // cuts off the remainder of integers alone, as these dialects' / does.
            node.replace(exp.IntDiv(this=node.this, expression=node.expression))
        elif isinstance(node, exp.Like) and text.dialect in _LIKE_IGNORES_CASE:
            node.replace(exp.ILike(**node.args))
    sql = query.sql("duckdb", comments=False, unsupported_level=ErrorLevel.IGNORE)
    names = ", ".join(written(exp.to_identifier(each, quoted=True)) for each in columns)
    return f"SELECT * FROM ({sql}) AS named({names})" if columns else sql


def as_full_refresh(sql: str, name: str) -> str:
    """An incremental model's query without the filters that look at its own table."""
    query = sqlglot.parse_one(sql, "duckdb")
    for table in list(query.find_all(exp.Table)):
        dotted = ".".join(part.name for part in table.parts).lower()
        inner = table.parent_select
        if table.db and f".{name.lower()}".endswith(f".{dotted}") and inner:
            term: exp.Expr | None = inner
            while term is not None and not isinstance(term.parent, exp.Where | exp.And):
                term = term.parent
            if term is not None:
                term.replace(exp.true())
    return written(query)
