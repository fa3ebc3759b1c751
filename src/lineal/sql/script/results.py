"""A script's top-level queries: datasets where they are its whole point, and else its reads."""

from collections.abc import Sequence

from lineal.sql.cursor import Cursor, Part
from lineal.sql.naming import FullName
from lineal.sql.query.queries import new_context
from lineal.sql.script.runner import Runner
from lineal.sql.session import Session
from lineal.sql.statements.new_tables import fill
from lineal.sql.statements.recording import note_reads
from lineal.sql.statements.recovery import recover_query
from lineal.sql.statements.targets import Result

# A query that was resolved, or the tokens of one that could not be.
Query = Result | Cursor


def define_last(runner: Runner, target: FullName) -> None:
    queries = _in_order(runner.results, runner.failed_queries)
    _define(runner.session, queries, [target] if queries else [])


def define_unless_writing(runner: Runner, name: str, is_one_statement: bool) -> None:
    """Several queries are numbered. Among others, one that reads no table is only a message."""
    session = runner.session
    results = [r for r in runner.results if is_one_statement or r[0].finish().tables]
    queries = _in_order(results, runner.failed_queries)
    if any(write.sources.keys() - {write.target} for write in session.ledger.writes):
        names = []
    elif len(queries) == 1:
        names = [name]
    else:
        names = [f"{name}_{number + 1}" for number in range(len(queries))]
    full_names = [_full_name(session, each) for each in names]
    # `orders.sql` that reads the table `orders` is not that table.
    distinct = [
        _full_name(session, f"{each}_query") if session.tables.was_named(full.key) else full
        for each, full in zip(names, full_names, strict=True)
    ]
    _define(session, queries, distinct)


def _full_name(session: Session, name: str) -> FullName:
    return session.naming.default([Part(part) for part in name.split(".")])


def _in_order(results: Sequence[Result], failed: Sequence[Cursor]) -> list[Query]:
    queries: list[Query] = [*results, *failed]
    return sorted(queries, key=lambda q: q.at if isinstance(q, Cursor) else q[0].start)


def _define(session: Session, queries: Sequence[Query], names: Sequence[FullName]) -> None:
    """The last queries get the names."""
    targets: list[FullName | None] = [None] * (len(queries) - len(names))
    for query, name in zip(queries, [*targets, *names], strict=True):
        ctx = new_context(session, query) if isinstance(query, Cursor) else query[0]
        # Only where it is alone are all the problems so far known to be this query's.
        ctx.first_finding = 0 if len(queries) == 1 else len(session.ledger.findings)
        if isinstance(query, Cursor):
            recover_query(ctx, query.copy(), session.tables.named(name) if name else None)
        elif name is not None:
            fill(ctx, session.tables.define(name, "view", ctx.start), query[1], ctx.start)
        else:
            note_reads(ctx)
