"""Procedures, functions and triggers: each is a job, and a call is followed into it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from lineal.model.jobs import Routine
from lineal.model.names import has_suffix
from lineal.model.problems import Code
from lineal.sql.cursor import Cursor, Part
from lineal.sql.inputs import Text
from lineal.sql.ledger import JobRecord
from lineal.sql.limits import MAX_CALL_DEPTH, MAX_CALLS
from lineal.sql.positions import Lines
from lineal.sql.query.from_clause import named_by_position
from lineal.sql.query.queries import new_context
from lineal.sql.script.nodes import Block, Node, RoutineNode
from lineal.sql.session import Frame
from lineal.sql.state import State, Temporary, Variable
from lineal.sql.statements.create import create_temporary_table, define
from lineal.sql.statements.inserts import Result
from lineal.sql.statements.targets import column_name, empty_relation, fill, note_reads, table_name
from lineal.sql.statements.variables import VariableKey
from lineal.sql.tables import Residue, Table

if TYPE_CHECKING:
    from lineal.sql.script.runner import Runner

_MODES = ("IN OUT", "INOUT", "IN", "OUT", "VARIADIC")
_SQL_LANGUAGES = ("", "SQL", "PLPGSQL")


@dataclass(slots=True, eq=False)
class Known:
    """A routine, with the session's defaults where it was defined."""

    name: str
    parts: list[Part]
    node: RoutineNode
    database: Part | None
    search_path: list[Part]
    variables: dict[str, Variable]
    table: Table | None = None
    foreign: bool = False
    has_run: bool = False


@dataclass(slots=True)
class Argument:
    name: str
    value: Variable
    # The caller's variable, which an OUT parameter sets.
    variable: VariableKey | None = None


