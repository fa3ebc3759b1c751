"""How dialects differ in statements and procedures. Their queries' differences are in `Rules`."""

from dataclasses import dataclass, replace
from typing import Literal

from lineal.sql.rules import Rules


@dataclass(frozen=True, slots=True)
class Language:
    # IF and WHILE govern one statement, and END takes no keyword or label.
    bare_control_flow: bool = False
    # What follows the AS of a routine: one statement or string, the rest of the batch, or
    # declarations and then a block.
    routine_body: Literal["statement", "batch", "section"] = "statement"
    overloads_routines: bool = False
    declares_cursors_outside_blocks: bool = False
    # `load(1);` calls a procedure.
    bare_calls: bool = False
    execute_runs: Literal["text", "procedure"] = "text"
    select_into: Literal["table", "variables", "variables-in-blocks", "known-variables"] = (
        "variables-in-blocks"
    )
    # The operator with which a select item sets a variable instead of giving a column.
    select_assigns_with: str = ":="
    set_declares_variables: bool = False
    # `@name` belongs to the session, so routines share it with their callers.
    session_variables: bool = True
    transition_tables: tuple[str, ...] = ()
    returns_into_tables: bool = False
    # `UPDATE t ... FROM t AS a` writes `a`, and is no self-join.
    target_repeats_in_from: bool = False
    identity_takes_no_value: bool = False
    # The query of CREATE TABLE adds to the listed columns, instead of filling them by position.
    query_adds_columns: bool = False
    rename_keeps_schema: bool = True
    views_follow_renames: bool = False
    # `PARTITION (day)` of an INSERT names a column, not a partition.
    partitions_are_columns: bool = False
    default_table_format: str = ""
    quotes_whole_paths: bool = False
    # Names are paths of any depth, looked for in the current folder and then at the root.
    has_folders: bool = False
    # `CREATE TABLE a AS b` is what others write with LIKE.
    as_copies_shape: bool = False
    # CREATE EXTERNAL TABLE ... AS SELECT is the way to write a file.
    external_tables_export: bool = False
    # A schema that stands for the default one in a pipeline's definitions.
    pipeline_schema: str = ""


_STANDARD = Language()
_TSQL = Language(
    bare_control_flow=True,
    routine_body="batch",
    execute_runs="procedure",
    select_into="table",
    select_assigns_with="=",
    session_variables=False,
    transition_tables=("inserted", "deleted"),
    returns_into_tables=True,
    target_repeats_in_from=True,
    identity_takes_no_value=True,
    external_tables_export=True,
)
_ORACLE = Language(
    routine_body="section",
    overloads_routines=True,
    bare_calls=True,
    execute_runs="procedure",
    select_into="variables",
)
_POSTGRES = Language(
    overloads_routines=True, views_follow_renames=True, declares_cursors_outside_blocks=True
)
_MYSQL = Language(select_into="variables", query_adds_columns=True, rename_keeps_schema=False)
_SPARK = Language(partitions_are_columns=True, default_table_format="PARQUET")

_LANGUAGES = {
    **dict.fromkeys(("tsql", "fabric"), _TSQL),
    **dict.fromkeys(("postgres", "materialize", "risingwave"), _POSTGRES),
    **dict.fromkeys(("mysql", "singlestore", "doris", "starrocks"), _MYSQL),
    **dict.fromkeys(("spark", "spark2", "hive"), _SPARK),
    "databricks": replace(_SPARK, default_table_format="DELTA", pipeline_schema="LIVE"),
    "oracle": _ORACLE,
    "redshift": replace(_POSTGRES, select_into="known-variables"),
    "snowflake": Language(overloads_routines=True, set_declares_variables=True),
    "sqlite": Language(views_follow_renames=True),
    "bigquery": Language(quotes_whole_paths=True),
    "dremio": Language(has_folders=True),
    "clickhouse": Language(rename_keeps_schema=False, as_copies_shape=True),
}


def language_of(rules: Rules) -> Language:
    return _LANGUAGES.get(rules.name, _STANDARD)
