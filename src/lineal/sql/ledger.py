"""Collects what a script's statements write, until its tables have their final names."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from lineal.model.datasets import Derivation
from lineal.model.edges import Coverage, Effect, Step
from lineal.model.jobs import Routine
from lineal.model.names import DatasetKey
from lineal.model.problems import Code
from lineal.sql.evidence import Evidence
from lineal.sql.flow import (
    MENTION,
    NAMED,
    OPAQUE,
    Field,
    Gap,
    Leaf,
    Path,
    describe,
    is_named,
    picks_rows,
    reach,
    strongest,
)
from lineal.sql.passages import Place
from lineal.sql.tables import Residue, Table

_DERIVATIONS = list(Derivation)


class Assignment(NamedTuple):
    column: Leaf
    value: Field
    role: int = 0


@dataclass(slots=True)
class Flow:
    """A column edge; a target with an empty key is the whole table."""

    source: Leaf
    source_path: Path
    target: Leaf
    target_path: Path
    role: int
    place: Place
    steps: tuple[Step, ...]


@dataclass(slots=True)
class Dependency:
    at: int
    effect: Effect = Effect.MENTION
    coverage: Coverage = Coverage.NO_COLUMNS


@dataclass(slots=True)
class Write:
    target: Table
    job: str
    guessed: bool = False
    flows: list[Flow] = field(default_factory=list)
    sources: dict[Table, Dependency] = field(default_factory=dict)


@dataclass(slots=True)
class Finding:
    code: Code
    message: str
    hint: str
    at: int
    table: Table | None = None


@dataclass(slots=True)
class JobRecord:
    name: str
    kind: str
    at: int
    calls: dict[str, None] = field(default_factory=dict)
    reads: Residue = field(default_factory=Residue)
    writes: dict[Table, int] = field(default_factory=dict)
    # Target columns that its statements name.
    sets: dict[Leaf, int] = field(default_factory=dict)


class Ledger:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.writes: list[Write] = []
        self.readers: dict[Table, list[Table]] = defaultdict(list)
        self.forgotten: set[Table] = set()
        self.findings: list[Finding] = []
        self.jobs: dict[str, JobRecord] = {}
        self.routines: dict[str, Routine] = {}

    def record(
        self, write: Write, assignments: Sequence[Assignment], rows: Field, residue: Residue
    ) -> None:
        write.sources = {table: Dependency(at) for table, at in residue.tables.items()}
        for column, value, role in assignments:
            derivation = self._follow(write, column, value, role, residue)
            column.derivation = max(column.derivation, derivation, key=_DERIVATIONS.index)
        self._follow(write, write.target.rows, rows, OPAQUE, residue)
        self._add_mentions(write, residue)
        self._add(write)

    def record_tables(
        self, write: Write, sources: Iterable[Table], at: int, coverage: Coverage = Coverage.UNKNOWN
    ) -> None:
        write.sources = {table: Dependency(at, Effect.VALUES, coverage) for table in sources}
        self._add(write)

    def _add(self, write: Write) -> None:
        self.writes.append(write)
        for source in write.sources:
            self.readers[source].append(write.target)

    def made_from_themselves(self, tables: Sequence[Table]) -> set[DatasetKey]:
        """Tables that are read, and then made anew from what was read."""
        defined = {table.key for table in tables if table.authority and table.derived}
        earlier = (t for t in tables if t.declared and not t.authority and t.key in defined)
        return {table.key for table in earlier if self._leads_to_namesake(table)}

    def _leads_to_namesake(self, table: Table) -> bool:
        queue, seen = [table], {table}
        for each in queue:
            fresh = set(self.readers[each]) - seen
            seen |= fresh
            queue += fresh
        return any(each.key == table.key and each.authority for each in seen)

    def withdraw_findings(self, first: int) -> None:
        """A statement that is given up is reported once, not for each name in it."""
        del self.findings[first:]

    def forget(self, view: Table) -> None:
        """A view holds no data, so those that read it now read only its next definition."""
        self.forgotten.add(view)

    def _follow(
        self, write: Write, target: Leaf, value: Field, role: int, residue: Residue
    ) -> Derivation:
        derivation = Derivation.CONSTANT
        flows: dict[tuple[Leaf, Path, Path, str], Flow] = {}
        for source, state, path, into, trail in reach(value, role):
            if not isinstance(source, Leaf):
                _note_gap(write, source, residue)
                derivation = Derivation.UNRESOLVED
                continue
            dependency = _dependency(write, source.table, target, trail.at if trail else -1)
            if not source.key or not (target.key or picks_rows(state)):
                continue
            if dependency.coverage is Coverage.NO_COLUMNS:
                dependency.coverage = Coverage.TRACED
            if derivation is Derivation.CONSTANT:
                derivation = Derivation.DERIVED
            identity = (source, path, into, describe(state)[0])
            if identity in flows:
                flows[identity].role = strongest(flows[identity].role, state)
                continue
            steps: tuple[Step, ...] = ()
            if trail is None:
                place = self.evidence.place(residue.starred.get(source.table, dependency.at))
            else:
                place, steps = self.evidence.of(source, state, trail)
            flows[identity] = Flow(source, path, target, into, state, place, steps)
        write.flows += flows.values()
        return derivation

    def _add_mentions(self, write: Write, residue: Residue) -> None:
        named = {flow.source for flow in write.flows if is_named(flow.role)}
        for leaf, at in residue.named.items():
            if leaf not in named:
                place = self.evidence.place(at)
                write.flows.append(
                    Flow(leaf, (), write.target.rows, (), MENTION | NAMED, place, ())
                )


def _dependency(write: Write, source: Table, target: Leaf, at: int) -> Dependency:
    dependency = write.sources.get(source)
    if dependency is None:
        dependency = write.sources[source] = Dependency(at)
    if target.key:
        dependency.effect = Effect.VALUES
    elif dependency.effect is Effect.MENTION:
        dependency.effect = Effect.ROWS
    return dependency


def _note_gap(write: Write, gap: Field, residue: Residue) -> None:
    write.target.partial = True
    for table in gap.tables if isinstance(gap, Gap) else ():
        at = residue.tables.get(table, -1)
        write.sources[table] = Dependency(at, Effect.VALUES, Coverage.UNKNOWN)
