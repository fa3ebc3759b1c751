"""What one SQL expression of a field, join or filter uses."""

import re
from dataclasses import dataclass, field

from lineal.model.edges import DIRECT_SUBTYPES, Reveals, Subtype
from lineal.model.problems import Code
from lineal.sources.bi.lookml.catalog import INCLUDE_HINT, NOT_FOUND, Catalog, Explore
from lineal.sources.bi.lookml.syntax import Block
from lineal.sources.bi.lookml.tables import Tables
from lineal.sources.bi.lookml.templates import Token, flaw_at, path_of, tokens, unquoted
from lineal.sources.bi.lookml.views import View
from lineal.sources.bi.model import Connection, Flaw, Input, Table
from lineal.sources.bi.sql_formulas import Used, columns_in
from lineal.sql.likely_dialects import likely_dialects

_MARK = "lookml_reference_"
_DIALECTS_TRIED = 4
_DATABASE_OF_FUNCTION = re.compile(r"\b\w+\.\.(?=\w+\s*\()")
_UNNEST = re.compile(r"\b(?:unnest|flatten|explode\w*)\s*\(", re.IGNORECASE)


def used_columns(sql: str, dialect: str) -> list[Used] | None:
    """The dialect may be a guess, so others are tried too."""
    found = columns_in(sql, dialect)
    for other in likely_dialects(sql)[:_DIALECTS_TRIED] if found is None else ():
        if (found := columns_in(sql, other)) is not None:
            break
    if found is None or dialect:
        return found
    # Authors put ${TABLE} before a quoted column, so these are BigQuery's or MySQL's strings.
    return [used for used in found if f'"{used[0]}"' not in sql]


@dataclass
class Uses:
    inputs: list[Input] = field(default_factory=list)
    flaws: list[Flaw] = field(default_factory=list)

    def add(
        self, other: "Uses", role: Subtype = Subtype.IDENTITY, reveals: Reveals = Reveals.CLEAR
    ) -> None:
        """A `role` that makes values keeps what only steers, and any other replaces it."""
        self.flaws += other.flaws
        for each in other.inputs:
            yields = role in (Subtype.IDENTITY, Subtype.TRANSFORMATION)
            is_kept = role is Subtype.IDENTITY or (yields and each.subtype is Subtype.AGGREGATION)
            is_kept |= role in DIRECT_SUBTYPES and each.subtype not in DIRECT_SUBTYPES
            own = each if is_kept else Input(each.source, each.field, role).hiding(each.reveals)
            self.inputs.append(own.hiding(reveals))


