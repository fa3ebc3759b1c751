"""The values of parameters as DuckDB's literals."""

from datetime import date, datetime, time, timedelta
from decimal import Decimal


def literal_of(value: object) -> str | None:
    match value:
        case None:
            return "NULL"
        case int():
            return str(value)
        case float():
            return f"'{value!r}'::DOUBLE"
        case Decimal() if value.is_finite() and abs(value.adjusted()) < 38:
            return f"{value:f}"
        case str() if "\0" not in value and value.encode(errors="ignore").decode() == value:
            return "'" + value.replace("'", "''") + "'"
        case bytes():
            return f"unhex('{value.hex()}')"
        case datetime() | time():
            kind = "TIME" if isinstance(value, time) else "TIMESTAMP"
            return f"{kind}{'TZ' if value.tzinfo else ''} '{value}'"
        case date():
            return f"DATE '{value}'"
        case timedelta():
            return f"to_microseconds({value // timedelta(microseconds=1)})"
    return None