class Routines:
    """Bodies run when they are called, or else once the script has ended and its tables are final."""

    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self._session = runner.session
        self._known: dict[str, Known] = {}
        self._stack: list[Known] = []
        self._calls = 0

    def define(self, node: RoutineNode, package: Sequence[Part] = ()) -> None:
        session, naming = self._session, self._session.naming
        parts = naming.split([*package, *node.name])
        if node.kind == "package":
            self._define_package(node, parts)
            return
        if not node.body and node.text is None:
            return
        known = Known(
            naming.default(parts).text, parts, node, naming.database, naming.search_path, {}
        )
        if package or session.frame.job is not None:
            known.variables = dict(session.state.variables)
        if node.kind == "trigger":
            known.table = self._trigger_table(node)
        elif session.rules.table_functions_are_views and self._returns_table(node):
            self._define_table_function(known)
            return
        key = known.name.lower() + (f" on {id(known.table)}" if known.table else "")
        overloads = f"{key}/{len(node.parameters)}"
        self._known[overloads] = known
        if node.kind in ("procedure", "function") and not session.frame.quiet:
            file, line, column, _ = session.evidence.place(node.whole.at)
            text = " " * (column - 1) + _source(known)
            session.ledger.routines[known.name] = Routine(known.name, text, file, line)

    def drop(self, kind: str, parts: Sequence[Part]) -> None:
        name = ".".join(part.text for part in parts)
        for key, known in list(self._known.items()):
            if has_suffix(known.name, name) and (known.node.kind == "trigger") == (
                kind == "TRIGGER"
            ):
                del self._known[key]
                self._session.ledger.routines.pop(known.name, None)

    def _define_package(self, node: RoutineNode, parts: list[Part]) -> None:
        members = (
            node.body[0].body
            if len(node.body) == 1 and isinstance(node.body[0], Block)
            else node.body
        )
        for member in members:
            if isinstance(member, RoutineNode):
                self.define(member, parts)
            else:
                with self._session.within(replace(self._session.frame, owner=parts)):
                    self._runner.run([member])

    def _trigger_table(self, node: RoutineNode) -> Table | None:
        named = (
            node.header.after("TO")
            if node.whole.copy().until("AS").has("RULE")
            else node.header.after("ON")
        )
        if not named.at_name or named.sees("DATABASE", "ALL SERVER", "SCHEMA"):
            return None
        ctx = new_context(self._session, named)
        return self._session.tables.find(table_name(ctx, named), ctx.start, node.name)

    def _returns_table(self, node: RoutineNode) -> bool:
        if node.kind != "function":
            return False
        returns = node.header.after("RETURNS")
        declared = node.whole.copy().until("FUNCTION", "MACRO").has("TABLE") or returns.word in (
            "TABLE",
            "@",
        )
        first = node.body[0] if node.body else None
        return declared or getattr(first, "tokens", node.header).word == "TABLE"

    def _define_table_function(self, known: Known) -> None:
        """It is read like a view with parameters, so it is a dataset."""
        node, session = known.node, self._session
        returns = node.header.after("RETURNS")
        result_table = returns.name() if returns.word == "@" else None
        ctx = new_context(session, node.whole)
        if result_table is not None:
            returns.take("TABLE")
            create_temporary_table(ctx, result_table, returns)
        results = self.invoke(known, [], as_job=False)
        if result_table is not None:
            results = [(ctx, ctx.relation(result_table, ctx.start))]
            session.state.temporaries.pop(session.naming.temporary_key(result_table), None)
        if results:
            ctx, relation = results[-1]
            if returns.take("TABLE") and returns.word == "(":
                names = [column_name(ctx, item) for item in returns.group().items()]
                relation = named_by_position(ctx, relation, names)
            fill(ctx, define(ctx, known.parts, "function", node.whole.at), relation, node.whole.at)

    def find(self, parts: Sequence[Part], arguments: int) -> Known | None:
        name = ".".join(part.text for part in parts)
        found = [k for k in self._known.values() if k.table is None and _same_routine(k.name, name)]
        found = found or self._load(name, parts[-1].text)
        owner = ".".join(part.text for part in self._session.frame.owner[:-1]).lower()
        return max(
            found,
            key=lambda k: (
                k.name.lower() == f"{owner}.{name.lower()}",
                len(k.node.parameters) == arguments,
            ),
            default=None,
        )

    def _load(self, name: str, leaf: str) -> list[Known]:
        """Routines of other files."""
        naming, loaded = self._session.naming, []
        for routine in self._session.schemas.routines(leaf):
            if _same_routine(routine.name, name):
                lines = Lines(Text(routine.file, routine.text, first_line=routine.line))
                for node in self._runner.read(routine.text, lines, 0):
                    if isinstance(node, RoutineNode):
                        parts = [Part(text) for text in routine.name.split(".")]
                        known = Known(
                            routine.name, parts, node, naming.database, naming.search_path, {}
                        )
                        known.foreign = known.has_run = True
                        self._known[f"{routine.name.lower()}/{len(node.parameters)}"] = known
                        loaded.append(known)
        return loaded

    def call(
        self, known: Known, arguments: Sequence[Argument], at: int, wants_rows: bool
    ) -> list[Result]:
        session = self._session
        session.current_job(at).calls[known.name] = None
        carries = wants_rows or session.state.temporaries or session.frame.trigger_table is not None
        carries = carries or any(
            a.value.residue.tables or a.value.texts or a.variable for a in arguments
        )
        if known in self._stack or (
            known.has_run and not carries and not _makes_temporaries(known)
        ):
            return []
        self._calls += 1
        if len(self._stack) >= MAX_CALL_DEPTH or self._calls > MAX_CALLS:
            message = f"The values passed to {known.name} are not followed: calls are too deep or too many."
            session.report(Code.UNSUPPORTED, message, "Its own lineage is still read.", at)
            return []
        return self.invoke(known, arguments)

    def invoke(
        self, known: Known, arguments: Sequence[Argument], as_job: bool = True
    ) -> list[Result]:
        session, naming, node = self._session, self._session.naming, known.node
        frame = Frame(
            job=session.job(known.name, node.kind, node.whole.at)
            if as_job and not known.foreign
            else None,
            owner=known.parts,
            trigger_table=known.table
            or (session.frame.trigger_table if not node.parameters else None),
            conditional=False,
            quiet=known.foreign,
        )
        if known.foreign:
            frame = replace(frame, job=JobRecord(known.name, node.kind, node.whole.at))
        callers = session.state.variables
        inherited = {
            k: v
            for k, v in callers.items()
            if k in ("new", "old") or (k[0] == "@" and session.rules.needs_semicolons)
        }
        session.state.variables = known.variables | inherited
        outs = self._bind(node, arguments)
        if known.table is not None:
            self._bind_trigger(known.table, node.header)
        defaults = naming.database, naming.search_path
        naming.database, naming.search_path = known.database, known.search_path
        known.has_run = True
        self._stack.append(known)
        try:
            with session.within(frame):
                results = self._runner.capture(self._body(node))
                for ctx, _ in results if as_job else ():
                    note_reads(ctx)
        finally:
            self._stack.pop()
            naming.database, naming.search_path = defaults
            own, session.state.variables = session.state.variables, callers
        callers.update(
            (key, own[key]) for key in own if key[0] == "@" and session.rules.needs_semicolons
        )
        for name, key in outs:
            callers[key[0]] = own[name]
        return results

    def _body(self, node: RoutineNode) -> list[Node]:
        language = node.header.after("LANGUAGE")
        name = language.token.text.upper() if language else ""
        if name not in _SQL_LANGUAGES and node.kind != "trigger":
            if name not in ("C", "INTERNAL") and node.kind == "procedure":
                message = f"This procedure is written in {name.title()}, which is not read."
                self._session.report(
                    Code.UNSUPPORTED,
                    message,
                    "Record what it moves with `lineal link`.",
                    node.whole.at,
                )
            return []
        if node.text is not None:
            node.body, node.text = self._runner.read_string(node.text), None
        return node.body

    def _bind(
        self, node: RoutineNode, arguments: Sequence[Argument]
    ) -> list[tuple[str, VariableKey]]:
        """Returns the OUT parameters, each with the caller's variable."""
        variables = self._session.state.variables
        named = {argument.name: argument for argument in arguments if argument.name}
        outs = []
        for position, parameter in enumerate(node.parameters):
            cursor = parameter.copy()
            cursor.take(*_MODES)
            name = cursor.name()[-1].text.lower() if cursor.at_name else ""
            given = (
                arguments[position]
                if position < len(arguments) and not arguments[position].name
                else None
            )
            argument = named.get(name) or given
            variables[name] = variables[f"${position + 1}"] = (
                argument.value if argument else Variable()
            )
            if parameter.has("READONLY"):
                table = (
                    self._session.state.temporaries.get(argument.variable[0])
                    if argument and argument.variable
                    else None
                )
                self._session.state.temporaries[name] = table or Temporary(
                    empty_relation(), Residue()
                )
            if argument and argument.variable and parameter.has("OUT", "OUTPUT", "INOUT"):
                outs.append((name, argument.variable))
        return outs

    def _bind_trigger(self, table: Table, header: Cursor) -> None:
        state, residue = self._session.state, Residue({table: header.at})
        row = Variable(table.relation.whole_row(-1), residue, row=table.relation)
        state.variables.update(new=row, old=row)
        names = [] if self._session.rules.needs_semicolons else ["inserted", "deleted"]
        referencing = header.after("REFERENCING")
        while referencing.take("NEW", "OLD"):
            is_table = referencing.take("TABLE", "ROW") == "TABLE"
            referencing.take("AS")
            alias = referencing.name()[-1].text.lower()
            if is_table:
                names.append(alias)
            else:
                state.variables[alias] = row
        state.temporaries.update(dict.fromkeys(names, Temporary(table.relation, residue)))

    def finish(self) -> None:
        """Runs what nothing has called, callers before those that they may call."""
        session = self._session
        while pending := [known for known in self._known.values() if not known.has_run]:
            mentioned = {
                word
                for known in pending
                for word in _words_of(known) - {known.parts[-1].text.upper()}
            }
            for known in sorted(pending, key=lambda k: k.parts[-1].text.upper() in mentioned):
                if known.has_run or (known.table is not None and known.table.dropped):
                    known.has_run = True
                    continue
                outer = session.state
                session.state = State(dict(outer.temporaries), {})
                self._calls = 0
                self.invoke(known, [])
                session.state = outer


def _same_routine(defined: str, called: str) -> bool:
    return has_suffix(defined, called) or has_suffix(called, defined)


def _source(known: Known) -> str:
    tokens = known.node.whole.tokens
    return known.node.whole.passage.text[tokens[0].start : tokens[-1].end + 1]


def _words_of(known: Known) -> set[str]:
    return set(re.findall(r"\w+", _source(known).upper()))


def _makes_temporaries(known: Known) -> bool:
    return re.search(r"\btemp(orary)?\s+table\b|##", _source(known), re.IGNORECASE) is not None
