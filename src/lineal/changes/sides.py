"""One of the two states of a graph that are compared."""

from collections.abc import Hashable, Iterator, Set
from functools import cache
from typing import NamedTuple

from lineal.changes.making import Making
from lineal.changes.stored_schemas import StoredSchemas
from lineal.changes.texts import may_write
from lineal.graph.records import Namer
from lineal.model.datasets import Authority, Dataset
from lineal.model.edges import ColumnEdge, DatasetEdge, Learnt
from lineal.model.facts import Definition, Facts
from lineal.model.merging import merge_claims
from lineal.model.names import DatasetKey, OriginId
from lineal.model.problems import Problem
from lineal.scan.workers import resolve_definition
from lineal.sql.ddl_notes import DdlNote
from lineal.sql.logic.families import family_of_type
from lineal.sql.logic.study import Logic, logic_of
from lineal.sql.session import Session
from lineal.store.snapshot import Snapshot

CODE_READERS = ("sql", "dbt", "virtual")
_WITH_SQL = (*CODE_READERS, "database")

Place = tuple[DatasetKey, str]


class Whereabouts(NamedTuple):
    """Where a statement is."""

    origin: OriginId
    file: str
    line: int


class Studied(NamedTuple):
    logic: dict[DatasetKey, Logic]
    facts: Facts
    sessions: list[Session]


def is_defined(dataset: Dataset | None) -> bool:
    return bool(dataset and dataset.authority and "dropped" not in dataset.attributes)


