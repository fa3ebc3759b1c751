"""The resolver's answers in the terms that cases are written in."""

from dataclasses import dataclass

from lineal.model.facts import Facts
from lineal.model.names import nested_name
from lineal.sql.inputs import Settings, Text
from lineal.sql.standalone import resolve_texts

PICKS_ROWS = {"JOIN", "FILTER", "GROUP_BY", "SORT", "MENTION"}


@dataclass
class Answer:
    """Names are lower case; `edges` are `source.column -> target[.column] SUBTYPE`."""

    facts: Facts
    edges: set[str]
    feeds: set[str]
    reads: set[str]
    tables: set[str]
    problems: list[str]


def answer(sql, dialect="", schema="", **settings):
    texts = [Text("schema.sql", schema), Text("case.sql", sql)]
    declared, facts = resolve_texts(texts, Settings(dialect=dialect, **settings))
    datasets = [*facts.datasets, *declared.datasets]
    tables = {dataset.key: dataset.name.lower() for dataset in datasets}
    columns = {(d.key, c.key): c.name for d in datasets for c in d.columns}

    def label(table, column, path):
        return f"{tables[table]}.{nested_name(columns[table, column], path)}".lower()

    found = Answer(facts, set(), set(), set(), set(), [p.code for p in facts.problems])
    for edge in facts.column_edges:
        source = label(edge.source, edge.source_column, edge.source_path)
        target = tables[edge.target]
        if edge.target_column:
            target = label(edge.target, edge.target_column, edge.target_path)
        found.edges.add(f"{source} -> {target} {edge.subtype}")
        if edge.subtype in PICKS_ROWS:
            found.reads.add(source)
        else:
            found.feeds.add(f"{source} -> {target}")
    found.tables = {f"{tables[e.source]} -> {tables[e.target]}" for e in facts.dataset_edges}
    return found
