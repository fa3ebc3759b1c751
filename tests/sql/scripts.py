"""Several files at once: side by side, or one after the other as migrations are."""

from lineal.schemas.view import SchemaView
from lineal.sql.inputs import Settings, Text
from lineal.sql.resolve import resolve_script
from lineal.sql.standalone import resolve_texts


def _texts(sqls):
    return [Text(f"{number}.sql", sql) for number, sql in enumerate(sqls, 1)]


def in_order(*sqls, dialect="postgres"):
    return resolve_script(_texts(sqls), Settings(dialect), SchemaView(lambda _: None), "script")


def side_by_side(*sqls, dialect="postgres"):
    return resolve_texts(_texts(sqls), Settings(dialect))


def feeds(*facts):
    return {
        f"{edge.source.name}.{edge.source_column} -> {edge.target.name}.{edge.target_column}"
        for each in facts
        for edge in each.column_edges
        if edge.target_column
    }


def columns(facts):
    return {dataset.key.name: [c.key for c in dataset.columns] for dataset in facts.datasets}


def problems(*facts):
    return [(problem.code, problem.line) for each in facts for problem in each.problems]
