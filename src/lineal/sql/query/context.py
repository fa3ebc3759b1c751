"""What lasts for one statement: what it has named, and the names that it has yet to place."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from sqlglot import exp

from lineal.model.problems import Code
from lineal.sql.cursor import Cursor, Part
from lineal.sql.flow import GUESSED, SAME, Field, Gap, Leaf
from lineal.sql.logic.notes import Query
from lineal.sql.naming import UNKNOWN_MARK, FullName, dotted, has_unknown, is_temporary_name
from lineal.sql.query.scopes import Scope
from lineal.sql.relations import Opening, Provider, Relation, Unknown
from lineal.sql.session import Session
from lineal.sql.state import Temporary, Variable
from lineal.sql.tables import Residue, Table

DECLARE_HINT = "Scan its CREATE TABLE too, or give that to `lineal sql` with --schema."

ResolveQuery = Callable[["Context", exp.Expr, Scope | None, str], Relation]


class _Undecided(NamedTuple):
    field: Field
    providers: list[Provider]
    outer: list[Provider]
    at: int


class Context:
    def __init__(self, session: Session, cursor: Cursor, resolve_query: ResolveQuery) -> None:
        self.session = session
        self.rules = session.rules
        self.notes = session.notes
        self.statement = cursor.copy()
        self.passage = cursor.passage
        self.base = cursor.passage.base
        self.start = cursor.at
        self.fold = session.rules.columns.key
        self._resolve_query = resolve_query
        self.residue = Residue()
        self.named: dict[Field, int] = {}
        # Rows that come from outside the statement, such as those of a loop's record.
        self.ambient_rows = Field()
        self.owner: Sequence[Part] = session.frame.owner
        self.target: FullName | None = session.query_target
        # MySQL's ON DUPLICATE KEY UPDATE sees the tables of the SELECT before it.
        self.last_select: Scope | None = None
        self.first_finding = len(session.ledger.findings)
        # By the id of a subquery in an expression, its first column, which may lend it a name.
        self.subquery_outputs: dict[int, Field] = {}
        # Fields whose expressions cast to a wide numeric type.
        self.widened: set[Field] = set()
        # The user's functions that have been reported for the tables that they read.
        self.unfollowed: set[str] = set()
        self._assigned: dict[str, Field] = {}
        self._undecided: list[_Undecided] = []

    def query(self, node: exp.Expr, scope: Scope | None, owner: str = "") -> Relation:
        relation = self._resolve_query(self, node, scope, owner)
        if self.notes:
            self.notes.results[id(node)] = Query(node, scope or Scope(), relation)
        return relation

    def key(self, identifier: exp.Expr) -> str:
        args = identifier.args
        text = args.get("this")
        return self.fold(text if type(text) is str else identifier.name, args.get("quoted", False))

    def table_key(self, identifier: exp.Expr) -> str:
        """For aliases and CTEs, which compare like columns also where tables do not."""
        return self.fold(*part_of(identifier))

    def at(self, node: exp.Expr) -> int:
        """Where the node, or its first part that sqlglot gave a position, begins."""
        for each in (node,) if type(node) is exp.Identifier else node.dfs():
            start = each.meta_get("start")
            if start is not None and start < len(self.passage.text):
                return int(self.base + start)
        return self.start

    def report(self, code: Code, message: str, hint: str, at: int) -> None:
        self.session.report(code, message, hint, at)

    def gap(self, code: Code, message: str, hint: str, at: int, tables: list[Table]) -> Field:
        self.report(code, message, hint, at)
        return Gap(tables)

    def unknown_columns(self, relation: Relation, consequence: str, at: int) -> Field:
        tables = relation.open_tables()
        if all(opening.provider.is_gap for opening in relation.openings):
            return Gap()
        names = ", ".join(table.name for table in tables[:4]) or "a function or a struct"
        message = f"The columns of {names} are not all known, so {consequence}."
        return self.gap(Code.UNKNOWN_TABLE, message, DECLARE_HINT, at, tables)

    def read(self, table: Table, at: int) -> Relation:
        self.residue.tables.setdefault(table, at)
        return table.relation

    def location(self, location: str, at: int) -> Relation:
        if UNKNOWN_MARK in location:
            return unknown_relation(self.unknown_name(location, at))
        return self.read(self.session.tables.location(location), at)

    def temporary(self, parts: Sequence[Part]) -> tuple[str, Temporary | None]:
        naming, temporaries = self.session.naming, self.session.state.temporaries
        key = naming.temporary_key(parts)
        if key not in temporaries and temporaries and naming.default(parts).key.name in temporaries:
            key = naming.default(parts).key.name
        return key, temporaries.get(key)

    def relation(self, parts: Sequence[Part], at: int) -> Relation:
        """The temporary or permanent table of this name."""
        _, temporary = self.temporary(parts)
        if temporary is not None:
            self.residue.absorb(temporary.residue)
            return temporary.relation
        name = dotted(parts)
        if has_unknown(parts):
            return unknown_relation(self.unknown_name(name, at))
        if is_temporary_name(parts) and not name.startswith("##"):
            message = f"The temporary table {name} is not made here."
            hint = "Scan the script or procedure that makes it and calls this one."
            return unknown_relation(self.gap(Code.UNKNOWN_TABLE, message, hint, at, []))
        if name.lower() in self.rules.dummy_tables:
            return Relation([], Field())
        return self.read(self.session.tables.find(parts, at, self.owner, self.target), at)

    def unknown_name(self, name: str, at: int) -> Field:
        if self.session.frame.guessed:
            return Gap()
        shown = name.replace(UNKNOWN_MARK, "?")
        hint = "Give the value under `variables:` in lineal.yml, or with --var."
        return self.gap(
            Code.TEMPLATE, f"The name {shown} has an unknown value in it.", hint, at, []
        )

    def variable(self, *keys: str) -> Variable | None:
        for key in keys:
            if variable := self.session.state.variables.get(key.lower()):
                self.residue.absorb(variable.residue)
                if variable.row is not None:
                    self.ambient_rows.link(variable.row.rows)
                return variable
        return None

    def note_named(self, field: Field, at: int) -> None:
        """Dropping the column behind this field breaks the statement."""
        if field.relay:
            self.named.setdefault(field, at)

    def assigned_in_query(self, name: str) -> Field:
        """All that this statement gives to a variable with `:=`, before or after this place."""
        return self._assigned.setdefault(name.lower(), Field())

    def provided(
        self,
        providers: list[Provider],
        key: str,
        name: str,
        at: int,
        outer: Sequence[Provider] = (),
    ) -> Field:
        """A column that one of these must have, or else one of an outer query's.

        Among several, the choice waits for the end, when other uses may have shown the owner.
        """
        providers = list(dict.fromkeys(providers))
        providers = [provider for provider in providers if not provider.weak] or providers
        rivals = [provider for provider in dict.fromkeys(outer) if provider not in providers]
        if len(providers) == 1 and not rivals:
            return providers[0].provide(key, name, True)
        field = Field(key, name, relay=True)
        self._undecided.append(_Undecided(field, providers, rivals, at))
        return field

    def finish(self) -> Residue:
        seen = cache(lambda provider: provider.seen())
        for field, providers, outer, at in self._undecided:
            owners = [provider for provider in providers if field.key in seen(provider)]
            likely = owners or [p for p in outer if field.key in seen(p)][:1] or providers
            if len(likely) == 1:
                role = SAME if owners else GUESSED
                field.link(likely[0].provide(field.key, field.name, False), role)
            else:
                self._leave_ambiguous(field, likely, at)
        self._undecided.clear()
        self._note_named_columns()
        return self.residue

    def _leave_ambiguous(self, field: Field, providers: list[Provider], at: int) -> None:
        tables = list(dict.fromkeys(table for each in providers for table in each.tables()))
        others = [each for each in providers if not each.tables()]
        for each in others:
            field.link(each.provide(field.key, field.name, False), GUESSED)
        if tables:
            field.link(Gap(tables))
        if not all(each.is_gap for each in providers):
            names = [table.name for table in tables[:4]] + ["another FROM item"] * bool(others)
            choice = " or ".join(names) if tables else "several FROM items"
            hint = "Qualify it, or scan the tables' CREATE TABLE statements."
            message = f"Column {field.name} could belong to {choice}."
            self.report(Code.AMBIGUOUS_COLUMN, message, hint, at)

    def _note_named_columns(self) -> None:
        queue = list(self.named.items())
        for field, at in queue:
            if isinstance(field, Leaf):
                self.residue.named.setdefault(field, at)
            elif field.members is None:
                for source, *_ in field.inputs:
                    if source.relay and source not in self.named:
                        self.named[source] = at
                        queue.append((source, at))


def part_of(identifier: exp.Expr) -> Part:
    args = identifier.args
    if type(identifier) is exp.Parameter:
        return Part(f"@{identifier.name}")
    prefix = "#" if args.get("temporary") else "##" if args.get("global_") else ""
    return Part(prefix + identifier.name, bool(args.get("quoted")))


def unknown_relation(gap: Field) -> Relation:
    return Relation([], Field().link(gap), [Opening(Unknown(gap))], certain=0)
