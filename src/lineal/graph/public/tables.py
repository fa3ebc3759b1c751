"""The public tables. This is their only description, for SQLite, the manual and the console."""

from dataclasses import dataclass


@dataclass(slots=True)
class QueryColumn:
    name: str
    type: str
    description: str


@dataclass(slots=True)
class QueryTable:
    name: str
    description: str
    columns: list[QueryColumn]


def _table(name: str, description: str, /, **columns: str) -> QueryTable:
    """A column is text, unless its description begins with a type and a colon."""
    typed = []
    for column, words in columns.items():
        kind, _, rest = words.partition(": ")
        is_number = kind in ("integer", "real")
        typed.append(QueryColumn(column, *((kind, rest) if is_number else ("text", words))))
    return QueryTable(name, description, typed)


_DATASET = {"dataset_id": "`datasets.id`", "dataset": "Its name"}
_SOURCE = {"source_id": "`datasets.id` of what is read", "source": "Its name"}
_TARGET = {"target_id": "`datasets.id` of what is made", "target": "Its name"}
_CALLER = {
    "user": "Who sent it",
    "application": "The client that sent it",
    "job": "The job that it named in a comment, tag or label",
    "source": "The source that it was read from",
    "basis": "`logged`, `counted` (totals) or `audited` (no text). Two can cover the same queries",
}

_EVERY = (
    _table(
        "datasets",
        "Each table, view, file, dashboard and so on. Merged names are one row.",
        id="A stable UUID",
        name="Dotted, as Lineal prints it. Two namespaces can have the same name",
        namespace="The system that it is in",
        kind="`table`, `view`, `file`, `dashboard` and so on",
        platform="`postgres`, `snowflake` and so on",
        description="Its comment or documentation",
        owners="A JSON array",
        tags="A JSON array",
        partial="integer: 1 if its lineage has gaps",
        dropped="integer: 1 if it has been dropped",
        row_count="integer: As its catalog last estimated",
        byte_count="integer: As its catalog last estimated",
    ),
    _table(
        "columns",
        "Each column of each dataset.",
        **_DATASET,
        name="The column's name",
        position="integer: From 1",
        type="As its system spells it",
        lineage="`source`, `derived`, `constant` or `unresolved`",
        description="Its comment or documentation",
        tags="A JSON array",
    ),
    _table(
        "dataset_edges",
        "Each pair of datasets where one feeds the other, once.",
        **_SOURCE,
        **_TARGET,
        effect="The strongest of `values`, `unknown`, `rows` and `mention`",
        learnt="A JSON array of `parsed`, `reported`, `declared`, `manual` and `inferred`",
        jobs="A JSON array of the jobs that move the data",
    ),
    _table(
        "column_edges",
        "Each edge from a column, once for each piece of evidence.",
        **_SOURCE,
        source_column="The column that is read",
        **_TARGET,
        target_column="The column that is made. Null where it picks the target's rows",
        type="`DIRECT` or `INDIRECT`",
        subtype="`IDENTITY`, `TRANSFORMATION`, `AGGREGATION`, `JOIN`, `FILTER` and so on",
        source_path="The struct fields, then `$` and the JSON keys, that are read",
        target_path="Those that are written",
        reveals="How the value arrives: `clear`, `hashed` or `nothing`",
        learnt="`parsed`, `reported`, `declared`, `manual` or `inferred`",
        expression="The SQL that does it",
        file="From its source's folder",
        line="integer: In that file",
        job="The job that does it",
    ),
    _table(
        "jobs",
        "Each job that events report, and each procedure and script that a scan found.",
        id="Its name, then `in` and its namespace if it has one",
        name="The job's name",
        namespace="Null for one that a scan found",
        kind="`dag`, `task`, `procedure` and so on",
        state="That of its newest run, or `NEW`",
        parent_id="`jobs.id` of its DAG",
        schedule="As its scheduler gave it",
        description="Its documentation",
        owners="A JSON array",
        last_run_id="`runs.id` of its newest run",
    ),
    _table(
        "job_datasets",
        "What each job reads and writes.",
        job_id="`jobs.id`",
        job="Its name",
        **_DATASET,
        role="`read` or `write`",
    ),
    _table(
        "runs",
        "Each run of a job.",
        id="The run's UUID",
        job_id="`jobs.id`",
        job="Its name",
        state="`RUNNING`, `COMPLETE`, `FAIL`, `ABORT` or `OTHER`",
        at="Its start, else its first event",
        started="When it started",
        ended="When it ended",
        duration="real: In seconds",
        parent_id="`runs.id` of the run that it is part of",
        rows_in="integer: Rows read",
        rows_out="integer: Rows written",
        checks="integer: Data-quality checks",
        failed_checks="integer: Those that failed",
        error="Why it failed",
    ),
    _table(
        "queries",
        "Each statement of the query history.",
        at="When it ran",
        shape_id="`query_shapes.id`",
        **_CALLER,
        outcome="`succeeded`, `failed`, `interrupted`, `rolled_back`, or `open` until it ends",
        calls="integer: 1, unless the system gives only totals. Sum it to count queries",
        duration="real: In seconds, for all of its calls",
        row_count="integer: Rows returned or changed",
        text="Its SQL, without literals",
    ),
    _table(
        "query_shapes",
        "Each distinct statement, once its literals are dropped.",
        id="The same in every store",
        text="Its SQL, without literals",
        dialect="Its SQL dialect",
        namespace="The system that ran it",
        truncated="integer: 1 if the system cut its text",
    ),
    _table(
        "query_totals",
        "`queries`, summed for each shape and caller. It is much smaller.",
        shape_id="`query_shapes.id`",
        **_CALLER,
        calls="integer: How many there were",
        succeeded="integer: Those that succeeded",
        failed="integer: Those that failed",
        duration="real: In seconds, for all of them",
        first_at="When the first ran",
        last_at="When the last ran",
    ),
    _table(
        "query_datasets",
        "The datasets and columns that each shape uses.",
        shape_id="`query_shapes.id`",
        **_DATASET,
        column="Null in the row for the dataset itself, `*` where it may be any",
        role="`read`, `write` or `join`",
        detail="A join's condition, or the routine that a write happens in",
    ),
)
TABLES = {table.name: table for table in _EVERY}
