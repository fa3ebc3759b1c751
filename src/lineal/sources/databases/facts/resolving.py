"""Resolves the SQL of a catalog's objects.

Unlike a file's, it has no templates or client commands, and its defaults are spelt exactly.
"""

from collections.abc import Sequence
from functools import partial

from lineal.model.datasets import Dataset
from lineal.model.facts import Facts
from lineal.model.problems import Code, Problem
from lineal.schemas.view import SchemaView
from lineal.sources.databases.facts.printed_forms import as_written
from lineal.sources.databases.objects import Instance, Name, Relation, TableColumn
from lineal.sql.cursor import Cursor, Part
from lineal.sql.dialects import rules_for
from lineal.sql.failures import ParseFailure
from lineal.sql.flow import GUESSED, SAME, Field, Leaf
from lineal.sql.inputs import Settings, Text
from lineal.sql.ledger import Assignment
from lineal.sql.naming import FullName
from lineal.sql.outcome import facts_of
from lineal.sql.positions import Lines
from lineal.sql.query.context import Context
from lineal.sql.query.expressions import feed
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Relation as Rows
from lineal.sql.script import results
from lineal.sql.script.nodes import Simple
from lineal.sql.script.runner import Runner
from lineal.sql.session import Session
from lineal.sql.statements.queries import is_query, split_off_query
from lineal.sql.statements.recording import record
from lineal.sql.tables import Table

_FLAWS = {
    "hidden": (
        Code.HIDDEN_DEFINITION,
        "The catalog does not show this user the text of {}.",
        "Grant what the docs list for this system, and scan again.",
    ),
    "truncated": (
        Code.TRUNCATED_SQL,
        "The catalog gives only the beginning of the text of {}.",
        "Scan the file that defines it too, or link its columns with `lineal link`.",
    ),
}


class Subject:
    """The object being resolved. `file` names it in evidence."""

    def __init__(self, instance: Instance, name: Name, file: str, schemas: SchemaView) -> None:
        self.instance = instance
        self.rules = rules_for(instance.dialect)
        self.parts = name
        self.key, self.name = self.full_name(name)
        self.file = file
        self.schemas = schemas

    def full_name(self, name: Name) -> FullName:
        return FullName(self.instance.key(name), ".".join(name))

    def column_key(self, name: str) -> str:
        return self.rules.columns.key(name, True)

    def reference(self, name: Name) -> Dataset:
        return Dataset(*self.full_name(name), platform=self.rules.name)

    def problem(self, code: Code, message: str, hint: str) -> Problem:
        return Problem(code, message, hint, self.file, 1, 1, self.key)

    def flaw_problem(self, flaw: str) -> Problem:
        code, message, hint = _FLAWS[flaw]
        return self.problem(code, message.format(self.name), hint)

    def session(self, context: Name, search_path: Sequence[str] = ()) -> Session:
        """`context` is the database and schema of short names."""
        session = Session(Settings(self.instance.dialect, self.instance.namespace), self.schemas)
        naming = session.naming
        if len(context) > 1 and self.rules.levels == 3:
            naming.database, context = Part(context[0], True), context[1:]
        schemas = search_path or [".".join(context)]
        naming.search_path = [Part(schema, True) for schema in schemas if schema]
        naming.configured = naming.database, naming.search_path
        return session

    def tokens(self, session: Session, sql: str) -> Cursor:
        """Those of the first statement. After a string that never ends, the rest is left out."""
        passage, failed_at = session.passage(sql, Lines(Text(self.file, sql)), 0)
        passage.mark_statement(0, len(passage.words))
        if failed_at is not None:
            message = "A string, quoted name or comment starts here and never ends"
            session.fail(ParseFailure(message, passage.base + failed_at))
        return Cursor(passage).until(";")


def session_facts(session: Session) -> Facts:
    return facts_of(session.ledger, session.tables.every, session.rules.name)


def view_facts(view: Relation, subject: Subject) -> Facts:
    session = subject.session(view.context or view.name[:-1], view.search_path)
    session.query_target = target = FullName(subject.key, subject.name)
    runner = Runner(session)
    query = _query_in(subject.tokens(session, as_written(view.sql, subject.rules.name)))
    if not query:
        session.fail(ParseFailure("Expected the query of a view", query.passage.base))
    runner.run([Simple(query)])
    if runner.results and view.columns:
        ctx, rows = runner.results[-1]
        runner.results[-1] = ctx, _as_catalogued(ctx, rows, view.columns)
    results.define_last(runner, target)
    return session_facts(session)


def _query_in(statement: Cursor) -> Cursor:
    """Without a CREATE before it, or a CHECK OPTION after it."""
    query = split_off_query(statement.copy())[1]
    return statement.cut(query.end) if is_query(statement) else query


def _as_catalogued(ctx: Context, rows: Rows, columns: Sequence[TableColumn]) -> Rows:
    """By position, unless a star gives other columns today than when the view was made."""
    names = [(ctx.fold(column.name, True), column.name) for column in columns]
    fits = len(rows.columns) == len(names) or bool(rows.openings)
    placed = rows.columns[: rows.certain] if fits else []
    fields = [
        field if field.key == name[0] else field.renamed(*name)
        for field, name in zip(placed, names, strict=False)
    ]
    fields += [_by_name(ctx, rows, *name) for name in names[len(fields) :]]
    settled = Rows(fields, rows.rows)
    settled.order = rows.order
    return settled


def _by_name(ctx: Context, rows: Rows, key: str, name: str) -> Field:
    if key in rows.by_key or len(rows.providers(key)) == 1:
        role = SAME if key in rows.by_key else GUESSED
        return Field(key, name, relay=True).link(rows.assume(key, name, False), role)
    if rows.openings:
        gap = ctx.unknown_columns(rows, "the view's own cannot be matched with them", ctx.start)
    else:
        message = f"The view has a column {name}, which its query does not give."
        hint = "Create the view again: its tables have changed since."
        gap = ctx.gap(Code.COLUMN_COUNT, message, hint, ctx.start, rows.closed_tables)
    return Field(key, name).link(gap)


def generated_facts(relation: Relation, subject: Subject) -> Facts:
    """The edges from a table's columns to those that are computed from them."""
    session = subject.session(relation.name[:-1])
    table = session.tables.define(FullName(subject.key, subject.name), "table", -1)
    table.set_columns([Leaf(table, subject.column_key(c.name), c.name) for c in relation.columns])
    runner = Runner(session)
    for leaf, column in zip(table.columns, relation.columns, strict=True):
        if column.expression:
            tokens = subject.tokens(session, column.expression)
            runner.guarded(tokens, partial(_compute, table, leaf))
    facts = session_facts(session)
    # The table itself was read well, so nothing of it should be kept from an earlier scan.
    facts.problems = [
        each._replace(code=Code.UNSUPPORTED, dataset=subject.key) for each in facts.problems
    ]
    return facts


def _compute(table: Table, column: Leaf, ctx: Context, formula: Cursor) -> None:
    scope = Scope()
    scope.add(table.key.leaf, table.relation)
    node = ctx.session.parser.expression(formula)
    value = feed(ctx, Field(column.key, column.name), node, SAME, scope)
    record(ctx, table, [Assignment(column, value)], Field(), ctx.finish())
