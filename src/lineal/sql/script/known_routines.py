"""The procedures, functions and triggers that a script can call: its own, and other files'."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from lineal.model.jobs import Routine
from lineal.sql.cursor import Cursor, Part
from lineal.sql.inputs import Text
from lineal.sql.naming import could_be_same, dotted
from lineal.sql.positions import Lines
from lineal.sql.script.nodes import RoutineNode, Simple
from lineal.sql.script.reading import Stretch, read
from lineal.sql.session import Session
from lineal.sql.state import Variable
from lineal.sql.tables import Table

SQL_LANGUAGES = ("", "SQL", "PLPGSQL")


@dataclass(slots=True, eq=False)
class Known:
    """A routine, with the session's defaults where it was defined. A trigger has a `table`."""

    name: str
    parts: list[Part]
    node: RoutineNode
    database: Part | None
    search_path: list[Part]
    # Those of the package or block around it, which it can read and set.
    variables: dict[str, Variable] = field(default_factory=dict)
    table: Table | None = None
    is_nested: bool = False
    foreign: bool = False
    has_run: bool = False
    # For a trigger that only calls a function: that function, which may be renamed later.
    function: Known | None = None

    @property
    def leaf(self) -> str:
        return self.parts[-1].text.lower()

    @property
    def source(self) -> str:
        whole = self.node.whole
        tokens = whole.passage.tokens
        return whole.passage.text[
            whole.token.start : tokens[min(whole.end, len(tokens)) - 1].end + 1
        ]

    def is_called(self, parts: Sequence[Part]) -> bool:
        return could_be_same(self.name, dotted(parts))


class KnownRoutines:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._by_leaf: dict[str, list[Known]] = {}

    def __iter__(self) -> Iterator[Known]:
        return (known for group in self._by_leaf.values() for known in group)

    def add(self, known: Known) -> None:
        kept = [
            other for other in self._by_leaf.get(known.leaf, ()) if not self._replaces(known, other)
        ]
        self._by_leaf[known.leaf] = [*kept, known]
        if known.node.kind in ("procedure", "function") and not self._session.frame.quiet:
            self._offer(known)
        elif known.table is not None and (called := _called_function(known.node)):
            known.function = next(iter(self._named(called, triggers=False)), None)

    def _replaces(self, known: Known, other: Known) -> bool:
        if known.name.lower() != other.name.lower() or known.table is not other.table:
            return False
        overloads = self._session.language.overloads_routines
        return not overloads or _signature(known.node) == _signature(other.node)

    def _offer(self, known: Known) -> None:
        file, line, column, _ = self._session.evidence.place(known.node.whole.at)
        self._session.routine_leaves.add(known.leaf)
        text = " " * (column - 1) + known.source
        self._session.ledger.routines[known.name] = Routine(known.name, text, file, line)

    def _remove(self, known: Known) -> None:
        self._by_leaf[known.leaf].remove(known)
        if not any(other.name == known.name for other in self._by_leaf[known.leaf]):
            self._session.ledger.routines.pop(known.name, None)

    def _named(self, parts: Sequence[Part], triggers: bool) -> list[Known]:
        return [
            known
            for known in self._by_leaf.get(parts[-1].text.lower(), ())
            if known.is_called(parts) and (known.node.kind == "trigger") == triggers
        ]

    def find(self, parts: Sequence[Part], arguments: int) -> Known | None:
        """One in the caller's own schema or package is preferred, then one that fits the call."""
        beside = [*self._session.frame.owner[:-1], *parts]
        return max(
            self._named(parts, triggers=False) or self._load(parts),
            key=lambda known: (known.is_called(beside), len(known.node.parameters) == arguments),
            default=None,
        )

    def _load(self, parts: Sequence[Part]) -> list[Known]:
        name, loaded = dotted(parts), []
        for routine in self._session.schemas.routines(parts[-1].text):
            if could_be_same(routine.name, name):
                lines = Lines(Text(routine.file, routine.text, first_line=routine.line))
                nodes = read(self._session, Stretch(routine.text, lines))
                loaded += [self._foreign(routine, n) for n in nodes if isinstance(n, RoutineNode)]
        self._by_leaf.setdefault(parts[-1].text.lower(), []).extend(loaded)
        return loaded

    def _foreign(self, routine: Routine, node: RoutineNode) -> Known:
        """The parts that its file's defaults added to its name say what those defaults were."""
        naming = self._session.naming
        parts = [Part(text) for text in routine.name.split(".")]
        added = parts[: -len(node.name)] if node.whole.word in ("CREATE", "ALTER") else []
        database, search_path = naming.configured
        if added and len(parts) == 3:
            database = added.pop(0)
        known = Known(routine.name, parts, node, database, added or search_path)
        known.foreign = known.has_run = True
        return known

    def drop(self, kind: str, cursor: Cursor) -> None:
        """The cursor is past the kind of routine. A DROP inside a procedure may never run."""
        if self._session.frame.job is not None:
            return
        cursor.take("IF EXISTS")
        cascades = cursor.has("CASCADE")
        for item in cursor.items():
            for known in self._meant(item, triggers=kind in ("TRIGGER", "RULE")):
                self._remove(known)
                for trigger in (
                    [each for each in self if each.function is known] if cascades else ()
                ):
                    self._remove(trigger)

    def drop_schema(self, schema: Part) -> None:
        """With its functions go the triggers that call them."""
        for known in list(self):
            owners = (known.function or known).parts[-2:-1]
            if any(owner.text.lower() == schema.text.lower() for owner in owners):
                self._remove(known)

    def alter(self, cursor: Cursor) -> None:
        """The cursor is past the kind of routine."""
        cursor.take("IF EXISTS")
        if not (new := cursor.after("RENAME TO")):
            return
        leaf = new.name()[-1]
        named = cursor.until("RENAME")
        for known in self._meant(named, triggers=named.has("ON")):
            self._remove(known)
            known.parts = [*known.parts[:-1], leaf]
            known.name = self._session.naming.default(known.parts).text
            self._by_leaf.setdefault(known.leaf, []).append(known)
            if known.node.kind != "trigger":
                self._offer(known)

    def _meant(self, item: Cursor, triggers: bool) -> list[Known]:
        """Those that `name [(types)] [ON table]` stands for."""
        found = self._named(self._session.naming.split(item.name()), triggers)
        if item.word == "(" and len(found) > 1:
            count = len(item.group().items())
            return [known for known in found if len(known.node.parameters) == count]
        if item.take("ON") and not item.sees("DATABASE", "ALL SERVER"):
            table = self._session.tables.existing(item.name())
            return [known for known in found if known.table is table]
        return found


def _signature(node: RoutineNode) -> list[str]:
    return [
        parameter.copy().until("DEFAULT", "=", ":=").text.lower() for parameter in node.parameters
    ]


def _called_function(trigger: RoutineNode) -> list[Part] | None:
    body = trigger.body[0] if trigger.body else None
    call = body.tokens.copy() if isinstance(body, Simple) else None
    return call.name() if call and call.take("EXECUTE FUNCTION", "EXECUTE PROCEDURE") else None
