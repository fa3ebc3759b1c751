"""Where a statement writes, and how a query's columns are matched with the target's."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from lineal.model.problems import Code
from lineal.sql.cursor import Part
from lineal.sql.flow import BY_POSITION, COMPUTED, GUESSED, NAMED, SAME, Field, Leaf
from lineal.sql.ledger import Assignment
from lineal.sql.logic.notes import Written
from lineal.sql.naming import has_unknown, is_temporary_name
from lineal.sql.query.context import DECLARE_HINT, Context
from lineal.sql.relations import Opening, Provider, Relation, Uniform
from lineal.sql.state import Temporary
from lineal.sql.statements.names import Name, report_unknown
from lineal.sql.statements.recording import note_reads, record
from lineal.sql.tables import Residue, Table

# Rows that a statement gives, with what it read to make them.
Result = tuple[Context, Relation]
_TYPE_WITHOUT_VALUE = re.compile(r"^$|\b(?:identity|rowversion)\b", re.IGNORECASE)


class Value(NamedTuple):
    column: Name
    field: Field
    role: int = SAME


class Target:
    """A permanent table, a temporary one, or nothing where the name is not known."""

    def __init__(self, ctx: Context, table: Table | None = None, temporary: str = "") -> None:
        self.ctx = ctx
        self.table = table
        self.temporary = temporary
        # Sources whose columns could not be matched with those of a temporary table.
        self._unmatched: list[Relation] = []

    @classmethod
    def named(cls, ctx: Context, parts: Sequence[Part], at: int) -> Target:
        if has_unknown(parts):
            report_unknown(ctx, parts, at)
            return cls(ctx)
        key, temporary = ctx.temporary(parts)
        if temporary is not None or (is_temporary_name(parts) and key[:2] != "##"):
            return cls(ctx, temporary=key)
        naming = ctx.session.naming
        if path := naming.file_path(parts):
            return cls(ctx, ctx.session.tables.location(path))
        return cls(ctx, ctx.session.tables.find(parts, at, ctx.owner))

    @property
    def relation(self) -> Relation:
        if self.table is not None:
            return self.table.relation
        current = self.ctx.session.state.temporaries.get(self.temporary)
        return current.relation if current else empty_relation()

    def read(self, ctx: Context, at: int) -> Relation:
        if self.table is not None:
            return ctx.read(self.table, at)
        if current := ctx.session.state.temporaries.get(self.temporary):
            ctx.residue.absorb(current.residue)
        return self.relation

    def insert(
        self,
        source: Relation,
        names: Sequence[Name] | None,
        at: int,
        skipped: frozenset[str] = frozenset(),
    ) -> list[Value]:
        """Matches by position. `skipped` columns, such as static partitions, take no value."""
        ctx, shape = self.ctx, self.relation
        if names is None and shape.openings:
            return self._by_name_for_want_of_columns(source, at)
        listed = names is not None
        if names is None:
            columns = [c for c in shape.columns if c.key not in skipped]
            if len(columns) > len(source.columns):
                columns = [column for column in columns if not self._is_generated(column)]
            names = [Name(column.key, column.name) for column in columns]
        values = [
            Value(name, field, BY_POSITION)
            for name, field in zip(names, source.columns[: source.certain], strict=False)
        ]
        if source.openings:
            gap = ctx.unknown_columns(source, "they cannot be matched by position", at)
            values += [Value(name, gap) for name in names[source.certain :]]
        elif len(source.columns) > len(names) or (listed and len(source.columns) < len(names)):
            message = f"{len(source.columns)} values are written to {len(names)} columns."
            hint = "Correct the statement, or bring the tables' definitions up to date."
            gap = ctx.gap(Code.COLUMN_COUNT, message, hint, at, source.closed_tables)
            values += [Value(name, gap) for name in names]
        elif ctx.notes and self.table is not None:
            ctx.notes.unfilled = len(names) - len(source.columns)
        return values

    def _is_generated(self, column: Field) -> bool:
        session = self.ctx.session
        if self.table is None:
            return column.key in session.state.temporaries[self.temporary].generated
        if not isinstance(column, Leaf):
            return False
        if column.generated or not session.language.identity_takes_no_value:
            return column.generated
        # Of another file's table only the types are known, and a computed column has none.
        return bool(_TYPE_WITHOUT_VALUE.search(column.type)) and not self.table.derived

    def _by_name_for_want_of_columns(self, source: Relation, at: int) -> list[Value]:
        table = self.table
        if table is None:
            self._unmatched.append(source)
        if table is None or table.kind == "file":
            return by_name(source)
        if source.columns or source.openings:
            message = f"The columns of {table.name} are not known, so the query's names are used."
            self.ctx.report(Code.UNKNOWN_TABLE, message, DECLARE_HINT, at)
            table.partial = True
        return by_name(source, GUESSED)

    def write(self, values: Sequence[Value], rows: Field, replace: bool = False) -> None:
        """Call it when the statement's last name has been resolved."""
        ctx = self.ctx
        residue = ctx.finish()
        rows = Field().link(rows).link(ctx.ambient_rows)
        if self.table is not None:
            assignments = [Assignment(self._column(self.table, v), v.field, v.role) for v in values]
            record(ctx, self.table, assignments, rows, residue)
            self.note_named([value.column for value in values])
        elif self.temporary:
            self._write_temporary(values, rows, residue, replace)
        else:
            note_reads(ctx)

    def note_named(self, names: Sequence[Name]) -> None:
        """The job breaks if a target column that it names is dropped, whatever it writes there."""
        for key, _, at in names:
            leaf = self.table and (
                self.table.relation.by_key.get(key) or self.table.learned.get(key)
            )
            if at >= 0 and isinstance(leaf, Leaf):
                self.ctx.session.current_job(self.ctx.start).sets.setdefault(leaf, at)

    def clear(self) -> None:
        if self.ctx.notes and self.table is not None:
            written = Written(self.table, self.ctx.statement, self.ctx.session.frame, (), Field())
            self.ctx.notes.writes.append(written)
        if self.temporary in self.ctx.session.state.temporaries:
            self._write_temporary([], Field(), Residue(), True)
        elif self.table is not None and self.ctx.session.frame.job is not None:
            self.ctx.session.frame.job.writes.setdefault(self.table, self.ctx.start)

    def _column(self, table: Table, value: Value) -> Leaf:
        key, text, at = value.column
        is_known = key in table.relation.by_key or self.ctx.rules.is_pseudo_column(key)
        if not is_known and not table.open:
            same = [column for column in table.columns if column.name.lower() == text.lower()]
            if same:
                return same[0]
            hint = "Correct the name, or bring the table's definition up to date."
            at = at if at >= 0 else self.ctx.start
            self.ctx.report(Code.UNKNOWN_COLUMN, f"Column {text} is not in {table.name}.", hint, at)
        return table.column(key, text, certain=not value.role & GUESSED)

    def _write_temporary(
        self, values: Sequence[Value], rows: Field, residue: Residue, replace: bool
    ) -> None:
        temporaries = self.ctx.session.state.temporaries
        old = temporaries.get(self.temporary) or Temporary(empty_relation(), Residue())
        fields = {}
        for column in old.relation.columns:
            fields[column.key] = Field(column.key, column.name, self.temporary)
            if not replace:
                fields[column.key].link(column)
        for (key, text, _), field, role in values:
            if key not in fields:
                fields[key] = Field(key, text, self.temporary)
                if not replace and old.relation.providers(key):
                    fields[key].link(old.relation.assume(key, text, False))
            fields[key].link(field, role)
        for key, inputs in old.generated.items():
            for source in inputs if key in fields else ():
                fields[key].link(fields.get(source) or Field(), COMPUTED)
        if not replace:
            rows.link(old.relation.rows)
            residue = residue.merged(old.residue)
        openings = old.relation.openings
        if self._unmatched:
            openings = [Opening(_Unmatched(old.relation, self._unmatched))]
        relation = Relation(list(fields.values()), rows, openings, certain=old.relation.certain)
        temporaries[self.temporary] = Temporary(relation, residue, old.generated)


