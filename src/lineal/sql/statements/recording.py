"""Notes what a statement wrote and read, for the ledger and for its job."""

from __future__ import annotations

from collections.abc import Sequence

from lineal.sql.flow import Field
from lineal.sql.ledger import Assignment, Write
from lineal.sql.logic.notes import Written
from lineal.sql.query.context import Context
from lineal.sql.tables import Residue, Table


def record(
    ctx: Context, table: Table, assignments: Sequence[Assignment], rows: Field, residue: Residue
) -> Write:
    write = begin_write(ctx, table)
    ctx.session.ledger.record(write, assignments, rows, residue)
    if ctx.notes:
        ctx.notes.writes[-1].assignments, ctx.notes.writes[-1].rows = assignments, rows
    if job := ctx.session.frame.job:
        for source, dependency in write.sources.items():
            job.reads.tables.setdefault(source, dependency.at)
    return write


def begin_write(ctx: Context, table: Table) -> Write:
    session = ctx.session
    for finding in session.ledger.findings[ctx.first_finding :]:
        finding.table = finding.table or table
    if session.frame.job is not None:
        session.frame.job.writes.setdefault(table, ctx.start)
    if notes := ctx.notes:
        notes.writes.append(Written(table, ctx.statement, session.frame, unfilled=notes.unfilled))
        notes.unfilled = 0
    return Write(table, session.job_name, session.frame.guessed)


def note_reads(ctx: Context) -> None:
    """For a statement that writes nothing: its job still breaks if these go."""
    residue = ctx.finish()
    if residue.tables:
        ctx.session.current_job(ctx.start).reads.absorb(residue)
