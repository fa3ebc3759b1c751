"""Rewrites of valid SQL that sqlglot rejects. They work on tokens, so positions are kept."""

from sqlglot.tokenizer_core import Token

from lineal.sql.dialects import Rules


def repaired(tokens: list[Token], rules: Rules) -> list[Token] | None:
    return None
