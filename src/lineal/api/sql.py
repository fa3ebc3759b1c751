"""Lineage of SQL, with no store."""

import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from lineal.graph.document import Graph, standalone_document
from lineal.graph.records import Namer
from lineal.model.errors import LinealError
from lineal.model.problems import Code, Problem
from lineal.sources.text_files import decode, read_text
from lineal.sql.dialects import rules_for
from lineal.sql.inputs import Settings, Text
from lineal.sql.standalone import resolve_texts


def resolve_sql(
    sql: str | Mapping[str, str],
    *,
    dialect: str | None = None,
    schema: str | Mapping[str, str] = "",
    database: str = "",
    default_schema: str = "",
    variables: Mapping[str, Any] | None = None,
    steps: bool = False,
) -> Graph:
    """The lineage of SQL text, or of several texts by file name, in any order.

    `schema` is DDL for the tables that it reads. A bare SELECT defines a dataset named after its
    file, or `query`.
    """
    scripts, schemas = _texts(sql, "query.sql"), _texts(schema, "schema.sql")
    settings = Settings(
        rules_for(dialect).name,
        database=database,
        schema=default_schema,
        variables=dict(variables or {}),
    )
    facts = resolve_texts([*schemas, *scripts], settings)
    return standalone_document(facts[: len(schemas)], facts[len(schemas) :], steps)


def resolve_files(files: Sequence[str], schema_files: Sequence[str], **options: Any) -> Graph:
    """`-` is standard input. A file that is not text is a problem; a missing one is an error."""
    problems: list[Problem] = []

    def read(names: Sequence[str]) -> dict[str, str]:
        texts = {}
        for name in names:
            if name != "-" and not (Path(name).exists() and not Path(name).is_dir()):
                raise LinealError(
                    f"{name} is not a file.", "Check the path; `lineal scan` reads folders."
                )
            try:
                if name == "-":
                    texts["query"] = decode(sys.stdin.buffer.read(), "Standard input")
                else:
                    texts[name] = read_text(Path(name))
            except LinealError as error:
                problems.append(Problem(Code.UNREADABLE_FILE, error.message, error.hint, name, 1))
        return texts

    graph = resolve_sql(read(files), schema=read(schema_files), **options)
    graph.problems[:0] = Namer({}).problems(problems)
    return graph


def _texts(given: str | Mapping[str, str], default_name: str) -> list[Text]:
    named = {default_name: given} if isinstance(given, str) else given
    return [
        Text(name, text.removeprefix("\ufeff").replace("\r\n", "\n"))
        for name, text in named.items()
        if text
    ]
