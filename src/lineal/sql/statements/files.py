"""Statements that move data between tables and files or stages."""

from lineal.model.edges import Coverage
from lineal.sql.cursor import Cursor
from lineal.sql.failures import unsupported
from lineal.sql.flow import NAMED, Field
from lineal.sql.passages import QUOTED, STRING
from lineal.sql.query.context import Context
from lineal.sql.relations import Relation
from lineal.sql.statements.names import Name, column_names, table_name
from lineal.sql.statements.queries import split_off_query
from lineal.sql.statements.recording import begin_write, note_reads
from lineal.sql.statements.targets import Target, Value, by_name
from lineal.sql.tables import Table

_LOCATION_OPTIONS = ("LOCATION", "EXTERNAL_LOCATION", "URIS", "URI", "PATH", "FILENAME", "URL")
_FILE_ENGINES = ("S3", "HDFS", "URL", "S3QUEUE", "DELTALAKE", "ICEBERG")


def location(cursor: Cursor) -> str | None:
    """A quoted path, a stage, or the bare path that psql's `\\copy` allows."""
    is_bare_path = cursor.word in ("@", "/", ".", "~") or cursor.peek() in (".", "/")
    return cursor.unbroken() if is_bare_path else cursor.string()


def external_locations(options: Cursor) -> list[str]:
    """The files behind a table, wherever its dialect names them among the options."""
    words, start = options.words, options.index
    if options.word == "(":
        start = options.passage.closers.get(start, start)
    for index in range(start, options.end):
        quoted_key = words[index] in (STRING, QUOTED) and words[index + 1 : index + 2] == ["="]
        word = options.passage.tokens[index].text.upper() if quoted_key else words[index]
        if word in _LOCATION_OPTIONS or (
            word in _FILE_ENGINES and "ENGINE" in words[index - 2 : index]
        ):
            value = Cursor(options.passage, index + 1, options.end)
            value.take("=")
            if found := _locations(value, several=word not in _FILE_ENGINES):
                return found
    return []


def _locations(value: Cursor, several: bool) -> list[str]:
    if value.word not in ("(", "["):
        return [path] if value.word in (STRING, "@") and (path := location(value)) else []
    start = value.index
    value.skip()
    paths = [
        value.passage.tokens[i].text for i in range(start, value.index) if value.words[i] == STRING
    ]
    return paths if several else paths[:1]


def location_tables(ctx: Context, path: str, at: int) -> list[Table]:
    relation = ctx.location(path, at)
    return relation.open_tables() or relation.closed_tables


def copy(ctx: Context, cursor: Cursor) -> None:
    """COPY of PostgreSQL, Redshift and DuckDB, and COPY INTO."""
    into = bool(cursor.take("INTO", "FILES INTO"))
    if into and cursor.word in (STRING, "@"):
        path = location(cursor)
        export(ctx, _source(ctx, cursor.after("FROM")), path, ctx.start)
        return
    subject = cursor.until("FROM", "TO")
    if cursor.take("TO"):
        _refuse_program(cursor)
        export(ctx, _source(ctx, subject), location(cursor), ctx.start)
        return
    cursor.expect("FROM")
    if not subject:
        raise unsupported("COPY FROM DATABASE", ctx.start)
    at = subject.at
    target = Target.named(ctx, table_name(ctx, subject), at)
    names = column_names(ctx, subject.group()) if subject.word == "(" else None
    if cursor.word == "(":
        source = _source(ctx, cursor)
        target.write(target.insert(source, names, at), source.rows)
    else:
        _refuse_program(cursor)
        if cursor.word not in ("STDIN", "PSTDIN") and location(cursor.copy()) is None:
            raise unsupported("COPY from this source", cursor.at)
        paths = [location(item) for item in cursor.items()]
        load(ctx, target, [path for path in paths[: None if into else 1] if path], names)


def _refuse_program(cursor: Cursor) -> None:
    if cursor.word == "PROGRAM":
        raise unsupported("COPY through a program", cursor.at)


def export_table(ctx: Context, cursor: Cursor) -> None:
    source = ctx.relation(table_name(ctx, cursor), ctx.start)
    export(ctx, source, cursor.after("TO").string(), ctx.start)


def export_data(ctx: Context, cursor: Cursor) -> None:
    options, query = split_off_query(cursor)
    paths = external_locations(options)
    source = ctx.query(ctx.session.parser.query(query), None)
    if not paths:
        raise unsupported("An export to a computed location", options.at)
    export(ctx, source, paths[0], ctx.start)


def load_data(ctx: Context, cursor: Cursor) -> None:
    """LOAD DATA of MySQL, Hive and BigQuery, and BULK INSERT."""
    before = cursor.after("INFILE", "INPATH", "FROM S3")
    named = (
        cursor.after("INTO TABLE", "INTO TEMP TABLE", "INTO", "OVERWRITE")
        if before or cursor.has("FILES")
        else cursor
    )
    named.take("INTO TABLE", "TEMP TABLE", "TABLE")
    at = named.at
    target = Target.named(ctx, table_name(ctx, named), at)
    path = before.string() or named.after("FROM").string()
    load(ctx, target, [path] if path else external_locations(named), None)


def load(ctx: Context, target: Target, paths: list[str], names: list[Name] | None) -> None:
    """Which field of a file fills which column is not in the SQL, so this is table lineage."""
    sources = [table for path in paths for table in location_tables(ctx, path, ctx.start)]
    if target.table is not None:
        if sources:
            ctx.session.ledger.record_tables(begin_write(ctx, target.table), sources, ctx.start)
        return
    loaded = Field()
    for source in sources:
        loaded.link(source.rows)
    names = names or [Name(column.key, column.name) for column in target.relation.columns]
    target.write([Value(name, loaded) for name in names], Field())


def export(ctx: Context, source: Relation, path: str | None, at: int) -> None:
    """With no path, the rows go to the client."""
    tables = location_tables(ctx, path, at) if path else []
    if not tables:
        note_reads(ctx)
        return
    ctx.residue.tables.pop(tables[0], None)
    rows = Field().link(source.rows).link(source.order or Field())
    Target(ctx, tables[0]).write(by_name(source), rows)
    for table in source.open_tables():
        ctx.session.ledger.record_tables(begin_write(ctx, tables[0]), [table], at, Coverage.UNKNOWN)


def _source(ctx: Context, cursor: Cursor) -> Relation:
    """A query in parentheses, or a table with some of its columns."""
    if cursor.word == "(":
        return ctx.query(ctx.session.parser.query(cursor.group()), None)
    at = cursor.at
    relation = ctx.relation(table_name(ctx, cursor), at)
    if cursor.word != "(":
        return relation
    names = column_names(ctx, cursor.group())
    fields = [
        Field(key, text).link(relation.assume(key, text, True), NAMED, at)
        for key, text, at in names
    ]
    return Relation(fields, relation.rows)
