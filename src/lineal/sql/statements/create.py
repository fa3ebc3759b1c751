"""CREATE TABLE, CREATE VIEW and their kin."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from lineal.model.edges import Coverage
from lineal.sql.cursor import Cursor, Part, phrases
from lineal.sql.failures import StatementError, unsupported
from lineal.sql.flow import SAME, Field, Leaf
from lineal.sql.ledger import Assignment
from lineal.sql.naming import has_unknown, is_temporary_name
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.item_names import named_by_position
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation
from lineal.sql.state import Temporary
from lineal.sql.statements import files, mentions
from lineal.sql.statements.column_definitions import (
    ColumnDefinition,
    column_definition,
    is_constraint,
)
from lineal.sql.statements.names import report_unknown, table_name
from lineal.sql.statements.new_tables import define, fill, make_temporary
from lineal.sql.statements.queries import split_off_query
from lineal.sql.statements.recording import begin_write, note_reads, record
from lineal.sql.statements.targets import Target, matching_names
from lineal.sql.tables import Residue, Table
from lineal.sql.word_sets import word_set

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
_REPLACES = word_set("REPLACE ALTER")
# These may be declared by name alone, and get their columns from what is written to them.
_SHAPELESS = word_set("EVENT STREAMING LIVE")
_PIPELINE_WORDS = word_set("LIVE STREAMING REFRESH")
_BARE_TABLE_OPTIONS = phrases(
    "( ), USING, LOCATION, WITH, OPTIONS, ROW FORMAT, STORED, ENGINE, OF, COMMENT, TBLPROPERTIES, "
    "AS NODE, AS EDGE, AS FILETABLE"
)
_COPIED_FROM = {
    "SYNONYM": ("FOR",),
    "STREAM": phrases("ON TABLE, ON VIEW, ON EXTERNAL TABLE, ON DYNAMIC TABLE, ON EVENT TABLE"),
}
# SQLite's virtual tables whose arguments are their columns.
_SEARCH_MODULES = word_set("FTS3 FTS4 FTS5 RTREE")
_FORMATS_WITH_PARTITIONS_LAST = word_set("PARQUET ORC CSV JSON AVRO TEXT HIVE")


@dataclass(slots=True)
class _Declaration:
    columns: list[ColumnDefinition] = field(default_factory=list)
    # Tables whose columns it takes without their data, with where in the list they come.
    models: list[tuple[int, Relation]] = field(default_factory=list)


def create(ctx: Context, cursor: Cursor, modifiers: Sequence[str]) -> None:
    """The cursor is at the kind of object."""
    word = cursor.skip()
    ctx.session.naming.in_pipeline |= not _PIPELINE_WORDS.isdisjoint(modifiers)
    keeps_existing = bool(cursor.take("IF NOT EXISTS"))
    at, parts = cursor.at, table_name(ctx, cursor)
    keeps_existing |= bool(cursor.take("IF NOT EXISTS"))
    if KINDS[word] == "view" and len(parts) > 1:
        ctx.owner = parts
    ctx.target = ctx.session.naming.default(parts)
    if cursor.after("USING TEMPLATE", "AS EXECUTE"):
        raise unsupported("A table made from a template or a prepared statement", at)
    options, body = split_off_query(cursor)
    if "MATERIALIZED" in modifiers and (destination := _destination(options)):
        _insert_by_name(ctx, table_name(ctx, destination), body, at)
        return
    header = options.copy()
    declaration = _declaration(ctx, header)
    recursive = parts[-1] if "RECURSIVE" in modifiers else None
    relation = _query(ctx, body, declaration, recursive) if body else _copied(ctx, header, word)
    if relation is None and _SHAPELESS.isdisjoint(modifiers):
        _check_complete(word, declaration, options)
    if has_unknown(parts):
        report_unknown(ctx, parts, at)
        note_reads(ctx)
    elif not _TEMPORARY.isdisjoint(modifiers) or is_temporary_name(parts):
        _create_temporary(ctx, parts, declaration, relation, options)
    elif not (keeps_existing and relation is None and _is_defined(ctx, parts)):
        table = define(ctx, parts, KINDS[word], at)
        if "MATERIALIZED" in modifiers or "DYNAMIC" in modifiers:
            table.attributes["materialized"] = "materialized_view"
        if ctx.session.frame.job is None and any(
            map(_REPLACES.intersection, map(str.split, modifiers))
        ):
            ctx.session.tables.end(parts, "replaced", at)
        _populate(ctx, table, declaration, relation, options.copy())
        if ctx.notes:
            mentions.note_table(ctx, table, options)
        if (
            relation is not None
            and "EXTERNAL" in modifiers
            and ctx.session.language.external_tables_export
        ):
            for path in files.external_locations(options):
                files.export(ctx, relation, path, at)


def _query(
    ctx: Context, body: Cursor, declaration: _Declaration, recursive: Part | None
) -> Relation:
    tree, columns = ctx.session.parser.query(body), declaration.columns
    if recursive is not None:
        tree = _as_recursive_cte(tree, recursive, [column.name.key for column in columns])
    relation = ctx.query(tree, None)
    adds = ctx.session.language.query_adds_columns and any(column.type for column in columns)
    if adds or not columns:
        return relation
    return named_by_position(ctx, relation, [column.name for column in columns])


def _as_recursive_cte(query: exp.Expr, name: Part, columns: list[str]) -> exp.Expr:
    names = [exp.to_identifier(column, quoted=True) for column in columns]
    alias = exp.TableAlias(this=exp.to_identifier(*name), columns=names)
    return exp.Select(
        with_=exp.With(expressions=[exp.CTE(this=query, alias=alias)], recursive=True),
        expressions=[exp.Star()],
        from_=exp.From(this=exp.Table(this=exp.to_identifier(*name))),
    )


def _check_complete(word: str, declaration: _Declaration, options: Cursor) -> None:
    """For a statement in which no query was found."""
    after_as = options.after("AS")
    is_bare = options.sees(*_BARE_TABLE_OPTIONS) or files.external_locations(options)
    ends_in_as = options.peek(len(options) - 1) == "AS"
    lacks_query = KINDS[word] == "view" and not options.sees("USING")
    if lacks_query or ends_in_as or after_as.has("FROM"):
        raise (after_as if options.has("AS") else options).failure("Expected AS SELECT")
    if not (declaration.columns or declaration.models or is_bare):
        raise (after_as or options).failure("Expected columns or AS SELECT")


def _populate(
    ctx: Context,
    table: Table,
    declaration: _Declaration,
    relation: Relation | None,
    options: Cursor,
) -> None:
    _describe(table, declaration, options)
    if ctx.notes:
        ctx.notes.options.update(((table, c.name.key), c.options) for c in declaration.columns)
    if relation is not None:
        fill(ctx, table, relation, table.at)
    elif shown := _shown_table(ctx, options):
        source = ctx.relation(shown, table.at)
        Target(ctx, table).write(matching_names(ctx, table.relation, source, table.at), source.rows)
    else:
        _link_declared(ctx, table, declaration, options, table.at)
    if last := _trailing_partitions(ctx, options):
        table.set_columns(sorted(table.columns, key=lambda column: last.get(column.key, -1)))


def _shown_table(ctx: Context, options: Cursor) -> list[Part]:
    """The table whose rows a Distributed table or a dictionary of ClickHouse serves."""
    if (arguments := options.after("ENGINE = DISTRIBUTED")).word == "(":
        names = arguments.group().items()[1:3]
    elif (source := options.after("SOURCE")).sees("( CLICKHOUSE ("):
        settings = source.group().after("CLICKHOUSE").group()
        names = [settings.after("DB"), settings.after("TABLE")]
    else:
        return []
    if not (names and names[-1]):
        raise unsupported("A table that serves this source", options.at)
    # A function in the database's place is currentDatabase().
    return [name.name()[-1] for name in names if name and name.peek() != "("]


def _trailing_partitions(ctx: Context, options: Cursor) -> dict[str, int]:
    """Spark moves the columns that a table of plain files is partitioned by to its end."""
    default = ctx.session.language.default_table_format
    if not default or (options.after("USING").word or default) not in _FORMATS_WITH_PARTITIONS_LAST:
        return {}
    listed = options.after("PARTITIONED BY")
    items = listed.group().items() if listed.word == "(" else []
    return {ctx.fold(item.token.text, False): position for position, item in enumerate(items)}


def _is_defined(ctx: Context, parts: Sequence[Part]) -> bool:
    table = ctx.session.tables.existing(parts)
    return table is not None and bool(table.authority)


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
    source = header.after(*_COPIED_FROM.get(word, ("CLONE AS", "CLONE", "COPY")))
    if not source.at_name or source.sees("GRANTS", "TAGS"):
        return None
    at = source.at
    return ctx.relation(table_name(ctx, source), at)


def _declaration(ctx: Context, header: Cursor) -> _Declaration:
    declaration = _Declaration()
    if header.take("UUID", "ON CLUSTER"):
        header.skip()
    model = header.after("LIKE", "PARTITION OF") if header.word != "(" else header.cut(header.index)
    if (
        not model
        and header.word == "AS"
        and header.peek(2) in ("", ".", "ENGINE")
        and ctx.session.language.as_copies_shape
    ):
        model = header.after("AS")
    if model.at_name:
        declaration.models.append((0, _shape_of(ctx, model)))
        return declaration
    if header.word == "USING" and header.peek() in _SEARCH_MODULES:
        header.until("(")
        named = [item for item in header.group().items() if not item.has("=")]
        return _Declaration([column_definition(ctx, item) for item in named])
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


def _inputs(ctx: Context, column: ColumnDefinition) -> list[str]:
    if column.formula is None:
        return []
    node = ctx.session.parser.expression(column.formula)
    return [ctx.key(each.this) for each in node.find_all(exp.Column)]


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
            generated = {c.name.key: _inputs(ctx, c) for c in declaration.columns if c.generated}
            temporary = Temporary(Relation(empty, Field()), Residue(), generated)
            ctx.session.state.temporaries[key] = temporary
        else:
            Target(ctx, temporary=key).write([], Field(), replace=True)
        return
    make_temporary(ctx, key, relation)
