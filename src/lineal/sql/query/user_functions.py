"""Says so where a call of a user's scalar function hides the tables that its body reads."""

import re
from functools import lru_cache

from sqlglot import exp

from lineal.model.jobs import Routine
from lineal.model.problems import Code
from lineal.sql.naming import could_be_same
from lineal.sql.query.context import Context
from lineal.sql.query.methods import name_parts

# A body may be a string or in another language, so it is searched as text.
_NO_CLAUSE = re.compile(
    r"--[^\n]*|/\*.{0,5000}?\*/|\bdistinct\s+from\b"
    r"|\b(?:extract|substring|trim|overlay)\s*\((?:[^()]|\([^()]{0,200}\)){0,200}?\bfrom\b",
    re.IGNORECASE | re.DOTALL,
)
_QUERY = re.compile(r"\b(?:select|perform)\b", re.IGNORECASE)
_TABLE = re.compile(
    r"\b(?:from|join)[\s(]{1,200}(?!select\b|values\b|with\b|lateral\b|(?:sys\.)?dual\b)"
    r"(?:[\"`\[]|[^\W\d][\w.$]*(?![\w.$]|\s*\((?!\s*nolock)))",
    re.IGNORECASE,
)


def report_hidden_tables(ctx: Context, call: exp.Expr) -> None:
    leaf = call.name.lower()
    if ctx.session.frame.job is not None or not ctx.session.knows_routine(leaf):
        return
    is_qualified = isinstance(call.parent, exp.Dot) and call.arg_key == "expression"
    parts = name_parts(call.parent) if call.parent and is_qualified else [call]
    name = ".".join(part.name for part in parts)
    if leaf in ctx.unfollowed or not any(_reads_tables(r.text) for r in _meant(ctx, name, leaf)):
        return
    ctx.unfollowed.add(leaf)
    message = f"Function {name} reads tables, but its body is not followed; only its arguments are."
    hint = "Record the columns that it reads with `lineal link`."
    ctx.report(Code.TABLE_FUNCTION, message, hint, ctx.at(call))


def _meant(ctx: Context, name: str, leaf: str) -> list[Routine]:
    known = (*ctx.session.ledger.routines.values(), *ctx.session.schemas.routines(leaf))
    return [each for each in known if could_be_same(each.name, name)]


@lru_cache(maxsize=256)
def _reads_tables(definition: str) -> bool:
    text = _NO_CLAUSE.sub(" ", definition)
    query = _QUERY.search(text)
    return query is not None and _TABLE.search(text, query.end()) is not None
