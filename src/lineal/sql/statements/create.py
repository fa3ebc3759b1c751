"""CREATE TABLE, CREATE VIEW and their kin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from lineal.model.edges import Coverage
from lineal.sql.cursor import Cursor, Part
from lineal.sql.failures import StatementError, unsupported
from lineal.sql.flow import SAME, Field, Leaf
from lineal.sql.ledger import Assignment
from lineal.sql.naming import has_unknown, is_temporary_name
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.from_clause import named_by_position
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation
from lineal.sql.state import Temporary
from lineal.sql.statements import files
from lineal.sql.statements.column_definitions import (
    ColumnDefinition,
    column_definition,
    is_constraint,
)
from lineal.sql.statements.targets import (
    Target,
    begin_write,
    fill,
    matching_names,
    note_reads,
    record,
    table_name,
)
from lineal.sql.tables import Residue, Table

QUERY_STARTS = frozenset(("SELECT", "WITH", "VALUES", "FROM", "TABLE", "PIVOT", "UNPIVOT"))
KINDS = {
    "TABLE": "table",
    "DICTIONARY": "table",
    "VIEW": "view",
    "VDS": "view",
    "SYNONYM": "view",
    "STREAM": "stream",
    "MODEL": "model",
}
_TEMPORARY = frozenset(("TEMP", "TEMPORARY", "VOLATILE"))
_QUERY_TRAILERS = (
    *("WITH DATA", "WITH NO DATA", "WITH NO SCHEMA", "WITH CHECK OPTION", "WITH CASCADED CHECK"),
    *("WITH LOCAL CHECK", "WITH READ ONLY", "DISTRIBUTED BY", "DISTRIBUTED RANDOMLY"),
)


@dataclass(slots=True)
class _Declaration:
    columns: list[ColumnDefinition] = field(default_factory=list)
    # Tables whose columns it takes without their data, with where in the list they come.
    models: list[tuple[int, Relation]] = field(default_factory=list)


def create(ctx: Context, cursor: Cursor, modifiers: Sequence[str]) -> None:
    """The cursor is at the kind of object."""
    word = cursor.skip()
    keeps_existing = bool(cursor.take("IF NOT EXISTS"))
    at = cursor.at
    parts = table_name(ctx, cursor)
    temporary = not _TEMPORARY.isdisjoint(modifiers) or is_temporary_name(parts)
    if KINDS[word] == "view":
        ctx.owner = parts if len(parts) > 1 else ctx.owner
    ctx.target = ctx.session.naming.default(parts)
    options, body = split_off_query(cursor)
    if "MATERIALIZED" in modifiers and (destination := _destination(options)):
        _insert_by_name(ctx, table_name(ctx, destination), body, at)
        return
    header = options.copy()
    declaration = _declaration(ctx, header)
    relation = (
        ctx.query(ctx.session.parser.query(body), None) if body else _copied(ctx, header, word)
    )
    if relation is None and KINDS[word] == "view":
        raise (options.after("AS") or options).failure("Expected AS SELECT")
    if relation is None and not declaration.columns and not declaration.models:
        if word != "TABLE" or not (options and _is_bare_table(options)):
            raise (options.after("AS") or options).failure("Expected columns or AS SELECT")
    if relation is not None and declaration.columns and not _matches_by_name(ctx, declaration):
        names = [(c.name.key, c.name.text, c.name.at) for c in declaration.columns]
        relation = named_by_position(ctx, relation, names)
    if has_unknown(parts):
        ctx.unknown_name(".".join(part.text for part in parts), at)
        note_reads(ctx)
    elif temporary:
        _create_temporary(ctx, parts, declaration, relation, options)
    elif not (keeps_existing and relation is None and _is_defined(ctx, parts)):
        materialized = "MATERIALIZED" in modifiers or "DYNAMIC" in modifiers
        table = define(ctx, parts, KINDS[word], at)
        table.attributes |= {"materialized": "materialized_view"} if materialized else {}
        _describe(table, declaration, options)
        if relation is not None:
            fill(ctx, table, relation, at)
        else:
            _link_declared(ctx, table, declaration, options, at)


def split_off_query(cursor: Cursor) -> tuple[Cursor, Cursor]:
    """What comes before the defining query, and the query without what may trail it."""
    words = cursor.words
    for index in cursor.positions():
        after_as = words[index] == "AS" and is_query(Cursor(cursor.passage, index + 1, cursor.end))
        bare = words[index] in ("SELECT", "(") and words[index - 1] != "AS"
        if after_as or (bare and is_query(Cursor(cursor.passage, index, cursor.end))):
            options = cursor.cut(index)
            cursor.take("AS")
            return options, without_trailers(cursor)
    return cursor.rest(), cursor


def is_query(cursor: Cursor) -> bool:
    ahead = 0
    while cursor.peek(ahead) == "(":
        ahead += 1
    word = cursor.peek(ahead)
    return word in QUERY_STARTS and cursor.peek(ahead + 1) not in (",", ")", "=")


def without_trailers(cursor: Cursor) -> Cursor:
    for index in range(max(cursor.index + 1, cursor.end - 24), cursor.end):
        if cursor.words[index] in ("WITH", "DISTRIBUTED") and Cursor(
            cursor.passage, index, cursor.end
        ).sees(*_QUERY_TRAILERS):
            return cursor.cut(index)
    return cursor.rest()


def define(ctx: Context, parts: Sequence[Part], kind: str, at: int) -> Table:
    """A new table or view. It replaces one of that name, unless that may not happen on every run."""
    session = ctx.session
    name = session.naming.default(parts)
    old = session.tables.live(name.key)
    if old is not None and old.authority and session.is_certain_for(old):
        session.tables.drop(old)
        if old.kind == "view":
            session.ledger.forget(old)
    table = session.tables.define(name, kind, at)
    table.job = session.job_name
    return table


def _is_defined(ctx: Context, parts: Sequence[Part]) -> bool:
    table = ctx.session.tables.existing(parts)
    return table is not None and bool(table.authority)


def _is_bare_table(options: Cursor) -> bool:
    """A table with no columns of its own: an empty list, or one that takes them from its files."""
    starts = ("( )", "USING", "LOCATION", "WITH", "OPTIONS", "ROW FORMAT", "STORED", "ENGINE", "OF")
    return bool(
        options.sees(*starts, "COMMENT", "TBLPROPERTIES") or files.external_locations(options)
    )


def _matches_by_name(ctx: Context, declaration: _Declaration) -> bool:
    """MySQL adds a query's columns to the declared ones; elsewhere the list renames them."""
    return ctx.rules.variables_hide_columns and any(c.type for c in declaration.columns)


