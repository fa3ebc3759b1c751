"""How a dataset was defined at each revision, in code and in a live catalog."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from lineal.changes.rollback_records import Side
from lineal.changes.scripts import Script
from lineal.graph.lookup import Found, find
from lineal.model.errors import LinealError, NameLookupError
from lineal.model.facts import EVENTS_SOURCE, MANUAL_SOURCE, Definition
from lineal.model.names import OriginId, has_suffix, leaf_of
from lineal.model.queries import QUERIES_SOURCE
from lineal.sources.unreadable import UNREADABLE
from lineal.store.pasts import Pasts, Period, at
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import FOREVER

_NO_DEFINITIONS = (EVENTS_SOURCE, QUERIES_SOURCE, MANUAL_SOURCE)


class Part(NamedTuple):
    """What one origin contributes. `files` count from its source's folder."""

    origin: OriginId
    definition: Definition
    text: str
    files: tuple[str, ...] = ()

    @property
    def side(self) -> Side:
        return "catalog" if self.definition.reader == "database" else "code"


class State(NamedTuple):
    """From `revision` on. With no parts, the definition had been removed."""

    revision: int
    side: Side
    parts: list[Part]

    @property
    def text(self) -> str | None:
        return "\n\n".join(part.text for part in self.parts) or None


class Timeline:
    def __init__(self, snapshot: Snapshot, name: str, source: str | None = None) -> None:
        self.snapshot = snapshot
        seen, found = _found(snapshot, name)
        self.dataset = found.dataset
        key, pasts = self.dataset.key, Pasts(snapshot)
        self.keys = {key, *(link.name for link in seen.links(key))}
        makers = {
            o: p for o, p in pasts.makers(self.keys).items() if o.source not in _NO_DEFINITIONS
        }
        sources = sorted({origin.source for origin in makers})
        if source is not None and source not in sources:
            message = f"That source has never defined {self.dataset.name}."
            raise NameLookupError(message, "These have:" if sources else "None has.", sources)
        self._makers = {o: periods for o, periods in makers.items() if source in (None, o.source)}
        self._definitions = pasts.definitions(self._makers)
        self._names = {p.body.lower() for periods in self._makers.values() for p in periods}
        self._names.add(self.dataset.name.lower())
        namesakes = {other.name.lower() for other in seen.spellings(leaf_of(key.name))}
        self._namesakes = namesakes - self._names
        self._parts: dict[tuple[OriginId, int, bool], Part | None] = {}
        self.states = sorted([*self._states("catalog"), *self._states("code")], key=_when)

    def state(self, side: Side, revision: int) -> State:
        parts = (self._part(origin, revision) for origin in self._definitions)
        return State(revision, side, [part for part in parts if part and part.side == side])

    def definition(self, origin: OriginId) -> Definition | None:
        """As it is now, whether or not it still defines the dataset."""
        period = self._readable(origin, self.snapshot.revision)
        return period.definition if period else None

    def script(self, definition: Definition, text: str) -> Script:
        return Script(text, definition.content["settings"].get("dialect", ""), self._means)

    def _means(self, written: str) -> bool:
        return written not in self._namesakes and any(has_suffix(n, written) for n in self._names)

    def _states(self, side: Side) -> Iterator[State]:
        """Text that only moved to another file is no new state."""
        periods = (
            p for each in (self._definitions, self._makers) for ps in each.values() for p in ps
        )
        last: list[str] = []
        for revision in sorted({n for period in periods for n in period[:2]} - {FOREVER}):
            state = self.state(side, revision)
            if (texts := sorted(part.text for part in state.parts)) != last:
                yield state
            last = texts

    def _readable(self, origin: OriginId, revision: int) -> Period | None:
        periods = self._definitions[origin]
        if at(periods, revision) is None:
            return None
        earlier = (period for period in reversed(periods) if period.since <= revision)
        return next((p for p in earlier if p.definition.reader != UNREADABLE), None)

    def _part(self, origin: OriginId, revision: int) -> Part | None:
        if (period := at(self._definitions[origin], revision)) is None:
            return None
        key = origin, period.since, at(self._makers[origin], revision) is not None
        if key not in self._parts:
            readable = self._readable(origin, revision)
            self._parts[key] = readable and self._read(origin, readable.definition, key[2])
        return self._parts[key]

    def _read(self, origin: OriginId, definition: Definition, makes_it: bool) -> Part | None:
        content = definition.content
        if definition.reader == "sql":
            return self._in_sql(origin, definition, makes_it)
        if definition.reader == "virtual":
            return Part(origin, definition, content["texts"][0][1]) if makes_it else None
        if definition.reader == "dbt" and "code" in content and content["resource"] != "test":
            template = content["code"].get("template", "").strip()
            return Part(origin, definition, template, (content["file"],)) if template else None
        if definition.reader == "database" and content["object"]["type"] == "Relation":
            is_it = content["object"]["name"][-1].lower() == leaf_of(self.dataset.name)
            is_it = is_it or ".".join(content["object"]["name"]).lower() in self._names
            return Part(origin, definition, _catalog_text(content["object"])) if is_it else None
        return None

    def _in_sql(self, origin: OriginId, definition: Definition, makes_it: bool) -> Part | None:
        texts: Sequence[Sequence[str]] = definition.content["texts"]
        own = {file: self.script(definition, sql).statements for file, sql in texts}
        text = "\n\n".join(f"{each};" for statements in own.values() for each in statements)
        if text:
            return Part(origin, definition, text, tuple(file for file in own if own[file]))
        # A bare query, or statements that cannot be told apart.
        whole = "\n\n".join(sql.strip() for _, sql in texts)
        return Part(origin, definition, whole, tuple(own)) if makes_it and whole else None


def _when(state: State) -> int:
    return state.revision


def _catalog_text(relation: dict[str, Any]) -> str:
    columns = (f"{c['name']} {c.get('type', '')}".strip() for c in relation.get("columns", ()))
    return relation.get("sql") or "(\n  " + ",\n  ".join(columns) + "\n)"


def _found(snapshot: Snapshot, name: str) -> tuple[Snapshot, Found]:
    """A dropped dataset is looked up at the last revision that had it. It outranks a column."""
    failure: LinealError | None = None
    leaf = leaf_of(name.partition(" in ")[0].strip()).strip('"`[]')
    for revision in (snapshot.revision, *Pasts(snapshot).last_seen(leaf)):
        seen = snapshot.at(revision)
        try:
            found = find(seen, name)
        except NameLookupError as error:
            if "could mean" in error.message and seen.spellings(leaf):
                raise
            failure = failure or error
            continue
        if found.column is None:
            return seen, found
        hint = f"Name its dataset, {found.dataset.name}."
        failure = failure or LinealError(f"{found.name} is a column.", hint)
    assert failure is not None
    raise failure
