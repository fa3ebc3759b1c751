"""Model-labelled lineage cases, one YAML file a dialect, with more about queries in `queries/`.

id         unique within its dialect
construct  one of CONSTRUCTS
sql        the whole script, DDL included
feeds      target column -> every source column whose value appears in its expression. CASE
           conditions, window keys and the FOR column of a PIVOT count. Temporary tables, CTEs
           and variables are looked through; permanent tables are not. Exact.
reads      source columns used only to join, filter, group or sort. More may be reported.
tables     "source -> target", except from a table to itself. Exact.
problems   the kinds of problem that are the right answer
jobs       procedures, functions and triggers that must be among the jobs

Files and stages are named as written and appear in `tables` only. A renamed table goes by the
name it ends up with, and a nested field by its column. No edge comes from a procedure's IF or
WHILE condition, the name column of an UNPIVOT, or CREATE TABLE LIKE. A scalar function's body is
not opened: its arguments feed the result.

The keys `judge`, `keys`, `values` and `then` are described in engine_judge.py.
"""

from pathlib import Path

import yaml

FOLDER = Path(__file__).parent / "cases"
CONSTRUCTS = (
    "insert",
    "upsert",
    "multi-insert",
    "update",
    "delete",
    "merge",
    "select-into",
    "returning",
    "copy",
    "external-table",
    "clone-like",
    "materialized-view",
    "alter-rename",
    "use",
    "temp-table",
    "variable",
    "client-command",
    "procedure",
    "cursor",
    "trigger",
    "call",
    "dynamic-sql",
    "pivot",
    "unpivot",
    "unnest",
    "struct-json",
    "lambda",
    "star-modifier",
    "union-by-name",
    "qualify",
    "named-window",
    "lateral-alias",
    "old-join",
    "recursion",
    "pseudo-column",
    "placeholder",
)


def load_cases() -> list[dict]:
    """Return every case, with its `dialect` and with absent labels filled in as empty."""
    return [
        {"feeds": {}, "reads": [], "tables": [], **case, "dialect": path.stem}
        for path in sorted(FOLDER.rglob("*.yml"))
        for case in yaml.safe_load(path.read_text(encoding="utf-8"))
    ]