def _destination(options: Cursor) -> Cursor:
    """ClickHouse's materialised view writes to the table named after TO."""
    destination = options.after("TO")
    return destination if destination.at_name else destination.cut(destination.index)


def _insert_by_name(ctx: Context, parts: Sequence[Part], body: Cursor, at: int) -> None:
    source = ctx.query(ctx.session.parser.query(body), None)
    target = Target.named(ctx, parts, at)
    target.write(matching_names(ctx, target.relation, source, at), source.rows)


def _copied(ctx: Context, header: Cursor, word: str) -> Relation | None:
    """The whole of another table, for CLONE, COPY, a synonym or a stream."""
    phrases = {
        "SYNONYM": ("FOR",),
        "STREAM": ("ON TABLE", "ON VIEW", "ON EXTERNAL TABLE", "ON DYNAMIC TABLE"),
    }
    source = header.after(*phrases.get(word, ("CLONE AS", "CLONE", "COPY")))
    if not source.at_name or source.sees("GRANTS", "TAGS"):
        if header.after("AS EXECUTE", "USING TEMPLATE"):
            raise unsupported("A table made from a prepared statement or template", header.at)
        return None
    at = source.at
    return ctx.relation(table_name(ctx, source), at)


def _declaration(ctx: Context, header: Cursor) -> _Declaration:
    declaration = _Declaration()
    if header.take("ON CLUSTER"):
        header.skip()
    model = header.after("LIKE", "PARTITION OF") if header.word != "(" else header.cut(header.index)
    if not model and header.word == "AS" and header.peek(2) != "(":
        model = header.after("AS")
    if model.at_name:
        declaration.models.append((0, _shape_of(ctx, model)))
        return declaration
    for item in header.group().items() if header.word == "(" else ():
        if item.take("LIKE"):
            declaration.models.append((len(declaration.columns), _shape_of(ctx, item)))
        elif not is_constraint(item):
            declaration.columns.append(column_definition(ctx, item))
    if (parents := header.after("INHERITS")).word == "(":
        declaration.models[:0] = [(0, _shape_of(ctx, item)) for item in parents.group().items()]
    partitions = header.after("PARTITIONED BY", "WITH PARTITION COLUMNS")
    for item in partitions.group().items() if partitions.word == "(" else ():
        if len(item) > 1 and item.peek() != "(":
            declaration.columns.append(column_definition(ctx, item))
    return declaration


