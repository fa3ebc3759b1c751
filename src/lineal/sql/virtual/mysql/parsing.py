"""Parses a MySQL query into a tree that keeps its functions' and its columns' names as written.

sqlglot's compiled parser cannot be subclassed, so what it must know travels as comments on tokens.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from sqlglot import exp
from sqlglot.dialects.mysql import MySQL
from sqlglot.errors import ParseError
from sqlglot.tokenizer_core import Token, TokenType

from lineal.sql.limits import MAX_NESTING
from lineal.sql.virtual.mysql.words import (
    READ_ONLY,
    StatementError,
    Words,
    keyword,
    syntax_error,
    value_tokens,
    with_depths,
)

PIPES = "pipes"
WRITTEN, ASSIGNS = "written", "assigns"
_MAX_NAME_CHARS = 255
_CLAUSES = {
    *("FROM", "WHERE", "GROUP BY", "HAVING", "ORDER BY", "LIMIT", "WINDOW", "QUALIFY", "FOR"),
    *("UNION", "EXCEPT", "INTERSECT"),
}
_HINTS = (*MySQL.parser_class.OPERATION_MODIFIERS, "SQL_CACHE")
_ODBC_LITERALS = {"d": TokenType.DATE, "t": TokenType.TIME, "ts": TokenType.TIMESTAMPTZ}
_SCOPES = ("SESSION .", "LOCAL .", "GLOBAL .")


@dataclass(frozen=True, slots=True)
class Variables:
    """Where @@name, @@global.name and @name get their values."""

    system: Callable[[str, bool], object]
    user: Callable[[str], object]


def parsed(words: Words, variables: Variables, *, pipes_join: bool) -> exp.Expr:
    """Each selected expression's meta has its text, and the variables that it assigns."""
    if max(depth for depth, _ in with_depths(words.tokens)) > MAX_NESTING:
        raise StatementError(f"The query is nested more than {MAX_NESTING:,} levels deep.")
    words = _without_hints(words)
    lists = _marked_selects(words, pipes_join)
    tokens = list(_plain(words, variables))
    try:
        tree = MySQL().parser().parse(tokens, words.text)[0]
    except ParseError as error:
        place = error.errors[0] if error.errors else {}
        raise syntax_error(f"{place.get('highlight', '')}{place.get('end_context', '')}") from None
    except TypeError:  # sqlglot builds some calls before it sees that they are malformed.
        raise StatementError("You have an error in your SQL syntax in a function's call.") from None
    if not isinstance(tree, exp.Query | exp.Values):
        raise StatementError("The gateway is read-only, and runs only queries.", READ_ONLY)
    for select in tree.find_all(exp.Select):
        _note_columns(select, lists)
    return tree


def _without_hints(words: Words) -> Words:
    kept: list[Token] = []
    for token in words.tokens:
        opens_select = kept and kept[-1].token_type in (TokenType.SELECT, TokenType.DISTINCT)
        if not (opens_select and keyword(token) in _HINTS):
            kept.append(token)
    return Words(words.text, kept)


def _marked_selects(words: Words, pipes_join: bool) -> list[list[Words]]:
    lists: list[list[Words]] = []
    for at, token in enumerate(words.tokens):
        if token.token_type == TokenType.R_PAREN:
            token.comments = [exp.SQLGLOT_ANONYMOUS]
        elif token.token_type == TokenType.DPIPE and pipes_join:
            token.token_type, token.comments = TokenType.CARET, [PIPES]
        elif token.token_type == TokenType.SELECT:
            token.comments = [str(len(lists))]
            lists.append(_selected(words, at + 1))
        elif token.token_type == TokenType.INTO:
            raise StatementError("The gateway is read-only, so INTO is refused.", READ_ONLY)
    return lists


def _selected(words: Words, start: int) -> list[Words]:
    chosen, previous = Words(words.text, []), None
    for depth, token in with_depths(words.tokens[start:]):
        ends = depth == 0 and keyword(token) in _CLAUSES
        if depth < 0 or (ends and previous not in (TokenType.DOT, TokenType.DISTINCT)):
            break
        chosen.tokens.append(token)
        previous = token.token_type
    chosen.take("ALL", "DISTINCT", "DISTINCTROW")
    return chosen.items()


def _note_columns(select: exp.Select, lists: list[list[Words]]) -> None:
    mark = next((comment for comment in select.comments or () if comment.isdigit()), None)
    items = lists[int(mark)] if mark else []
    if len(items) != len(select.expressions):
        return
    for column, item in zip(select.expressions, items, strict=True):
        tokens = item.tokens
        text = item.text[tokens[0].start : tokens[-1].end + 1]
        is_string = len(tokens) == 1 and tokens[0].token_type == TokenType.STRING and text != "?"
        column.meta[WRITTEN] = (tokens[0].text if is_string else text)[:_MAX_NAME_CHARS]
        column.meta[ASSIGNS] = _assigned(tokens)


def _assigned(tokens: list[Token]) -> set[str]:
    return {tokens[at + 1].text.lower() for at in range(len(tokens)) if _assigns(tokens, at)}


def _assigns(tokens: list[Token], at: int) -> bool:
    kinds = [token.token_type for token in tokens[at : at + 3 : 2]]
    return kinds == [TokenType.PARAMETER, TokenType.COLON_EQ]


def _plain(words: Words, variables: Variables) -> Iterator[Token]:
    """Leaves only the variables that the query itself assigns, and no ODBC literal."""
    tokens, assigned, at = words.tokens, _assigned(words.tokens), 0
    while at < len(tokens):
        token, ahead = tokens[at], Words(words.text, tokens[at + 1 : at + 4])
        before = len(ahead.tokens)
        if token.token_type == TokenType.SESSION_PARAMETER:
            is_global = ahead.take(*_SCOPES) == "GLOBAL ."
            yield from value_tokens(variables.system(ahead.name().lower(), is_global), token)
        elif _assigns(tokens, at):
            del ahead.tokens[:2]
        elif token.token_type == TokenType.PARAMETER and ahead.peek().lower() not in assigned:
            yield from value_tokens(variables.user(ahead.name().lower()), token)
        elif _is_odbc_literal(tokens[at : at + 4]):
            kind, text, _ = ahead.tokens
            kind.token_type = _ODBC_LITERALS[kind.text.lower()]
            yield from (kind, text)
            ahead.tokens.clear()
        else:
            yield token
        at += 1 + before - len(ahead.tokens)


def _is_odbc_literal(tokens: list[Token]) -> bool:
    shape = [TokenType.L_BRACE, TokenType.VAR, TokenType.STRING, TokenType.R_BRACE]
    return [token.token_type for token in tokens] == shape and (
        tokens[1].text.lower() in _ODBC_LITERALS
    )
