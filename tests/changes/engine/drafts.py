"""SQL with slots in it, and the edits that fill them otherwise."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count, pairwise

TYPES = {"i": "integer", "n": "decimal(10, 2)", "s": "varchar"}


@dataclass
class Column:
    """`type` is a key of TYPES."""

    name: str
    type: str


@dataclass
class Relation:
    """The first column is the key. The slot `tail` takes one more, written as `addition`."""

    sql: str
    columns: list
    tail: str
    addition: str = ", 2 as {}"

    @property
    def names(self):
        return [column.name for column in self.columns]


class Draft:
    def __init__(self, random, dialect):
        self.random, self.dialect = random, dialect
        self.files, self.slots, self.relations, self.tables = {}, {}, [], []
        self.edits = defaultdict(list)
        self.items = {}
        self._numbers = count(1)

    def name(self, prefix):
        """No name is used twice, so replacing it everywhere is a rename that readers follow."""
        return f"{prefix}{next(self._numbers)}"

    def chance(self, share):
        return self.random.random() < share

    def slot(self, text="", **alternatives):
        slot = f"⟦{len(self.slots)}⟧"
        self.slots[slot] = text
        for kind, alternative in alternatives.items():
            self.offer(kind, {slot: alternative})
        return slot

    def offer(self, kind, edit):
        self.edits[kind].append(edit)

    def either(self, kind, *texts):
        first, second = self.random.sample(texts, 2)
        return self.slot(first, **{kind: second})

    def optional(self, kind, text, share):
        present = self.chance(share)
        return self.slot(text * present, **{kind: text * (not present)})

    def offer_column(self, kind, relation, name):
        if name not in relation.names:
            self.offer(kind, {relation.tail: relation.addition.format(name)})

    def offer_swaps(self, kind, slots):
        for one, other in pairwise(slots):
            self.offer(kind, {one: self.slots[other], other: self.slots[one]})

    def listed(self, items):
        """Items after the key, each of which can be dropped or change places with the next."""
        slots = [self.slot(f", {sql}", drop_column="") for sql, _ in items]
        self.items |= {slot: name for slot, (_, name) in zip(slots, items, strict=True)}
        self.offer_swaps("reorder_columns", slots)
        return "".join(slots)

    def filled(self, text, edit):
        return re.sub(r"⟦\d+⟧", lambda m: self.filled(edit.get(m[0], self.slots[m[0]]), edit), text)

    def written(self, edit):
        files = {name: self.filled(text, edit) for name, text in self.files.items()}
        return {
            name: text.replace("with select", "select").replace("), select", ") select")
            for name, text in files.items()
        }
