"""Writes small projects, and reads graphs in the terms that tests state."""

from pathlib import Path

from tests.servers import require

REPOSITORY = Path(__file__).parent.parent

SALES = {
    "sql/tables.sql": """
CREATE TABLE raw.orders (id int, customer int, total int, status text, note text);
CREATE TABLE raw.customers (id int, email text, region text);
""",
    "sql/staging.sql": """
CREATE VIEW stg.orders AS SELECT * FROM raw.orders;
""",
    "sql/marts.sql": """
CREATE VIEW mart.revenue AS
WITH paid AS (
  SELECT customer, total / 100 AS amount, note FROM stg.orders WHERE status = 'paid'
)
SELECT c.region, sum(p.amount) AS revenue
FROM paid p JOIN raw.customers c ON c.id = p.customer
GROUP BY c.region;

CREATE VIEW mart.report AS SELECT region, revenue * 2 AS doubled FROM mart.revenue;
""",
}


def write(files, root="."):
    for name, content in files.items():
        file = Path(root, name)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())


def shared(path):
    found = REPOSITORY.parent / "shared" / path
    return require(found.exists() and found, f"../shared/{path} is absent")


def dotted(dataset, column):
    return f"{dataset}.{column}" if column else dataset


def edges(graph):
    return {
        f"{dotted(e.source, e.source_column)} -> {dotted(e.target, e.target_column)}"
        for e in graph.edges
    }


def tables(graph):
    return {f"{table.source} -> {table.target}" for table in graph.tables}


def effects(answer):
    return {dotted(node.name, node.column): node.effect for node in answer.nodes}


def codes(answer):
    return [problem.code for problem in answer.problems]


def columns(lineal, name):
    return [column.name for column in lineal.show(name).dataset.columns]
