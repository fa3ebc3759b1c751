"""SQL in, facts out: the resolver's two doors."""

import re
from collections.abc import Mapping, Sequence

from msgspec import structs

from lineal.model.facts import Facts
from lineal.model.problems import Code, Problem
from lineal.schemas.view import SchemaView
from lineal.sql.cursor import Cursor, Part
from lineal.sql.dialects import SUGGESTED_DIALECTS
from lineal.sql.inputs import Settings, Text
from lineal.sql.limits import with_deep_stack
from lineal.sql.naming import FullName
from lineal.sql.outcome import facts_of
from lineal.sql.positions import Lines
from lineal.sql.query.queries import new_context
from lineal.sql.script.clients import batches
from lineal.sql.script.nodes import Node
from lineal.sql.script.runner import Runner
from lineal.sql.script.substitutions import substituted
from lineal.sql.session import Session
from lineal.sql.statements.inserts import Result
from lineal.sql.statements.recovery import recover
from lineal.sql.statements.targets import fill, note_reads

# Trying other dialects on more than this would cost more than the hint is worth.
_MAX_CHARS_TO_RETRY = 60_000
_TEMPLATE_HINT = "Give its values under `variables:` in lineal.yml, or with --var."


def resolve_script(
    texts: Sequence[Text], settings: Settings, schemas: SchemaView, query_name: str
) -> Facts:
    """Runs the texts in order as one script. If it only queries, that defines `query_name`."""

    def work() -> Facts:
        rendered, problems = _rendered(texts, settings)
        facts = _run(rendered, settings, schemas, query_name)
        facts.problems = problems + _with_dialect_hints(facts.problems, rendered, settings)
        return facts

    return with_deep_stack(work)


def resolve_query(
    text: Text,
    settings: Settings,
    schemas: SchemaView,
    target: FullName,
    external_ctes: Mapping[str, FullName],
    job: str = "",
) -> Facts:
    """A text whose last query defines `target`, as a dbt model's does."""

    def work() -> Facts:
        session = Session(settings, schemas)
        session.external_ctes = dict(external_ctes)
        session.query_target = target
        runner = Runner(session)
        runner.run(_read(runner, text))
        _define_results(runner, [target], keep=1)
        facts = facts_of(session.ledger, session.tables.every, session.rules.name)
        facts.dataset_edges = [edge._replace(job=job) for edge in facts.dataset_edges]
        return facts

    return with_deep_stack(work)


def _rendered(texts: Sequence[Text], settings: Settings) -> tuple[list[Text], list[Problem]]:
    rendered, problems = [], []
    for text in texts:
        if re.search(r"\{[{%#]", text.sql):
            from lineal.sql.templates import render

            sql, doubts = render(text.sql, settings.variables)
            problems += [
                Problem(Code.TEMPLATE, f"{d}.", _TEMPLATE_HINT, text.file, n or 1)
                for d, n in doubts
            ]
            text = structs.replace(text, sql=sql, template=text.sql)
        rendered.append(text)
    return rendered, problems


def _read(runner: Runner, text: Text) -> list[Node]:
    rules = runner.session.rules
    sql = substituted(text.sql, rules, runner.session.settings.variables)
    lines = Lines(structs.replace(text, sql=sql))
    return [
        node for start, batch in batches(sql, rules) for node in runner.read(batch, lines, start)
    ]


def _run(texts: Sequence[Text], settings: Settings, schemas: SchemaView, query_name: str) -> Facts:
    session = Session(settings, schemas)
    runner = Runner(session)
    statements = 0
    for text in texts:
        nodes = _read(runner, text)
        statements += len(nodes)
        runner.run(nodes)
    writes_something = any(write.sources.keys() - {write.target} for write in session.ledger.writes)
    if statements > 1:
        runner.results = [result for result in runner.results if result[0].finish().tables]
    count = 0 if writes_something else len(runner.results) + len(runner.failed_queries)
    _define_results(runner, _query_names(runner, query_name, count), keep=count)
    runner.routines.finish()
    return facts_of(session.ledger, session.tables.every, session.rules.name)


def _query_names(runner: Runner, name: str, count: int) -> list[FullName]:
    naming = runner.session.naming
    taken = {table.key for table in runner.session.tables.every}
    suffixes = [""] if count == 1 else [f"_{number + 1}" for number in range(count)]
    names = []
    for suffix in suffixes:
        full = naming.default([Part(part) for part in f"{name}{suffix}".split(".")])
        # `orders.sql` that reads the table `orders` is not that table.
        read = full.key in taken and any(
            full.key == t.key for ctx, _ in runner.results for t in ctx.residue.tables
        )
        names.append(naming.default([Part(f"{name}{suffix}_query")]) if read else full)
    return names


def _define_results(runner: Runner, names: list[FullName], keep: int) -> None:
    """The last `keep` queries become datasets; what the others read is noted for their script."""
    session = runner.session
    queries: list[tuple[int, Result | Cursor]] = [
        (result[0].start, result) for result in runner.results
    ]
    queries += [(cursor.at, cursor) for cursor in runner.failed_queries]
    queries.sort(key=lambda query: query[0])
    targets: list[FullName | None] = [None] * (len(queries) - keep) + list(names)
    for (at, query), name in zip(queries, targets, strict=False):
        table = (
            session.tables.define(name, "view", at)
            if name and not isinstance(query, Cursor)
            else None
        )
        if isinstance(query, Cursor):
            ctx = new_context(session, query)
            ctx.first_finding = 0 if len(queries) == 1 else ctx.first_finding
            recover(ctx, query.copy(), session.tables.named(name) if name else None)
        elif table is not None:
            query[0].first_finding = (
                query[0].first_finding if len(queries) == 1 else len(session.ledger.findings)
            )
            fill(query[0], table, query[1], at)
        else:
            note_reads(query[0])


def _with_dialect_hints(
    problems: list[Problem], texts: Sequence[Text], settings: Settings
) -> list[Problem]:
    failed = {problem.file for problem in problems if problem.code is Code.PARSE_ERROR}
    hints = {text.file: _dialect_hint(text, settings) for text in texts if text.file in failed}
    return [
        problem._replace(hint=hints[problem.file])
        if problem.code is Code.PARSE_ERROR and hints.get(problem.file)
        else problem
        for problem in problems
    ]


def _dialect_hint(text: Text, settings: Settings) -> str:
    if len(text.sql) > _MAX_CHARS_TO_RETRY:
        return "" if settings.dialect else "Name its dialect with --dialect."
    if settings.dialect and len(text.sql) > _MAX_CHARS_TO_RETRY // 20:
        return ""
    fitting = []
    for dialect in SUGGESTED_DIALECTS:
        if dialect != settings.dialect and len(fitting) < 3:
            trial = _run(
                [text],
                structs.replace(settings, dialect=dialect),
                SchemaView(lambda _: None),
                "query",
            )
            fitting += [] if trial.failures else [dialect]
    if not fitting:
        return ""
    others = f" (so does {' and '.join(fitting[1:])})" if fitting[1:] else ""
    return f"It parses as {fitting[0]}{others}: pass --dialect {fitting[0]}, or set `dialect:` in lineal.yml."
