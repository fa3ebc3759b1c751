"""Gives a failure the number and SQLSTATE by which MySQL's drivers know its kind."""

import logging
import re

from lineal.model.errors import ForbiddenError, LinealError, NameLookupError
from lineal.virtual.gateway.seam import SqlError

# DuckDB's errors cross a process boundary, and arrive as words.
_KINDS = (
    (r"ran longer|time limit|longer than .* (s|seconds)\b", 3024, "HY000"),
    (r"memory", 1038, "HY001"),
    (r"Parser Error|syntax error", 1064, "42000"),
    (r"[Cc]olumn .*not found|does not have a column|no column", 1054, "42S22"),
    (r"Ambiguous reference", 1052, "23000"),
    (r"Function with name", 1305, "42000"),
    (r"must appear in the GROUP BY", 1055, "42000"),
    (r"Conversion Error|Could not convert", 1292, "22007"),
    (r"Out of Range|Overflow", 1690, "22003"),
    (r"More than one row returned", 1242, "21000"),
    (r"Binder Error|No function matches", 1210, "42000"),
)


def sql_error(error: Exception) -> SqlError:
    if isinstance(error, SqlError):
        return error
    if isinstance(error, ForbiddenError):
        return SqlError(str(error), 1142, "42000")
    if isinstance(error, NameLookupError):
        return SqlError(str(error), 1146, "42S02")
    if not isinstance(error, LinealError):
        logging.getLogger("lineal").error("A statement failed unexpectedly.", exc_info=error)
        return SqlError("The gateway failed on this statement. Its log has the cause.", 1815)
    kinds = (kind for words, *kind in _KINDS if re.search(words, error.message))
    code, state = next(kinds, (1105, "HY000"))
    return SqlError(str(error), int(code), str(state))


def interrupted(reason: str = "Query execution was interrupted.") -> SqlError:
    return SqlError(reason, 1317, "70100")
