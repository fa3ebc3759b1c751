"""SQL in, facts out: the resolver's two doors."""

from collections.abc import Mapping, Sequence

from msgspec import structs

from lineal.model.facts import Facts
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.problems import Code, Problem
from lineal.schemas.view import SchemaView
from lineal.sql.endings import with_fates
from lineal.sql.failures import VARIABLES_HINT
from lineal.sql.flow import Leaf
from lineal.sql.hints import capped, with_dialect_hints
from lineal.sql.inputs import Settings, Text, has_template_tags
from lineal.sql.limits import with_deep_stack
from lineal.sql.naming import FullName
from lineal.sql.outcome import facts_of
from lineal.sql.positions import Lines
from lineal.sql.redaction import redacted
from lineal.sql.script import results
from lineal.sql.script.reading import Stretch, is_binary, read, read_file
from lineal.sql.script.runner import Runner
from lineal.sql.session import Session
from lineal.sql.tables import Residue


def resolve_script(
    texts: Sequence[Text], settings: Settings, schemas: SchemaView, query_name: str
) -> Facts:
    """Runs the texts in order as one script. If it only queries, that defines `query_name`."""

    def parses(text: Text, dialect: str) -> bool:
        trial = structs.replace(settings, dialect=dialect)
        return not _run([text], trial, SchemaView(lambda _: None), query_name).failures

    def work() -> Facts:
        rendered, problems = _rendered(texts, settings)
        facts = _run(rendered, settings, schemas, query_name)
        problems += with_dialect_hints(facts.problems, rendered, settings.dialect, parses)
        facts.problems = capped(problems)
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
        runner.run(read(session, Stretch(text.sql, Lines(text))))
        results.define_last(runner, target)
        for write in session.ledger.writes:
            write.job = job
        return facts_of(session.ledger, session.tables.every, session.rules.name)

    return with_deep_stack(work)


def resolve_logged(
    texts: Sequence[Text], settings: Settings, schemas: SchemaView, result: DatasetKey
) -> Facts:
    """Statements that really ran, so none is a template. Their last query defines `result`."""

    def work() -> Facts:
        session = Session(settings, schemas)
        session.is_logged = True
        runner = Runner(session)
        for text in texts:
            before, start = dict(session.state.temporaries), session.evidence.next_base
            runner.run(read(session, Stretch(text.sql, Lines(text))))
        for name, temporary in session.state.temporaries.items():
            if temporary is not before.get(name):
                _note_reads(session, temporary.residue, start)
        results.define_last(runner, FullName(result, result.name))
        runner.routines.finish()
        return facts_of(session.ledger, session.tables.every, session.rules.name)

    return with_deep_stack(work)


def _note_reads(session: Session, residue: Residue, at: int) -> None:
    reads = session.current_job(at).reads
    reads.absorb(residue)
    for table in residue.starred:
        reads.named.update(dict.fromkeys(table.columns or [Leaf(table, ANY_COLUMN, "")], at))


def _rendered(texts: Sequence[Text], settings: Settings) -> tuple[list[Text], list[Problem]]:
    rendered, problems = [], []
    for text in texts:
        if has_template_tags(text.sql) and not is_binary(text.sql):
            # Importing Jinja costs as much as resolving a large file.
            from lineal.sql.templates import render

            sql, doubts = render(text.sql, settings.variables)
            problems += [
                Problem(Code.TEMPLATE, redacted(f"{doubt}."), VARIABLES_HINT, text.file, line or 1)
                for doubt, line in doubts
            ]
            text = structs.replace(text, sql=sql, template=text.sql)
        rendered.append(text)
    return rendered, problems


def _run(texts: Sequence[Text], settings: Settings, schemas: SchemaView, query_name: str) -> Facts:
    session = _finished(Session(settings, schemas), texts, query_name)
    if circular := session.ledger.made_from_themselves(session.tables.every):
        # Otherwise each pass would start from the last one's result, and might never settle.
        session = Session(settings, schemas)
        session.tables.disregard_own(circular)
        _finished(session, texts, query_name)
    return with_fates(facts_of(session.ledger, session.tables.every, session.rules.name), session)


def _finished(session: Session, texts: Sequence[Text], query_name: str) -> Session:
    runner = Runner(session)
    statements = 0
    for text in texts:
        nodes = read_file(session, text)
        statements += len(nodes)
        runner.run(nodes)
    results.define_unless_writing(runner, query_name, statements == 1)
    runner.routines.finish()
    return session
