"""From the key to the subject's rows everywhere: up to copies, across by reference, and down."""

import re
from collections.abc import Iterator
from functools import cache

from lineal.governance.erasure.following import Following
from lineal.governance.erasure.holdings import ROWS, Holdings, Level
from lineal.governance.erasure.keys import Key, Lookup, Marks
from lineal.governance.erasure.lineage import Lineage
from lineal.governance.erasure.ordering import flow_groups
from lineal.governance.erasure.seeding import Seed, Seeding
from lineal.governance.erasure.statements import Statements
from lineal.governance.erasure.storage import WITH_ROWS, is_apart, is_remade
from lineal.governance.erasure.ties import Tie, Ties, stems
from lineal.graph.tags.carrying import tags_on
from lineal.graph.tags.spelling import is_personal
from lineal.model.edges import ColumnEdge
from lineal.model.names import DatasetKey
from lineal.sql.logic.copies import Copy
from lineal.store.snapshot import Snapshot

MOST_PLACES = 5_000
_ROUNDS_OF_A_CYCLE = 3
_PERSONAL_NAME = re.compile(r"mail|name|phone|address|birth|ssn|passport|iban|(^|_)ip(_|$)", re.I)
_NO_TEXT = re.compile(r"date|time|bool|u?(tiny|small|big)?int|numeric|decimal|number|double", re.I)