class _Unmatched(Provider):
    """The columns of a temporary table that was filled by position, its order being unknown."""

    def __init__(self, before: Relation, sources: Sequence[Relation]) -> None:
        earlier = [opening.provider for opening in before.openings]
        self._others = [each for each in earlier if not isinstance(each, _Unmatched)]
        self._sources: list[Relation] = list(sources)
        for each in earlier:
            if isinstance(each, _Unmatched):
                self._others += each._others
                self._sources += each._sources

    def provide(self, key: str, name: str, certain: bool) -> Field:
        field = Field(key, name)
        for other in self._others:
            field.link(other.provide(key, name, False))
        for source in self._sources:
            has_namesake = key in source.by_key or source.openings
            for column in [source.assume(key, name, False)] if has_namesake else source.columns:
                field.link(column, GUESSED)
        return field

    def tables(self) -> list[Table]:
        behind = [table for source in self._sources for table in source.open_tables()]
        return [*(table for other in self._others for table in other.tables()), *behind]


def by_name(source: Relation, role: int = SAME) -> list[Value]:
    echoed = [source.assume(key, name, False) for key, name in source.seen().items()]
    return [Value(Name(c.key, c.name), c, role) for c in (*source.columns, *echoed)]


def matching_names(ctx: Context, target: Relation, source: Relation, at: int) -> list[Value]:
    """`INSERT *`, `UPDATE SET *` and BY NAME: each target column from its namesake."""
    if target.openings:
        if source.openings:
            ctx.unknown_columns(source, "only those in use elsewhere are matched", at)
        return by_name(source)
    return [
        Value(
            Name(column.key, column.name),
            source.assume(column.key, column.name, False),
            NAMED if source.openings else SAME,
        )
        for column in target.columns
        if column.key in source.by_key or source.openings
    ]


def empty_relation() -> Relation:
    return Relation([], Field(), [Opening(Uniform(Field()))], certain=0)
