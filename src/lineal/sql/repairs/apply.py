"""Rewrites valid SQL that sqlglot rejects or misreads. It works on tokens, so positions stay."""

from collections.abc import Callable, Mapping, Sequence

from sqlglot.tokenizer_core import Token

from lineal.sql.passages import token_words
from lineal.sql.repairs import clauses, operands
from lineal.sql.repairs.draft import Draft
from lineal.sql.rules import Rules

_Repairs = Mapping[str, Sequence[Callable[[Draft, int], None]]]

_UNRESERVED = (
    *("INTERVAL", "VALUES", "PARTITION", "QUALIFY", "GLOB", "XOR", "RLIKE", "REGEXP"),
    *("LOCK", "INSERT", "DROP", "ALTER", "ROLLBACK", "REVOKE", "UNCACHE", "DESCRIBE", "LIMIT"),
)
_XML_FUNCTIONS = ("XMLSERIALIZE", "XMLPARSE", "XMLEXISTS", "XMLPI", "XMLQUERY", "XMLCAST")
# These parse without complaint, but not as what they mean.
_MISREAD: _Repairs = {
    "[": [operands.subscripted_column],
    "->": [operands.json_arrow],
    **{f"DATE_{verb}": [operands.date_part_column] for verb in ("TRUNC", "PART", "ADD", "DIFF")},
    "(+)": [clauses.outer_join_mark],
    "IDENTITY": [operands.identity_function],
    "SEARCH": [clauses.search_and_cycle],
    "CYCLE": [clauses.search_and_cycle],
}
_REJECTED: _Repairs = {
    "%": [operands.python_parameter],
    ":": [operands.numbered_parameter],
    "?": [operands.numbered_parameter],
    ":=": [operands.assignment_in_branch],
    "+": [operands.compound_assignment],
    "::": [operands.cast_type],
    "WITH": [operands.named_subexpressions],
    "APPLY": [operands.applied_function],
    "IS": [operands.content_test],
    "TRANSLATE": [operands.character_set],
    **{word: [operands.keyword_as_name] for word in _UNRESERVED},
    "WINDOW": [operands.keyword_as_name, operands.keyword_as_function],
    "EXTRACT": [operands.xml_extraction],
    "UNIQUE": [operands.unique_values],
    **{word: [operands.parsed_as_type] for word in ("PARSE", "TRY_PARSE")},
    **{word: [operands.xml_keywords] for word in _XML_FUNCTIONS},
    **{word: [clauses.interrupted_keyword] for word in ("BY", "SETS", "PRECISION")},
    "UNNEST": [clauses.function_first_in_join],
    "LATERAL": [clauses.function_first_in_join],
    "USING": [clauses.using_alias, clauses.sort_operator],
    "OFFSET": [clauses.path_with_offset, operands.keyword_as_name],
    "PARTITION BY": [clauses.partitioned_join],
    "/*+": [clauses.optimizer_hint],
    "AT": [clauses.table_version, operands.local_time],
    "=": [clauses.outer_join_operator],
    "MINUS": [clauses.minus],
    "GROUP BY": [clauses.sorted_group],
    "WATERMARK": [clauses.watermark],
    "STREAM": [clauses.streamed_function],
    "TABLE": [clauses.table_argument],
    "MODEL": [clauses.table_argument],
    "PIVOT": [clauses.ordered_pivot],
    "UNPIVOT": [clauses.ordered_pivot],
    "|>": [clauses.pipe_operator],
}
# These lose a variable's name, or what the parser knows of a function.
_LAST_RESORT: _Repairs = {
    **{mark: [operands.refused_parameter] for mark in ":?$@"},
    "(": [operands.unexpected_arguments],
}


class Repairer:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        keywords = {name.upper(): [operands.keyword_argument] for name in rules.keyword_arguments}
        self._misread = {**_MISREAD, **keywords}

    def disambiguated(self, tokens: list[Token], words: list[str]) -> list[Token]:
        """The same list where nothing would be misread."""
        if self._misread.keys().isdisjoint(words):
            return tokens
        return _apply(self._misread, Draft(tokens, words, self._rules, -1)) or tokens

    def repaired(self, tokens: list[Token], failed: int) -> list[Token] | None:
        """None where no repair applies."""
        draft = Draft(tokens, token_words(tokens), self._rules, failed)
        return _apply(_REJECTED, draft) or _apply(_LAST_RESORT, draft)


def _apply(repairs: _Repairs, draft: Draft) -> list[Token] | None:
    for index, word in enumerate(draft.words):
        for repair in repairs.get(word, ()):
            if not draft.is_dropped(index):
                repair(draft, index)
    return draft.result() if draft.changed else None