class Expressions:
    """Of one `block`, in a view or an explore."""

    def __init__(
        self, catalog: Catalog, tables: Tables, owner: View | Explore, block: Block
    ) -> None:
        self._catalog, self._tables, self._owner, self._block = catalog, tables, owner, block

    def reference(self, name: str, subtype: Subtype = Subtype.IDENTITY) -> Uses:
        if inputs := self._catalog.inputs(name, self._owner, subtype):
            return Uses(inputs)
        problem = f"uses {name}, of a view {NOT_FOUND}"
        return Uses([], [flaw_at(self._block, Code.UNKNOWN_NAME, problem, INCLUDE_HINT)])

    def sql(self, text: str, is_clause: bool = False) -> Uses:
        """A clause, such as a whole JOIN, is no expression: only its references count."""
        found, flaws = self._catalog.rendered(text, self._block, self._owner)
        uses = Uses([], flaws)
        for each in found.texts:
            uses.add(self._rendering(list(tokens(each)), is_clause))
        for name in dict.fromkeys(found.steering):
            uses.inputs += self._catalog.inputs(name, self._owner, Subtype.CONDITIONAL)
        return uses

    def _rendering(self, parts: list[Token], is_clause: bool) -> Uses:
        references = dict.fromkeys(part for part in parts if part.kind != "text")
        marks = {part: f"{_MARK}{index}" for index, part in enumerate(references)}
        sql = "".join(marks.get(part, part.text) for part in parts).strip()
        sql = _DATABASE_OF_FUNCTION.sub("", sql)
        found = used_columns(sql, self._catalog.dialect) if sql and not is_clause else []
        uses, by_mark, seen = Uses(), {mark: part for part, mark in marks.items()}, set()
        if found is None:
            problem = "has SQL that cannot be parsed, so only its ${...} references are followed"
            uses.flaws.append(flaw_at(self._block, Code.UNSUPPORTED, problem))
        for column, subtype, reveals in found or ():
            path = column.split(".")
            first, last = by_mark.get(path[0].lower()), by_mark.get(path[-1].lower())
            if first and first.kind == "table" and not last:
                uses.add(self._column(first.text, path[1:]), subtype, reveals)
            elif part := last or first:
                seen.add(part)
                uses.add(self._token(part), subtype if last else Subtype.TRANSFORMATION, reveals)
            else:
                uses.add(self._written(path, sql), subtype, reveals)
        for part in references:
            if part not in seen:
                uses.add(self._token(part), Subtype.TRANSFORMATION)
        return uses

    def _token(self, part: Token) -> Uses:
        if part.kind == "field":
            return self.reference(part.text)
        if part.kind == "column":
            return self._column("", path_of(part))
        if part.kind == "table":
            return self._column(part.text, [])
        problem = "has SQL of which a part is only known when a query runs"
        return Uses([], [flaw_at(self._block, Code.TEMPLATE, problem)])

    def _written(self, path: list[str], sql: str) -> Uses:
        """A column with no `${...}`: the view's own, another view's, or a subquery's."""
        *qualifiers, column = path
        if not qualifiers:
            # It may be a member of the array's elements, and the array is a reference.
            return Uses() if _UNNEST.search(sql) else self._column("", path)
        table = r"\W+".join(map(re.escape, qualifiers))
        if re.search(rf"\b(?:from|join)\W+{table}\b(?!\.)", sql, re.IGNORECASE):
            connection = Connection(alias=self._owner.scope.connection)
            return Uses([Input(Table(connection, tuple(qualifiers)), column)])
        if self._catalog.joins_called(path[0], self._owner):
            return self._column(path[0], path[1:])
        if self._catalog.joins_called(path[-2], self._owner):
            return self._column(path[-2], [column])
        return Uses() if _UNNEST.search(sql) else self._nested_or_unknown(path)

    def _nested_or_unknown(self, path: list[str]) -> Uses:
        if self._catalog.dialect == "bigquery":
            return self._column("", path)
        return self._column(path[0], path[1:])

    def _column(self, alias: str, path: list[str]) -> Uses:
        joins = self._catalog.joins_called(alias, self._owner)
        views = [join.view for join in joins if join.view]
        if not views:
            problem = f"reads the table of {alias or 'its first view'}, {NOT_FOUND}"
            return Uses([], [flaw_at(self._block, Code.UNKNOWN_NAME, problem, INCLUDE_HINT)])
        uses = Uses()
        for view in views:
            uses.add(self._view_column(view, path))
        return uses

    def _view_column(self, view: View, path: list[str]) -> Uses:
        if (joined := self._made_by_joins(view)) is not None:
            return joined
        subtype = Subtype.TRANSFORMATION if len(path) > 1 else Subtype.IDENTITY
        return Uses([Input(self._tables.of(view), unquoted(path[0]) if path else "", subtype)])

    def _made_by_joins(self, view: View) -> Uses | None:
        """A view that is joined with `sql: LEFT JOIN UNNEST(...)` has no table of its own."""
        places = [] if view.has_table else self._catalog.places[view]
        makers = [(explore, join.block) for explore, join in places if "sql" in join.block.values]
        if not makers:
            return None
        uses = Uses()
        for explore, block in makers if self._block.kind != "join" else ():
            clause = Expressions(self._catalog, self._tables, explore, block)
            found = clause.sql(block.get("sql"), is_clause=True)
            found.inputs = [each for each in found.inputs if each.source != view.id]
            if not found.inputs:
                problem = f"reads a table that only the SQL of the join {block.name} names"
                found.flaws.append(flaw_at(self._block, Code.UNSUPPORTED, problem))
            uses.add(found, Subtype.TRANSFORMATION)
        return uses
