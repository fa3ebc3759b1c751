"""Orders dialects by the signs of each in a text. The parser accepts much in the wrong one."""

import re

from lineal.sql.dialects import SUGGESTED_DIALECTS

_SIGNS = {
    "tsql": r"^\s*go\s*$|\bdbo\b|[\s,.]\[[a-z_][\w ]*\]|\bnolock\b|\s#\w|\bselect top\b|declare @",
    "bigquery": r"`[\w-]+\.[\w.*-]+`|\b(?:int|float)64\b|\bsafe_\w+\(|\bstruct<",
    "mysql": r"`\w+`|\bengine ?= ?innodb|\bauto_increment\b|^delimiter\b|\bon duplicate key\b",
    "oracle": r"\bvarchar2\b|^/\s*$|\(\+\)|\bfrom dual\b|%(?:row)?type\b|\bpackage body\b",
    "snowflake": r"\bflatten ?\(|\bvariant\b|\biff\(|\w:[a-z_][\w.]*::|\bwarehouse\b|\bntz\b",
    "postgres": r"\$\w*\$|\bplpgsql\b|\bjsonb\b|\bserial\b|\bon conflict\b",
    "redshift": r"\b(?:dist|sort)key\b|\biam_role\b|\bdiststyle\b",
    "databricks": r"\blateral view\b|\busing (?:delta|parquet)\b|\btblproperties\b",
    "hive": r"\bstored as\b|\brow format\b|\binsert overwrite\b",
    "clickhouse": r"mergetree\b|\barray join\b|\bprewhere\b|\buint\d+\b",
    "duckdb": r"\bread_(?:csv|parquet|json)|\bby name\b",
}
_SAMPLE_CHARS = 200_000


def likely_dialects(sql: str) -> list[str]:
    sample = sql[:_SAMPLE_CHARS].lower()
    signs = {name: len(re.findall(sign, sample, re.MULTILINE)) for name, sign in _SIGNS.items()}
    return sorted(SUGGESTED_DIALECTS, key=lambda dialect: -signs.get(dialect, 0))
