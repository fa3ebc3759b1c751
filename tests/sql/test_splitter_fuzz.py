"""Whatever the text, the resolver returns, and does not fail in its own code."""

import random
import re

import pytest

from lineal.schemas.view import SchemaView
from lineal.sql.dialects import SUGGESTED_DIALECTS
from lineal.sql.inputs import Settings, Text
from lineal.sql.resolve import resolve_script
from tests.sql.case_files import load_cases

ROUNDS = 40
SCRIPTS = [(case["dialect"], case["sql"]) for case in load_cases()]
DIALECTS = sorted({"", *SUGGESTED_DIALECTS, *(dialect for dialect, _ in SCRIPTS)})
PIECE = re.compile(r"\w+\s*|\S\s*")
SOUP = [
    *re.split(" ", "BEGIN END IF THEN ELSE ELSIF LOOP WHILE FOR IN CASE WHEN DECLARE EXCEPTION"),
    *re.split(" ", "CREATE PROCEDURE FUNCTION TRIGGER PACKAGE TABLE VIEW AS IS ON RETURN CURSOR"),
    *re.split(" ", "SELECT FROM INTO INSERT UPDATE SET DELETE MERGE USING VALUES WITH EXEC CALL"),
    *re.split(" ", "ALTER DROP RENAME TO COPY OPEN FETCH DO t a @v #t :v 1 'x' $$ ' \" ` /* */ --"),
    *"();,.=<>[]:;;;()",
    *("\nGO\n", "\n/\n", "\nDELIMITER //\n", "//", "\n", "{{", "}}", "${x}", ":=", "\\g", "/*!"),
]
# A long enough text gets no dialect hint, which would run it again in every dialect.
PADDING = " " * 3_001


def soup(rng):
    return " ".join(rng.choices(SOUP, k=rng.randint(1, 40)))


def mutant(rng, sql):
    pieces = PIECE.findall(sql)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces) + 1)
        span = slice(at, at + rng.choice((0, 1, 1, 2, 5, 1_000)))
        pieces[span] = rng.choice(([], [], [f" {rng.choice(SOUP)} "], pieces[span] * 2))
    return "".join(pieces)


def texts(dialect, seed, rounds):
    rng = random.Random(f"{dialect} {seed}")
    scripts = [sql for own, sql in SCRIPTS if own == dialect] or [sql for _, sql in SCRIPTS]
    for _ in range(rounds):
        yield soup(rng)
        yield mutant(rng, rng.choice(scripts))


def problems_of(sql, dialect):
    text = Text("fuzz.sql", sql + PADDING)
    return resolve_script([text], Settings(dialect), SchemaView(lambda _: None), "fuzz").problems


@pytest.mark.parametrize("dialect", DIALECTS)
def test_any_text_gives_problems_and_no_fault(dialect):
    for sql in texts(dialect, 0, ROUNDS if dialect else ROUNDS // 8):
        for problem in problems_of(sql, dialect):
            assert not problem.message.startswith("Lineal failed"), sql
            assert 1 <= problem.line <= sql.count("\n") + 1, sql
