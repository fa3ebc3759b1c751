"""What fills each table of a model: Power Query, SQL, or an entity of a lakehouse."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from msgspec import structs

from lineal.model.problems import Code
from lineal.sources.bi.model import LINK_HINT, Connection, Flaw, Node, Source, Sql
from lineal.sources.bi.model import Table as DatabaseTable
from lineal.sources.bi.power_query.queries import query_nodes
from lineal.sources.bi.powerbi.data_sources import declared_connection
from lineal.sources.bi.powerbi.entities import entity_of
from lineal.sources.bi.powerbi.tabular import Model, PartitionSource, Table, text_of

# How a model of before 2020 asks its DataMashup for a query.
_MASHUP_QUERY = re.compile(r"\bFROM \[((?:[^\]]|\]\])*+)\]\Z", re.IGNORECASE)


@dataclass
class Load:
    """`folded` is SQL that Power Query wrote for the table, and `applied` is that SQL's node.

    The query can have been edited since, and its new columns are then the table's too.
    """

    sources: list[Source] = field(default_factory=list)
    dax: str = ""
    folded: str = ""
    applied: str = ""
    flaws: list[Flaw] = field(default_factory=list)


class Partitions:
    def __init__(self, model: Model, prefix: tuple[str, ...], mashup: Mapping[str, str]) -> None:
        self._prefix, self._mashup = prefix, mashup
        self._connections = {each.name: declared_connection(each) for each in model.data_sources}
        self._queries = {**mashup, **{e.name: text_of(e.expression) for e in model.expressions}}
        self._loaded: list[str] = []
        self._steps: list[Node] = []
        self.loads = {table.name: self._load(table) for table in model.tables}
        queries = query_nodes(
            self._queries, prefix, inline=self._loaded, data_sources=self._connections
        )
        # Such a model keeps its own connection encrypted.
        if len(databases := set(_databases(queries))) == 1:
            for table, load in ((t, self.loads[t.name]) for t in model.tables):
                load.applied = load.folded and self._sql(
                    table, Sql(next(iter(databases)), load.folded)
                )
        self.nodes = [*queries, *self._steps]

    def _load(self, table: Table) -> Load:
        load = Load()
        sources = [each.source for each in table.partitions]
        if policy := table.refresh_policy and table.refresh_policy.source_expression:
            others = (each for each in sources if each.type != "policyRange")
            sources = [*others, PartitionSource(type="m", expression=policy)]
        for source in sources:
            self._add(table, source, load)
        if not (load.sources or load.dax or load.flaws or table.calculation_group):
            message = f"Nothing says what fills the table {table.name}."
            load.flaws += [Flaw(Code.UNSUPPORTED, message, LINK_HINT)] if table.columns else []
        return load

    def _add(self, table: Table, source: PartitionSource, load: Load) -> None:
        text = text_of(source.query) or text_of(source.expression)
        if source.type == "calculated":
            load.dax = text
        elif source.type == "m":
            self._add_query(table, text, load)
        elif source.type == "entity":
            entity = entity_of(source, self._queries.get(source.expression_source, ""))
            if isinstance(entity, str):
                self._add_query(table, entity, load)
            else:
                load.sources.append(entity)
        elif source.type == "query":
            self._add_sql(table, source.data_source, text, load)

    def _add_query(self, table: Table, text: str, load: Load) -> None:
        name, count = table.name, 1
        while self._queries.setdefault(name, text) != text:
            count += 1
            name = f"{table.name} ({count})"
        self._use(name, load)

    def _use(self, query: str, load: Load) -> None:
        if f"m:{query}" not in load.sources:
            self._loaded.append(query)
            load.sources.append(f"m:{query}")

    def _add_sql(self, table: Table, data_source: str, text: str, load: Load) -> None:
        match = _MASHUP_QUERY.search(text)
        asked = match[1].replace("]]", "]") if match else ""
        query = asked if asked in self._mashup else table.name
        connection = self._connections.get(data_source)
        if query in self._mashup:
            load.folded = "" if asked == query else text
            self._use(query, load)
        elif connection and text:
            load.sources.append(self._sql(table, Sql(connection, text)))

    def _sql(self, table: Table, sql: Sql) -> str:
        key, name = f"sql:{len(self._steps)}", (*self._prefix, table.name)
        self._steps.append(Node(key, name, inline=True, sql=sql, file=table.file))
        return key


def _databases(nodes: list[Node]) -> Iterator[Connection]:
    for node in nodes:
        inputs = (each.source for own in node.fields for each in own.inputs)
        for source in (node.sql, *(each.source for each in node.passes), *inputs):
            if isinstance(source, Sql | DatabaseTable):
                yield structs.replace(source.connection, schema="")
