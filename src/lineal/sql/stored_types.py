"""Whether a database holds another type than the one that code declares."""

from sqlglot import exp
from sqlglot.errors import SqlglotError

from lineal.sql.dialects import is_dialect
from lineal.sql.logic.families import family_of_type

_T = exp.DataType.Type
_SERIALS = {_T.SERIAL: _T.INT, _T.BIGSERIAL: _T.BIGINT, _T.SMALLSERIAL: _T.SMALLINT}
_WIDTHS = {_T.SMALLINT, _T.INT, _T.BIGINT, _T.DECIMAL, _T.DOUBLE, _T.DATE, _T.TIMESTAMP}
# Elsewhere many declared types are stored as one, as Snowflake's INT is a NUMBER.
_KEEP_WIDTHS = ("postgres", "redshift", "duckdb", "mysql", "tsql")


def stored_otherwise(declared: str, stored: str, dialect: str) -> bool:
    """Only where that is certain: catalogs respell types, and fill in sizes that were left out."""
    families = {family_of_type(each) for each in (declared, stored)}
    if "" in families or (dialect == "mysql" and declared.lower().startswith("bool")):
        return False
    if len(families) > 1:
        return True
    try:
        one, other = (
            exp.DataType.build(each, dialect if is_dialect(dialect) else None)
            for each in (declared, stored)
        )
    except (SqlglotError, ValueError):
        return False
    kinds = {_SERIALS.get(each.this, each.this) for each in (one, other)}
    if len(kinds) > 1:
        is_mysql_serial = dialect == "mysql" and one.this in _SERIALS
        return dialect in _KEEP_WIDTHS and kinds <= _WIDTHS and not is_mysql_serial
    sizes = zip(one.expressions, other.expressions, strict=False)
    return kinds <= {_T.DECIMAL, _T.VARCHAR, _T.CHAR} and any(a.name != b.name for a, b in sizes)