def _shape_of(ctx: Context, cursor: Cursor) -> Relation:
    at = cursor.at
    return Target.named(ctx, table_name(ctx, cursor), at).relation


def _columns(declaration: _Declaration) -> list[tuple[str, str, str]]:
    columns = [(c.name.key, c.name.text, c.type) for c in declaration.columns]
    for position, model in reversed(declaration.models):
        taken = [(c.key, c.name, c.type if isinstance(c, Leaf) else "") for c in model.columns]
        columns[position:position] = taken
    return list({column[0]: column for column in columns}.values())


def _describe(table: Table, declaration: _Declaration, options: Cursor) -> None:
    leaves = {key: Leaf(table, key, name, kind) for key, name, kind in _columns(declaration)}
    for column in declaration.columns:
        leaves[column.name.key].description = column.description
        leaves[column.name.key].generated = column.generated
    table.set_columns(list(leaves.values()))
    unknown_model = any(model.openings for _, model in declaration.models)
    table.open = unknown_model or not (leaves or options.sees("( )"))
    described = options.after("COMMENT =", "COMMENT")
    if not described and (listed := options.after("OPTIONS")).word == "(":
        described = listed.group().after("DESCRIPTION =")
    table.description = described.string() or ""


def _link_declared(
    ctx: Context, table: Table, declaration: _Declaration, options: Cursor, at: int
) -> None:
    """An external table's files, or else the formulas of computed columns."""
    if locations := files.external_locations(options):
        sources = [source for each in locations for source in files.location_tables(ctx, each, at)]
        ctx.session.ledger.record_tables(begin_write(ctx, table), sources, at, Coverage.UNKNOWN)
        return
    scope = Scope()
    scope.add(table.key.leaf, table.relation)
    assignments = []
    for column in declaration.columns:
        if column.formula is not None:
            try:
                node = ctx.session.parser.expression(column.formula)
            except StatementError as error:
                ctx.report(error.code, error.message, error.hint, error.at)
                continue
            leaf = table.column(column.name.key, column.name.text)
            assignments.append(
                Assignment(leaf, feed(ctx, Field(leaf.key, leaf.name), node, SAME, scope))
            )
    if assignments:
        record(ctx, table, assignments, Field(), ctx.finish())


def create_temporary_table(ctx: Context, parts: Sequence[Part], columns: Cursor) -> None:
    _create_temporary(ctx, parts, _declaration(ctx, columns), None, columns)


def _create_temporary(
    ctx: Context,
    parts: Sequence[Part],
    declaration: _Declaration,
    relation: Relation | None,
    options: Cursor,
) -> None:
    key = ctx.session.naming.temporary_key(parts)
    if (
        relation is None
        and not declaration.columns
        and (paths := files.external_locations(options))
    ):
        relation = ctx.location(paths[0], options.at)
    if relation is None:
        empty = [Field(column, name, key) for column, name, _ in _columns(declaration)]
        if empty and not any(model.openings for _, model in declaration.models):
            ctx.session.state.temporaries[key] = Temporary(Relation(empty, Field()), Residue())
        else:
            Target(ctx, temporary=key).write([], Field(), replace=True)
        return
    make_temporary(ctx, key, relation)


def make_temporary(ctx: Context, key: str, relation: Relation) -> None:
    for column in relation.columns:
        if not isinstance(column, Leaf) and not column.owner:
            column.owner = key
    rows = Field().link(relation.rows).link(ctx.ambient_rows)
    ctx.session.state.temporaries[key] = Temporary(relation.with_rows(rows), ctx.finish())
