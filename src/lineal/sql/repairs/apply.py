"""Rewrites valid SQL that sqlglot rejects or misreads. It works on tokens, so positions stay."""

from collections.abc import Callable, Mapping, Sequence

from sqlglot.tokenizer_core import Token

from lineal.sql.repairs import clauses, operands
from lineal.sql.repairs.draft import Draft

_Repairs = Mapping[str, Sequence[Callable[[Draft, int], None]]]

_UNRESERVED = (
    *("INTERVAL", "VALUES", "PARTITION", "WINDOW", "QUALIFY", "GLOB", "XOR", "RLIKE", "REGEXP"),
    *("LOCK", "INSERT", "DROP", "ALTER", "ROLLBACK", "REVOKE", "UNCACHE", "DESCRIBE", "LIMIT"),
)
# These parse without complaint, but not as what they mean.
_MISREAD: _Repairs = {
    "[": [operands.subscripted_column],
    "SEARCH": [clauses.search_and_cycle],
    "CYCLE": [clauses.search_and_cycle],
}
_REJECTED: _Repairs = {
    "%": [operands.bind_parameter],
    ":": [operands.bind_parameter, operands.refused_parameter],
    "?": [operands.bind_parameter, operands.refused_parameter],
    "$": [operands.refused_parameter],
    "@": [operands.refused_parameter],
    ":=": [operands.assignment_in_branch],
    "+": [operands.compound_assignment],
    "::": [operands.cast_type],
    "(": [operands.unexpected_arguments],
    "IS": [operands.content_test],
    "TRANSLATE": [operands.character_set],
    **{word: [operands.keyword_as_name] for word in _UNRESERVED},
    "UNNEST": [clauses.function_first_in_join],
    "LATERAL": [clauses.function_first_in_join],
    "USING": [clauses.using_alias, clauses.sort_operator],
    "AT": [clauses.table_version],
    "STREAM": [clauses.streamed_function],
    "TABLE": [clauses.table_argument],
    "MODEL": [clauses.table_argument],
}


def disambiguated(tokens: list[Token], words: list[str]) -> list[Token]:
    """The same list where nothing would be misread."""
    if _MISREAD.keys().isdisjoint(words):
        return tokens
    return _apply(_MISREAD, Draft(tokens, words, -1)) or tokens


def repaired(tokens: list[Token], words: list[str], failed: int) -> list[Token] | None:
    """None where no repair applies."""
    return _apply(_REJECTED, Draft(tokens, words, failed))


def _apply(repairs: _Repairs, draft: Draft) -> list[Token] | None:
    for index, word in enumerate(draft.words):
        for repair in repairs.get(word, ()):
            if not draft.is_dropped(index):
                repair(draft, index)
    return draft.result() if draft.changed else None
