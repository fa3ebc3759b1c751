"""Everything that lasts from one statement of a script to the next."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from lineal.model.problems import Code
from lineal.schemas.view import SchemaView
from lineal.sql.cursor import Cursor, Part
from lineal.sql.ddl_notes import DdlNote
from lineal.sql.dialects import rules_for
from lineal.sql.evidence import Evidence
from lineal.sql.failures import StatementError, unknown_text
from lineal.sql.inputs import Settings
from lineal.sql.languages import language_of
from lineal.sql.ledger import Finding, JobRecord, Ledger
from lineal.sql.logic.notes import Notes
from lineal.sql.naming import UNKNOWN_MARK, FullName, Naming
from lineal.sql.parsing import Parser
from lineal.sql.passages import STRING, Passage
from lineal.sql.positions import Lines
from lineal.sql.redaction import redacted
from lineal.sql.registry import Registry
from lineal.sql.state import State
from lineal.sql.tables import Table

_UNKNOWN = re.compile(UNKNOWN_MARK, re.IGNORECASE)
_QUOTED_AT_END = re.compile(r"""\b(at|found) ['"].*""", re.DOTALL)


@dataclass(frozen=True, slots=True)
class Frame:
    """Where in the script's structure a statement runs."""

    job: JobRecord | None = None
    owner: Sequence[Part] = ()
    trigger_table: Table | None = None
    conditional: bool = False
    guessed: bool = False
    # A routine that is followed from its caller has reported its problems where it is defined.
    quiet: bool = False
    in_block: bool = False
    # The statement's rows go on into another, as in INSERT ... EXEC.
    wants_rows: bool = False
    # For each branch and loop around it, the conditions and which of the arms it is in.
    guards: tuple[tuple[Sequence[Cursor], int], ...] = ()


class Session:
    def __init__(self, settings: Settings, schemas: SchemaView) -> None:
        self.settings = settings
        self.schemas = schemas
        self.rules = rules_for(settings.dialect)
        self.language = language_of(self.rules)
        self.notes: Notes | None = None
        self.ddl: list[DdlNote] = []
        if schemas.sessions is not None:
            self.notes = Notes()
            schemas.sessions.append(self)
        self.parser = Parser(self.rules, self.notes.parsed if self.notes else None)
        self.naming = Naming(self.rules, settings)
        self.evidence = Evidence()
        self.ledger = Ledger(self.evidence)
        self.tables = Registry(self.rules, self.naming, schemas, self.report)
        self.state = State()
        self.frame = Frame()
        self.routine_leaves: set[str] = set()
        # By name, the column lists of the table types that the script has made.
        self.table_types: dict[str, Cursor] = {}
        # CTEs that stand for datasets of their own, as dbt's ephemeral models do.
        self.external_ctes: dict[str, FullName] = {}
        self.query_target: FullName | None = None
        # A logged call did all that its routine does, wherever that is defined.
        self.is_logged = False

    def report(self, code: Code, message: str, hint: str, at: int) -> None:
        if not self.frame.quiet:
            message = _UNKNOWN.sub("?", redacted(message))
            self.ledger.findings.append(Finding(code, message, hint, at))

    def fail(self, error: StatementError, statement: Cursor | None = None) -> None:
        """Reports a statement that was given up."""
        at = error.at if error.at >= 0 or statement is None else statement.at
        is_syntax = error.code is Code.PARSE_ERROR and at >= 0
        word = self.evidence.passage(at).word_at(at) if is_syntax else ""
        if _UNKNOWN.search(word):
            error = unknown_text(at)
        message = error.message
        if word == STRING:
            # It could be a password.
            message = _QUOTED_AT_END.sub(r"\1 a string", message)
        self.report(error.code, f"{message.removesuffix('.')}.", error.hint, at)

    def passage(
        self, text: str, lines: Lines, start: int, pinned: bool = False
    ) -> tuple[Passage, int | None]:
        """The text's tokens, and the offset at which tokenising failed if it did."""
        tokens, failed_at = self.parser.tokenize(text)
        passage = Passage(text, tokens, self.evidence.next_base, lines, start, pinned)
        self.evidence.add(passage)
        return passage, failed_at

    def knows_routine(self, leaf: str) -> bool:
        return leaf.lower() in self.routine_leaves or bool(self.schemas.routines(leaf))

    def is_certain_for(self, table: Table) -> bool:
        """Whether dropping or replacing the table here surely undoes what made it."""
        return table.job == self.job_name and not self.frame.conditional

    def drop(self, table: Table) -> None:
        self.tables.drop(table)
        if table.kind == "view":
            self.ledger.forget(table)

    def views_on(self, table: Table) -> list[Table]:
        return [reader for reader in self.ledger.readers[table] if reader.kind == "view"]

    def job(self, name: str, kind: str, at: int) -> JobRecord:
        return self.ledger.jobs.setdefault(name, JobRecord(name, kind, at))

    def current_job(self, at: int) -> JobRecord:
        """The routine that is running, or else the script itself."""
        return self.frame.job or self.job(self.evidence.passage(at).lines.file, "script", at)

    @property
    def job_name(self) -> str:
        return self.frame.job.name if self.frame.job else ""

    @contextmanager
    def within(self, frame: Frame) -> Iterator[None]:
        outer, self.frame = self.frame, frame
        try:
            yield
        finally:
            self.frame = outer
