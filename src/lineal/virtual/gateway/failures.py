"""Gives a failure the number and SQLSTATE by which MySQL's drivers know its kind."""

import logging
import re

from lineal.model.errors import ForbiddenError, LinealError, NameLookupError
from lineal.virtual.engine.failures import QueryCancelledError, QueryMemoryError, QueryTimeoutError
from lineal.virtual.gateway.seam import SqlError

_CLASSES = (
    (ForbiddenError, 1142, "42000"),
    (NameLookupError, 1146, "42S02"),
    (QueryTimeoutError, 3024, "HY000"),
    (QueryMemoryError, 1038, "HY001"),
    (QueryCancelledError, 1317, "70100"),
)
# Each is matched against DuckDB's kind of error, a colon, and the message.
_WORDINGS = (
    (r"Parser:|.*syntax error", 1064, "42000"),
    (
        r"Binder:.*(column .*not found|not have a column|Referenced table|referenced that)",
        1054,
        "42S22",
    ),
    (r"Binder:Ambiguous reference", 1052, "23000"),
    (r"Binder:.*must appear in the GROUP BY", 1055, "42000"),
    (r"Binder:", 1210, "42000"),
    (r"Catalog:.*Function with name", 1305, "42000"),
    (r"Conversion:", 1292, "22007"),
    (r"Out of Range:", 1690, "22003"),
    (r".*More than one row returned", 1242, "21000"),
)


def sql_error(error: Exception) -> SqlError:
    if isinstance(error, SqlError):
        return error
    if not isinstance(error, LinealError):
        logging.getLogger("lineal").error("A statement failed unexpectedly.", exc_info=error)
        return SqlError("The gateway failed on this statement. Its log has the cause.", 1815)
    told = f"{getattr(error, 'kind', '')}:{error.message}"
    fitting = [(code, state) for kind, code, state in _CLASSES if isinstance(error, kind)]
    fitting += [(code, state) for words, code, state in _WORDINGS if re.match(words, told)]
    code, state = fitting[0] if fitting else (1105, "HY000")
    return SqlError(str(error), code, state)


def interrupted(reason: str = "Query execution was interrupted.") -> SqlError:
    return SqlError(reason, 1317, "70100")
