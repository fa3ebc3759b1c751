"""A stage that is written in SQL, with variables, snippets and other questions in it."""

import re
from collections import defaultdict
from collections.abc import Callable

from msgspec import structs

from lineal.model.edges import Subtype
from lineal.model.problems import Code
from lineal.schemas.view import SchemaView
from lineal.sources.bi.loose_json import Record, records, text
from lineal.sources.bi.metabase.catalog import Catalog, Database
from lineal.sources.bi.metabase.mbql import clause_of
from lineal.sources.bi.metabase.scope import ACCESS_HINT, Result
from lineal.sources.bi.metabase.tags import expanded
from lineal.sources.bi.model import LINK_HINT, Field, Flaw, Input, Node, Pass, Sql
from lineal.sources.bi.sql_formulas import RESULT
from lineal.sql.dialects import is_dialect
from lineal.sql.inputs import Settings, Text
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.resolve import resolve_query

MAX_SNIPPETS = 1_000
_DEEPEST_SNIPPET = 10
_CARD = re.compile(r"#(\d+)")
_CARD_TABLE = "lineal_card_"
_BACKTICKS = ("mysql", "bigquery", "spark", "databricks", "hive")
_NOT_SQL = ("mongo", "druid", "googleanalytics")


class Native:
    def __init__(
        self, stage: Record, catalog: Catalog, database: Database, card: Callable[[str], Result]
    ) -> None:
        self._template, self._catalog = text(stage.get("native")), catalog
        self._database, self._card = database, card
        given = stage.get("template-tags")
        listed = records(list(given.values()) if isinstance(given, dict) else given)
        self._tags = {text(tag.get("name")): tag for tag in listed}
        self._platform = database.connection.platform
        self._cards: dict[str, Result] = {}
        self._rows: dict[Input, None] = {}
        self._gaps: dict[str, None] = {}
        self._snippets_left = MAX_SNIPPETS

    def nodes(self, step: Node) -> list[Node]:
        if self._platform in _NOT_SQL:
            message = f"{step.name[-1]} is in the language of {self._platform}, which is not read."
            return [structs.replace(step, flaws=(Flaw(Code.UNSUPPORTED, message, LINK_HINT),))]
        sql = Sql(self._database.connection, self._sql(self._template, False))
        query = structs.replace(step, id=f"{step.id} sql", sql=sql)
        fields = self._from_cards(query.id) if self._cards else ()
        flaws = (
            Flaw(Code.UNKNOWN_NAME, f"{step.name[-1]} uses {gap}, which is not known.", ACCESS_HINT)
            for gap in self._gaps
        )
        whole = structs.replace(
            step,
            fields=fields,
            passes=(Pass(query.id),),
            rows=(*self._rows, *(Input(each.source) for each in self._cards.values())),
            reads=tuple(each.source for each in self._cards.values() if not each.columns),
            flaws=tuple(flaws),
        )
        return [query, whole]

    def _sql(self, template: str, names_cards: bool, depth: int = 0) -> str:
        def value_of(name: str) -> str:
            tag = self._tags.get(name, {})
            if card := _CARD.match(name):
                return self._subquery(card[1], names_cards)
            if name.startswith("snippet:"):
                content = self._snippet(name, tag, depth)
                return self._sql(content, names_cards, depth + 1)
            return self._variable(name, tag)

        return expanded(template, value_of)

    def _snippet(self, name: str, tag: Record, depth: int) -> str:
        key, wanted = ("name", name.partition(":")[2].strip())
        if "snippet-id" in tag:
            key, wanted = "id", text(tag["snippet-id"])
        found = [each for each in self._catalog.snippets if text(each.get(key)) == wanted]
        self._snippets_left -= 1
        if not found or depth > _DEEPEST_SNIPPET or self._snippets_left < 0:
            return self._unknown(name)
        return text(found[0].get("content"))

    def _variable(self, name: str, tag: Record) -> str:
        if tag.get("type") == "table":
            table = self._database.tables.get(text(tag.get("table-id")))
            return ".".join(map(self._quoted, table.name)) if table else self._unknown(name)
        if tag.get("type") not in ("dimension", "temporal-unit"):
            return "'{{" + name.replace("'", "").replace("\\", "") + "}}'"
        clause = clause_of(tag.get("dimension"))
        field = self._database.fields.get(text(next(iter(clause.arguments if clause else ()), "")))
        if field is None:
            return self._unknown(f"the field of {name}")
        if tag["type"] == "temporal-unit":
            return text(tag.get("alias")) or self._quoted(field.column)
        used = Input(field.table, field.column, Subtype.FILTER, expression="{{" + name + "}}")
        self._rows[used] = None
        return "1 = 1"

    def _unknown(self, what: str) -> str:
        self._gaps[what] = None
        return UNKNOWN_MARK

    def _subquery(self, number: str, names_cards: bool) -> str:
        """The warehouse's resolver sees constants. What the question gives is added apart."""
        result = self._cards[f"{_CARD_TABLE}{number}"] = self._card(number)
        if not result.columns:
            return f"(SELECT * FROM {self._unknown(f'the result of question {number}')})"
        names = [self._quoted(each.inner or each.name) for each in result.columns]
        if names_cards:
            return f"(SELECT {', '.join(names)} FROM {_CARD_TABLE}{number})"
        return f"(SELECT {', '.join(f'NULL AS {name}' for name in names)})"

    def _quoted(self, name: str) -> str:
        quote = "`" if self._platform in _BACKTICKS else '"'
        is_plain = name.isidentifier() and name.islower() and self._platform == "snowflake"
        return name if is_plain else quote + name.replace(quote, quote * 2) + quote

    def _from_cards(self, query: str) -> tuple[Field, ...]:
        self._snippets_left = MAX_SNIPPETS
        sql = Text("", self._sql(self._template, True))
        settings = Settings(self._platform if is_dialect(self._platform) else "")
        facts = resolve_query(sql, settings, SchemaView(lambda _: None), RESULT, {})
        result = next((each for each in facts.datasets if each.key == RESULT.key), None)
        names = {column.key: column.name for column in (result.columns if result else ())}
        known = {
            (table, (column.inner or column.name).lower()): column.input
            for table, card in self._cards.items()
            for column in card.columns
        }
        inputs: dict[str, list[Input]] = defaultdict(list)
        for edge in facts.column_edges:
            if used := known.get((edge.source.leaf, edge.source_column.lower())):
                how = structs.replace(used, subtype=edge.subtype, expression=edge.expression)
                inputs[names.get(edge.target_column, "")].append(how)
        self._rows |= dict.fromkeys(inputs.pop("", ()))
        return tuple(Field(name, (Input(query, name), *own)) for name, own in inputs.items())
