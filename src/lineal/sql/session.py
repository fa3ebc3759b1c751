"""Everything that lasts from one statement of a script to the next."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from lineal.model.names import leaf_of
from lineal.model.problems import Code
from lineal.schemas.view import SchemaView
from lineal.sql.cursor import Cursor, Part
from lineal.sql.dialects import rules_for
from lineal.sql.evidence import Evidence
from lineal.sql.failures import StatementError
from lineal.sql.inputs import Settings
from lineal.sql.ledger import Finding, JobRecord, Ledger
from lineal.sql.naming import UNKNOWN_MARK, FullName, Naming
from lineal.sql.parsing import Parser
from lineal.sql.passages import Passage
from lineal.sql.positions import Lines
from lineal.sql.registry import Registry
from lineal.sql.state import State
from lineal.sql.tables import Table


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


class Session:
    def __init__(self, settings: Settings, schemas: SchemaView) -> None:
        self.settings = settings
        self.schemas = schemas
        self.rules = rules_for(settings.dialect)
        self.parser = Parser(self.rules)
        self.naming = Naming(self.rules, settings)
        self.evidence = Evidence()
        self.ledger = Ledger(self.evidence)
        self.tables = Registry(self.rules, self.naming, schemas, self.report)
        self.state = State()
        self.frame = Frame()
        # CTEs that stand for datasets of their own, as dbt's ephemeral models do.
        self.external_ctes: dict[str, FullName] = {}
        self.query_target: FullName | None = None

    def report(self, code: Code, message: str, hint: str, at: int) -> None:
        if not self.frame.quiet:
            self.ledger.findings.append(Finding(code, message, hint, at))

    def fail(self, error: StatementError, statement: Cursor | None = None) -> None:
        """Reports a statement that was given up."""
        message = error.message if error.message.endswith(".") else f"{error.message}."
        at = error.at if error.at >= 0 or statement is None else statement.at
        self.report(error.code, message.replace(UNKNOWN_MARK, "?"), error.hint, at)

    def passage(
        self, text: str, lines: Lines, start: int, pinned: bool = False
    ) -> tuple[Passage, int | None]:
        """The text's tokens, and the offset at which tokenising failed if it did."""
        tokens, failed_at = self.parser.tokenize(text)
        passage = Passage(text, tokens, self.evidence.next_base, lines, start, pinned)
        self.evidence.add(passage)
        return passage, failed_at

    def knows_routine(self, leaf: str) -> bool:
        own = any(leaf_of(name) == leaf.lower() for name in self.ledger.routines)
        return own or bool(self.schemas.routines(leaf))

    def is_certain_for(self, table: Table) -> bool:
        """Whether dropping or replacing the table here surely undoes what made it."""
        return table.job == self.job_name and not self.frame.conditional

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
