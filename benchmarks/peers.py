"""The same work done by others: `python peers.py TOOL SCHEMA VIEWS`, as a process of its own."""

import json
import resource
import sys
from pathlib import Path
from typing import Any

# Some queries make polyglot-sql take all the memory that there is.
_MEMORY_LIMIT = 4 * 2**30


def _tables(schema: str) -> dict[str, dict[str, str]]:
    import sqlglot

    creates = filter(None, sqlglot.parse(schema, dialect="postgres"))
    return {
        create.this.this.name: {
            column.name: column.kind.sql()
            for column in create.find_all(sqlglot.exp.ColumnDef)
            if column.kind
        }
        for create in creates
    }


def parse_only(schema: str, views: str) -> Any:
    import sqlglot

    return len(sqlglot.parse(schema + views, dialect="postgres"))


def sqlglot_lineage(schema: str, views: str) -> Any:
    """All of a view's columns in one call, without trimming or copying: its fastest form."""
    import sqlglot
    from sqlglot.lineage import lineage
    from sqlglot.schema import MappingSchema

    tables = MappingSchema(dict(_tables(schema)), dialect="postgres")
    found = []
    for view in filter(None, sqlglot.parse(views, dialect="postgres")):
        nodes = lineage(
            None, view.expression, tables, dialect="postgres", trim_selects=False, copy=False
        )
        found.append(
            {
                name: [n.name for n in node.walk() if not n.downstream]
                for name, node in nodes.items()
            }
        )
    return found


def polyglot(schema: str, views: str) -> Any:
    import polyglot_sql

    resource.setrlimit(resource.RLIMIT_AS, (_MEMORY_LIMIT, _MEMORY_LIMIT))
    tables = [
        {"name": name, "columns": [{"name": c, "type": kind} for c, kind in columns.items()]}
        for name, columns in _tables(schema).items()
    ]
    queries = [view.split(" AS", 1)[1] for view in views.split(";\n") if " AS" in view]
    options = {"dialect": "postgresql", "schema": {"tables": tables}}
    return [polyglot_sql.analyze_query(query, options) for query in queries]


if __name__ == "__main__":
    tool = {"parse": parse_only, "sqlglot": sqlglot_lineage, "polyglot": polyglot}[sys.argv[1]]
    print(json.dumps(tool(*(Path(name).read_text() for name in sys.argv[2:]))))