class Search:
    """Each new key can show a new reference, so it goes round until none does."""

    def __init__(self, snapshot: Snapshot, root: DatasetKey, column: str) -> None:
        self.root, self.column, self.lineage = root, column, Lineage(snapshot)
        self.statements = Statements(self.lineage)
        self.ties = Ties(self.lineage, self.statements)
        self.marks: dict[DatasetKey, Marks] = {}
        self.seeding = Seeding(self.lineage, self.statements, self.ties, self.marks)
        self.seeds = self.seeding.seeds
        self._keyed: set[tuple[DatasetKey, str]] = set()
        self._tags = cache(lambda key: tags_on(snapshot, [key]))
        self.seeding.state(root, Key(column), Seed("It has the key.", False))
        while True:
            below, self.is_cut = self.lineage.below(self.seeds, MOST_PLACES)
            self.reach = [key for group in flow_groups(self.lineage, below) for key in group]
            self.holdings = self.holdings_of(with_past=True)
            self._mark_all()
            if self._keyed.isdisjoint(self.holdings.keyless) and not self._add_references():
                break

    def holdings_of(self, with_past: bool) -> Holdings:
        levels = {key: seed.level for key, seed in self.seeds.items()}
        keyed = {key for key, column in self._keyed if column == ROWS}
        return Holdings(
            self.lineage, levels, self.reach, self._is_label, keyed, with_past=with_past
        )

    def _is_label(self, edge: ColumnEdge) -> bool:
        copies = self.statements.copies(edge.target, edge.target_column)
        own = [copy.is_grouped for copy in copies if copy[1:3] == edge[:2]]
        return bool(own) and all(own) and not self._is_telling(*edge[:2])

    def _is_telling(self, key: DatasetKey, column: str) -> bool:
        """Whether a value of it can single a person out."""
        own = self.lineage.column(key, column)
        is_own_text = self.seeding.is_subject(key) and not _NO_TEXT.match(own.type)
        if (key, column) in self._keyed or is_own_text or _PERSONAL_NAME.search(own.name):
            return True
        return any(is_personal(each.tag) for each in self._tags(key).get((key, column), ()))

    def _mark_all(self) -> None:
        self.marks.clear()
        personal = [key for key in self.reach if self.holdings.of(key) > Level.AGGREGATES]
        for group in flow_groups(self.lineage, personal):
            for key in group * min(len(group), _ROUNDS_OF_A_CYCLE):
                self.marks[key] = self._marks(key)
                self._keyed.update((key, each.column) for each in self.marks[key].sound)
                # A measure beside a key is still worked out over whatever a chart asks for.
                if self.marks[key].sound and self.lineage.dataset(key).kind in WITH_ROWS:
                    self._keyed.add((key, ROWS))

    def _marks(self, key: DatasetKey) -> Marks:
        with_past = not is_remade(self.lineage, key)
        kept = [w.copying for w in self.statements.writes(key) if with_past or w.is_current]
        stated = self.seeding.stated[key]
        following = Following(self.lineage, self.holdings, self.marks, key, stated)
        marks = following.marks(kept, with_past)
        if key in self.seeds and not marks.strands:
            marks.strands.append(frozenset())
        for lookup in list(self._own_ids(key, marks)) if any(marks.strands) else ():
            own = Key(lookup.column, lookup=lookup)
            marks.sound = {each for each in marks.sound if each.column != own.column} | {own}
            rest = ({k for k in strand if k.column != own.column} for strand in marks.strands)
            marks.strands = [frozenset(keys | {own} if keys else ()) for keys in rest]
        return marks

    def _own_ids(self, key: DatasetKey, marks: Marks) -> Iterator[Lookup]:
        """The columns by which copies of its rows can be found, where they lack the key.

        They are looked up in the first table of each system, which no filter has thinned out, or
        in a table of record, which may have rows that its sources have lost or never had.
        """
        emails = {f"{stem}_email" for stem in stems(key)} | {"email", "e_mail", "email_address"}
        keyed = {each.column for each in self.seeding.stated[key]}
        keyed |= {each.column for each in marks.sound if each.lookup is None}
        is_anchor = key == self.root or key in self.ties.parents
        is_record = is_anchor and self._keeps_rows(key)
        for column in (each.key for each in self.lineage.dataset(key).columns):
            copies = [c for c in self.statements.copies(key, column) if c.column]
            is_first = is_record or all(is_apart(self.lineage, key, copy.table) for copy in copies)
            is_own = is_first if key in self.seeds else all(c.recipe is None for c in copies)
            if is_own and column not in keyed and self.ties.is_id(key, column):
                yield Lookup(key, column)
            elif is_own and column not in keyed and column.lower() in emails:
                yield from [Lookup(key, column, True)] if self.seeding.is_subject(key) else ()

    def _keeps_rows(self, key: DatasetKey) -> bool:
        dataset = self.lineage.dataset(key)
        return "dbt_id" not in dataset.attributes and not is_remade(self.lineage, key)

    def _add_references(self) -> bool:
        before = self.seeding.size
        self.ties.look_around([key for key, marks in self.marks.items() if marks.sound])
        for tie in self.ties.found:
            one, other = tie.equated[:2]
            self._refer(tie, one, other)
            self._refer(tie, other, one)
        if self.seeding.size == before:
            self._add_unfollowed()
        return self.seeding.size != before

    def _add_unfollowed(self) -> None:
        for each in self.ties.declared:
            if each.parent and each.parent in self.seeds and each.table not in self.marks:
                reason = f"It has a foreign key to {self.lineage.name(each.parent)}."
                note = "No single column of that foreign key is known to name the subject's rows."
                self.seeding.add(each.table, each.columns[0], Seed(reason, True), note)

    def _refer(self, tie: Tie, known: Copy, other: Copy) -> None:
        """Where one side of an equality is a key, so is the other."""
        own, far = (self.marks.get(each.table, Marks()).sound for each in (known, other))
        if other.recipe is None or any(key.column == other.column for key in far):
            return
        if other.table in tie.equated.stacked and self.ties.is_id(other.table, other.column):
            return
        met = (key.through(known.recipe) for key in own if key.column == known.column)
        for key in sorted(filter(None, met), key=lambda key: key.rank):
            names = (self.lineage.name(each.table, each.column) for each in (other, known))
            seed = Seed(f"{' = '.join(names)}, from {tie.how}.", True)
            if other.table in tie.equated.picked and other.table != known.table:
                note = "A type column says what its reference means, so no SQL is given for it."
                self.seeding.add(other.table, other.column, seed, note)
            else:
                self.seeding.state(other.table, key.behind(other.recipe, other.column), seed)
