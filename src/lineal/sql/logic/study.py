"""How the statements of one origin make one dataset. Use it on the resolver's deep stack."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from sqlglot import exp
from sqlglot.errors import SqlglotError

from lineal.model.names import DatasetKey
from lineal.sql.cursor import Cursor
from lineal.sql.flow import Field, Leaf
from lineal.sql.limits import MAX_EXPRESSION_CHARS
from lineal.sql.logic import wording
from lineal.sql.logic.control import control
from lineal.sql.logic.families import Families
from lineal.sql.logic.faults import Fault, Faults
from lineal.sql.logic.names import Names
from lineal.sql.logic.notes import Notes, Written
from lineal.sql.logic.prints import Prints
from lineal.sql.logic.trees import operands
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.redaction import redacted
from lineal.sql.session import Session

# As a column: all that a star hands on from a table whose columns are not known.
THE_REST = "*"

_CLAUSES = {
    "filter": ("prewhere", "where", "having", "qualify"),
    "grouping": ("group", "distinct"),
    "limit": ("limit", "offset"),
}
_UNRENDERED = re.compile(f"{UNKNOWN_MARK}(?:macro)?", re.IGNORECASE)
_NOT_OF_VALUES = ("COMMENT", "REFERENCES", "CHECK", "CONSTRAINT", "UNIQUE", "NOT", "PRIMARY KEY")


class Part(NamedTuple):
    """A clause or an expression. Its `print` changes also with the parts that it reads."""

    kind: str
    print: Hashable
    text: str
    line: int


class Script:
    """One run of the resolver, with its notes."""

    def __init__(self, session: Session, names: Names) -> None:
        assert session.notes is not None
        self.session = session
        self.notes: Notes = session.notes
        self.formulas, self.values = (Prints(self.notes, names, deep) for deep in (False, True))
        self.families = Families(self.notes, names)
        self.faults = Faults(self.values, self.families, session.rules.name, self.shown)

    def shown(self, node: exp.Expr) -> str:
        try:
            text = node.sql(self.session.rules.parser or None, comments=False)
        except SqlglotError:
            text = node.sql(comments=False)
        text = _UNRENDERED.sub("{{ … }}", redacted(text.strip()))
        return text if len(text) <= MAX_EXPRESSION_CHARS else f"{text[:MAX_EXPRESSION_CHARS]} …"


def logic_of(sessions: Iterable[Session], names: Names) -> dict[DatasetKey, "Logic"]:
    """Of two runs that make one dataset, the later counts."""
    found: dict[DatasetKey, Logic] = {}
    for script in (Script(session, names) for session in sessions):
        writes: dict[DatasetKey, list[Written]] = defaultdict(list)
        for write in script.notes.writes:
            if not write.table.dropped and write.table not in script.session.ledger.forgotten:
                writes[write.table.key].append(write)
        for table, _ in script.notes.options:
            writes.setdefault(table.key, [])
        found |= {key: Logic(script, key, own) for key, own in writes.items()}
    return found


class Logic:
    def __init__(self, script: Script, key: DatasetKey, writes: list[Written]) -> None:
        self._script = script
        self._key = key
        self._notes = script.notes
        self._writes = writes
        self._options = {c: own for (t, c), own in script.notes.options.items() if t.key == key}
        self.is_query = any(write.query for write in writes)
        self.is_written = bool(writes)

    @cached_property
    def words(self) -> tuple[tuple[str, ...], ...]:
        return tuple(wording.words_of(write.statement) for write in self._writes)

    @cached_property
    def rows(self) -> tuple[Hashable, ...]:
        field, notes = self._script.values.field, self._notes
        return tuple(
            (
                write.rows and field(write.rows),
                wording.manner(notes, write),
                wording.steering(notes, write),
                control(notes, write),
            )
            for write in self._writes
            if write.statement.word not in ("CREATE", "ALTER") or write.query or not write.rows
        )

    def has(self, column: str) -> bool:
        return bool(self._fields(column))

    def leaves_room_for(self, column: str) -> bool:
        """Whether a star over an undeclared table would hand on a column of this name."""
        providers = (p for w in self._writes if w.query for p in w.query.providers(column))
        return any(not provider.is_gap for provider in providers)

    def reads_own(self, column: str) -> bool:
        fields = self._behind(root for write in self._writes for root in _roots(write))
        return any(
            isinstance(f, Leaf) and (f.table.key, f.key) == (self._key, column) for f in fields
        )

    def formulas(self, column: str) -> frozenset[Hashable]:
        """One for each statement and branch that gives the column."""
        alternatives = self._script.formulas.alternatives
        found = {each for _, field in self._fields(column) for each in alternatives(field)}
        default = self.default(column)
        return frozenset([*found, *([wording.plain_words(default)] if default else [])])

    def values(self, column: str) -> tuple[Hashable, ...]:
        field = self._script.values.field
        return tuple((number, field(each)) for number, each in self._fields(column))

    def family(self, column: str) -> str:
        """Empty for a table with a declared type, or where it is not known."""
        fields = self._fields(column) if self.is_query else []
        return self._script.families.field(fields[0][1]) if fields else ""

    def default(self, column: str) -> str:
        options = self._options.get(column)
        return options.after("DEFAULT").until(*_NOT_OF_VALUES).text if options else ""

    def needs_value(self, column: str) -> bool:
        """Whether an INSERT that leaves the column out fails."""
        options = self._options.get(column)
        if options is None or options.has("DEFAULT", "GENERATED", "AS", "IDENTITY"):
            return False
        return bool(options.copy().before("NOT NULL").end < options.end) and not options.has(
            "AUTO_INCREMENT"
        )

    def leaves_out(self, column: str) -> bool:
        inserts = (w for w in self._writes if w.statement.has("INSERT") and w.assignments)
        return any(all(each.column.key != column for each in w.assignments) for w in inserts)

    @property
    def unfilled(self) -> list[int]:
        """How many values each INSERT gives that is short of its table's columns, or else 0."""
        return [len(write.assignments) if write.unfilled else 0 for write in self._writes]

    @property
    def widths(self) -> list[int]:
        return [len(write.assignments) for write in self._writes]

    @cached_property
    def faults(self) -> list[Fault]:
        found: list[Fault] = []
        for write in self._writes:
            found += self._script.faults.of(write, self._behind(_roots(write), whole_queries=True))
        return list(dict.fromkeys(found))

    @property
    def ctes(self) -> set[str]:
        trees = {id(root := q.node.root()): root for q in self._notes.selects.values()}
        return {cte.alias.lower() for tree in trees.values() for cte in tree.find_all(exp.CTE)}

    @property
    def calls(self) -> set[str]:
        """The functions that no dialect has, and so are the user's."""
        fields = self._behind(root for write in self._writes for root in _roots(write))
        nodes = (fed.node for field in fields for fed in self._notes.feeds.get(field, ()))
        return {call.name.lower() for node in nodes for call in node.find_all(exp.Anonymous)}

    def parts(self, column: str | None) -> list[Part]:
        """What a column is computed by, from the outside in; with none, what decides the rows."""
        if column is None:
            roots = [write.rows for write in self._writes if write.rows]
        else:
            roots = [field for _, field in self._fields(column)]
        parts = [part for field in self._behind(roots) for part in self._parts(field)]
        return list(dict.fromkeys(parts))

    def _fields(self, column: str) -> list[tuple[int, Field]]:
        found = []
        for number, write in enumerate(self._writes):
            own = [each.value for each in write.assignments if each.column.key == column]
            if write.query and column not in write.query.by_key and write.query.openings:
                own = [p.provide(column, column, False) for p in write.query.providers(column)]
            found += [(number, field) for field in own]
        return found

    def _behind(self, roots: Iterable[Field], whole_queries: bool = False) -> list[Field]:
        """With `whole_queries`, also the columns and orders of subqueries that nothing reads."""
        queue = list(dict.fromkeys(roots))
        seen = set(queue)
        for field in queue:
            sources = [link[0] for link in field.inputs]
            sources += self._rest_of_query(field) if whole_queries else ()
            queue += [source for source in dict.fromkeys(sources) if source not in seen]
            seen.update(sources)
        return queue

    def _rest_of_query(self, rows: Field) -> Iterator[Field]:
        yield from self._notes.stacks.get(rows, ())
        if query := self._notes.selects.get(rows):
            yield from query.relation.columns
        if (query := self._notes.orderings.get(rows)) and query.relation.order:
            yield query.relation.order

    def _parts(self, field: Field) -> Iterator[Part]:
        notes, script = self._notes, self._script
        for operation in notes.operations.get(field, ()):
            text = operation.key.upper() + ("" if operation.args.get("distinct") else " ALL")
            yield Part("union", text, text, self._line(operation.expression))
        nodes: list[tuple[str, exp.Expr | None]]
        if query := notes.selects.get(field) or notes.orderings.get(field):
            is_order = script.values.rows.is_order(field)
            nodes = [("limit", query.node.args.get("order"))] if is_order else _clauses(query.node)
        else:
            feeds = notes.feeds.get(field, ())
            nodes = [("expression" if field.key else "filter", fed.node) for fed in feeds]
        for kind, node in nodes:
            if node is not None:
                yield Part(kind, script.values.node(node), self._shown(node), self._line(node))

    def _shown(self, node: exp.Expr) -> str:
        """A subquery in FROM has parts of its own."""
        item = node.this if isinstance(node, exp.Join) else node
        if id(item) in self._notes.items and isinstance(item, exp.Subquery):
            return self._script.shown(node).replace(self._script.shown(item.this), "…")
        return self._script.shown(node)

    def _line(self, node: exp.Expr) -> int:
        starts = (each.meta_get("start") for each in node.dfs())
        start = next((each for each in starts if each is not None), None)
        holders = (w.statement for w in self._writes if _holds(w.statement, start))
        statement = next(holders, None)
        return (
            statement.passage.place(statement.passage.base + start).line
            if statement and start is not None
            else 0
        )


def _roots(write: Written) -> list[Field]:
    return [*filter(None, [write.rows]), *(each.value for each in write.assignments)]


def _holds(statement: Cursor, start: int | None) -> bool:
    tokens = statement.tokens
    return start is not None and bool(tokens) and tokens[0].start <= start <= tokens[-1].end


def _clauses(query: exp.Expr) -> list[tuple[str, exp.Expr | None]]:
    args = query.args
    found: list[tuple[str, exp.Expr | None]] = [
        ("source", f.this) for f in [args.get("from_")] if f
    ]
    found += [("join", each) for name in ("joins", "laterals") for each in args.get(name) or ()]
    for kind, names in _CLAUSES.items():
        for clause in (args[name] for name in names if isinstance(args.get(name), exp.Expr)):
            nodes = operands(clause.this, exp.And) if kind == "filter" else [clause]
            found += [(kind, node) for node in nodes]
    return found
