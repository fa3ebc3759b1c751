"""Finds the query inside a statement."""

from lineal.sql.cursor import Cursor, phrases
from lineal.sql.word_sets import word_set

QUERY_STARTS = word_set("SELECT WITH VALUES FROM TABLE PIVOT UNPIVOT")
WRITES = word_set("INSERT REPLACE UPSERT UPDATE DELETE MERGE")

_TRAILERS = phrases(
    "WITH DATA, WITH NO DATA, WITH NO SCHEMA, WITH CHECK OPTION, WITH CASCADED CHECK, "
    "WITH LOCAL CHECK, WITH READ ONLY, DISTRIBUTED BY, DISTRIBUTED RANDOMLY, DISTRIBUTED REPLICATED"
)
_MAX_TRAILER_TOKENS = 24


def is_query(cursor: Cursor) -> bool:
    ahead = 0
    while cursor.peek(ahead) == "(":
        ahead += 1
    return cursor.peek(ahead) in QUERY_STARTS and cursor.peek(ahead + 1) not in (",", ")", "=")


def split_off_query(cursor: Cursor) -> tuple[Cursor, Cursor]:
    """What comes before the defining query, and the query without what may trail it."""
    words = cursor.words
    for index in cursor.positions():
        word = words[index]
        # MySQL needs no AS, even before a CTE.
        may_start = word in ("AS", "SELECT", "(") or (
            word == "WITH" and _opens_cte(cursor.from_(index))
        )
        if may_start and is_query(cursor.from_(index + (word == "AS"))):
            options = cursor.cut(index)
            cursor.take("AS")
            return options, _without_trailers(cursor)
    return cursor.rest(), cursor


def _opens_cte(here: Cursor) -> bool:
    probe = here.from_(here.index + 1)
    if probe.take("RECURSIVE"):
        return True
    if probe.skip() != "(" and probe.word == "(":
        probe.skip()
    if not probe.take("AS") or probe.word != "(":
        return False
    probe.skip()
    # In `WITH SCHEMABINDING AS (...)` the parentheses are the query itself.
    return probe.word in (",", "SELECT")


def _without_trailers(cursor: Cursor) -> Cursor:
    for index in range(max(cursor.index + 1, cursor.end - _MAX_TRAILER_TOKENS), cursor.end):
        if cursor.words[index] in ("WITH", "DISTRIBUTED"):
            here = cursor.from_(index)
            names_a_cte = here.word == "WITH" and here.peek(2) in ("AS", "(")
            if here.sees(*_TRAILERS) and not names_a_cte:
                return cursor.cut(index)
    return cursor.rest()
