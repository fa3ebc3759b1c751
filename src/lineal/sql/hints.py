"""Makes a script's parse errors useful: few enough to read, with the dialect that would do."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice

from lineal.model.problems import Code, Problem
from lineal.sql.inputs import Text
from lineal.sql.likely_dialects import likely_dialects
from lineal.sql.limits import MAX_PARSE_ERRORS

# Trying other dialects on more than this would cost more than the hint is worth.
_MAX_CHARS_TO_RETRY = 60_000
_MAX_CHARS_TO_DOUBT_A_GIVEN_DIALECT = 3_000
_MAX_SUGGESTIONS = 3

Parses = Callable[[Text, str], bool]


def capped(problems: Sequence[Problem]) -> list[Problem]:
    """A file's parse errors beyond the first few are counted, not listed."""
    totals = Counter(problem.file for problem in problems if problem.code is Code.PARSE_ERROR)
    seen: Counter[str] = Counter()
    kept = []
    for problem in problems:
        seen[problem.file] += problem.code is Code.PARSE_ERROR
        if problem.code is not Code.PARSE_ERROR or seen[problem.file] <= MAX_PARSE_ERRORS:
            kept.append(problem)
        elif seen[problem.file] == MAX_PARSE_ERRORS + 1:
            message = (
                f"{totals[problem.file] - MAX_PARSE_ERRORS:,} more parse errors are not listed."
            )
            kept.append(problem._replace(message=message, hint="Check that the file is SQL."))
    return kept


def with_dialect_hints(
    problems: Sequence[Problem], texts: Sequence[Text], dialect: str, parses: Parses
) -> list[Problem]:
    failed = {problem.file for problem in problems if problem.code is Code.PARSE_ERROR}
    hints = {text.file: _hint(text, dialect, parses) for text in texts if text.file in failed}
    return [
        problem._replace(hint=hints[problem.file])
        if problem.code is Code.PARSE_ERROR and hints.get(problem.file)
        else problem
        for problem in problems
    ]


def _hint(text: Text, dialect: str, parses: Parses) -> str:
    if dialect and len(text.sql) > _MAX_CHARS_TO_DOUBT_A_GIVEN_DIALECT:
        return ""
    if len(text.sql) > _MAX_CHARS_TO_RETRY:
        return "Name its dialect with --dialect."
    fitting = (
        other for other in likely_dialects(text.sql) if other != dialect and parses(text, other)
    )
    names = list(islice(fitting, _MAX_SUGGESTIONS))
    if not names:
        return ""
    also = f" (and as {' or '.join(names[1:])})" if names[1:] else ""
    step = f"pass --dialect {names[0]}, or set `dialect:` in lineal.yml"
    return f"It parses as {names[0]}{also}: {step}."