class Side:
    """Its keys are those of the later state, in which a name may have been linked to another.

    It is the `Names` of its own statements. `renames` has earlier names of datasets and columns.
    """

    def __init__(
        self,
        snapshot: Snapshot,
        later: Snapshot,
        changed: Set[OriginId],
        terms: dict[Hashable, int],
    ) -> None:
        self.snapshot = snapshot
        self.renames: dict[Place, Place] = {}
        self.changed_routines: set[str] = set()
        # The store's types of these may be older than their SQL.
        self.regraded: set[DatasetKey] = set()
        self.truncators: dict[DatasetKey, list[OriginId]] = {}
        self._later = later
        self._changed = changed
        self._terms = terms
        self._schemas = StoredSchemas(snapshot)
        self._files = Namer({}, snapshot.sources())
        self.key_of = cache(self._key_of)
        self.definition = cache(self._definition)
        self.studied = cache(self._studied)
        self.claims = cache(self._claims)
        self.dataset = cache(self._dataset)
        self.makers = cache(self._makers)
        self.making = cache(self._making)
        self.edges_into = cache(self._edges_into)

    def number(self, term: Hashable) -> int:
        return self._terms.setdefault(term, len(self._terms))

    def column(self, dataset: DatasetKey, column: str) -> Hashable:
        key = self.key_of(dataset)
        return self.renames.get((key, column)) or (self.renames.get((key, ""), (key,))[0], column)

    def routine(self, name: str) -> Hashable:
        return name in self.changed_routines

    def family(self, dataset: DatasetKey, column: str, declared: str) -> str:
        key = self.key_of(dataset)
        if (key in self.regraded or not declared) and self.making(key).is_query:
            return self.making(key).family(column)
        return family_of_type(declared)

    def file(self, file: str, origin: OriginId | None) -> str | None:
        return self._files.file(file, origin)

    def place(self, key: DatasetKey) -> tuple[str | None, int | None]:
        """Where the dataset is made, by preference in a file that has changed."""
        places = [(e.origin, e.file, e.line) for e in self.links_into(key)]
        places[:0] = [(o, c.file, c.line) for o, c in self.claims(key) if c.authority or c.fate]
        places += [(o, c.file, c.line) for o, c in self.claims(key) if c.alterations]
        places += [(o, o.key, 0) for o in self.truncators.get(key, ())]
        for origin, file, line in sorted(places, key=lambda each: each[0] not in self._changed):
            if file:
                return self.file(file, origin), line or None
        changed = (origin for origin, _ in self.claims(key) if origin in self._changed)
        return next((self.file(origin.key, origin) for origin in changed), None), None

    def links_into(self, key: DatasetKey) -> list[DatasetEdge]:
        return self.snapshot.dataset_edges("target", self.own_keys(key))

    def links_from(self, key: DatasetKey) -> list[DatasetEdge]:
        return self.snapshot.dataset_edges("source", self.own_keys(key))

    def edges_from(self, key: DatasetKey, column: str) -> list[ColumnEdge]:
        return self.snapshot.edges_of_columns("source", [(k, column) for k in self.own_keys(key)])

    def own_keys(self, key: DatasetKey) -> list[DatasetKey]:
        names = [key]
        if self._later is not self.snapshot and self._later.goes_by(names):
            names += [link.name for link in self._later.links(key)]
        return list(dict.fromkeys(self.snapshot.goes_by(names).values()))

    def problems(self, key: DatasetKey) -> list[Problem]:
        """A study finds more than a scan, which passes over rows of constants."""
        studied = [o for o in self.makers(key) if key in self.studied(o).logic]
        found = [p for o in studied for p in self.studied(o).facts.problems if p.dataset]
        stored = (p for p in self.snapshot.problems(self.own_keys(key)) if p.origin not in studied)
        return [*(p for p in found if self.key_of(p.dataset) == key), *stored]

    def ddl(self, origin: OriginId) -> list[tuple[DdlNote, Whereabouts]]:
        return [
            (note, Whereabouts(origin, *session.evidence.place(note.at)[:2]))
            for session in self.studied(origin).sessions[-1:]
            for note in session.ddl
        ]

    def is_code(self, origin: OriginId | None) -> bool:
        definition = origin and self.definition(origin)
        return bool(definition and definition.reader in CODE_READERS)

    def _key_of(self, name: DatasetKey) -> DatasetKey:
        name = self.snapshot.goes_by([name]).get(name, name)
        return self._later.goes_by([name]).get(name, name)

    def _definition(self, origin: OriginId) -> Definition | None:
        return next(iter(self.snapshot.definitions(*origin)), None)

    def _claims(self, key: DatasetKey) -> list[tuple[OriginId, Dataset]]:
        return [(origin, claim) for _, origin, claim in self.snapshot.claims(self.own_keys(key))]

    def _edges_into(self, key: DatasetKey) -> list[ColumnEdge]:
        return self.snapshot.column_edges("target", self.own_keys(key))

    def _dataset(self, key: DatasetKey) -> Dataset | None:
        """Changed code is graded by what it would make, although a live catalog outranks it."""
        found = next(iter(self.snapshot.datasets(self.own_keys(key), columns=True).values()), None)
        if found is not None and found.rivals and found.kind == "view":
            own = [
                claim for o, claim in self.claims(key) if o in self._changed or not claim.authority
            ]
            return merge_claims(own) if any(claim.authority for claim in own) else found
        if found is None or found.authority is not Authority.LIVE_CATALOG:
            return found
        live = {o for o, claim in self.claims(key) if claim.authority is Authority.LIVE_CATALOG}
        others = [(origin, claim) for origin, claim in self.claims(key) if origin not in live]
        is_recoded = any(o in self._changed and c.authority is Authority.CODE for o, c in others)
        is_pinned = is_recoded and self._changed.isdisjoint(live)
        return merge_claims([claim for _, claim in others]) if is_pinned else found

    def _makers(self, key: DatasetKey) -> list[OriginId]:
        """What runs and catalogs show of the same code is left out, unless it has changed."""
        writers = {link.origin for link in self.links_into(key) if link.learnt != Learnt.MANUAL}
        found = [
            origin
            for origin, claim in self.claims(key)
            if claim.authority
            or claim.alterations
            or claim.fate
            or origin in writers
            or self._may_write(origin, key)
        ]
        found += [origin for origin in self.truncators.get(key, ()) if origin not in found]
        own = [origin for origin in found if origin in self._changed or self.is_code(origin)]
        return own if any(map(self.is_code, own)) else found

    def _may_write(self, origin: OriginId, key: DatasetKey) -> bool:
        """A statement that writes only constants leaves no edge."""
        definition = self.definition(origin)
        is_likely = definition is not None and may_write(definition, key.leaf)
        return is_likely and key in self.studied(origin).logic

    def _studied(self, origin: OriginId) -> Studied:
        definition = self.definition(origin)
        sessions: list[Session] = []
        if definition is None or definition.reader not in _WITH_SQL:
            return Studied({}, Facts(), sessions)
        facts = resolve_definition(definition, self._schemas.view(origin, sessions))
        # A semantic model's formulas are resolved under other names than its columns have.
        found = {} if definition.content.get("formulas") else logic_of(sessions, self)
        return Studied({self.key_of(key): logic for key, logic in found.items()}, facts, sessions)

    def _making(self, key: DatasetKey) -> Making:
        makers = self.makers(key)
        logics = {o: logic for o in makers if (logic := self.studied(o).logic.get(key))}
        others = set(makers) - logics.keys()
        own = [*self._inherited(key, makers), *logics.values()]
        changes = (each for _, claim in self.claims(key) for each in claim.alterations)
        earlier = {c.column.key: c.key for c in changes if c.column and c.action == "rename"}
        if not others:
            return Making(own, (), (), self.column, earlier)

        def is_theirs(edge: ColumnEdge | DatasetEdge) -> bool:
            return edge.origin in others and edge.learnt != Learnt.MANUAL

        edges = [edge for edge in self.edges_into(key) if is_theirs(edge)]
        links = [link for link in self.links_into(key) if is_theirs(link)]
        return Making(own, edges, links, self.column, earlier)

    def _inherited(self, key: DatasetKey, makers: list[OriginId]) -> Iterator[Logic]:
        """What other files say of it under the name that it was renamed from."""
        sessions = (each for origin in makers for each in self.studied(origin).sessions[-1:])
        for table in (each for session in sessions for each in session.tables.every):
            if table.key == key and table.renamed and not table.authority:
                was = self.key_of(table.first_key)
                origins = () if is_defined(self.dataset(was)) else self.makers(was)
                yield from filter(None, (self.studied(o).logic.get(was) for o in origins))
