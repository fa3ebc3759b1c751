"""Narrows a search to the datasets that the index allows, and tries those on a snapshot."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, islice
from operator import and_, or_

import sqlalchemy as sa

from lineal.model.datasets import Column, Dataset
from lineal.model.jobs import Job
from lineal.model.names import leaf_of
from lineal.store import schema
from lineal.store.rows import column_of, dataset_of
from lineal.store.search_index import Field, Flag, are_few, candidates_of, grams_of, members, whole
from lineal.store.snapshot import Snapshot

_EVERY = -1
_LIKELY = 100
_LONGEST_COMPARED = 80
_FLAGS = (Flag.DATASET, Flag.ENDORSED, Flag.DEPRECATED)
_NAMES = (Field.LEAF, Field.COLUMN, Field.JOB)
_TEXTS = (Field.DATASET_TEXT, Field.COLUMN, Field.COLUMN_TEXT)


def _recalled(snapshot: Snapshot, grams: Collection[str]) -> dict[str, int]:
    def read(missing: list[str]) -> list[tuple[str, int]]:
        return list(candidates_of(snapshot.tables.connection, missing).items())

    return dict(snapshot.remembered_of("grams", grams, read))


class Candidates:
    """For words in lower case. Each candidate is the number of a dataset's name, or a job's origin.

    The lists go by rank, as far as the index can tell: a name, a part of one, a tag, the rest.
    """

    def __init__(self, snapshot: Snapshot, words: Sequence[str]) -> None:
        self._snapshot, self._words = snapshot, words
        self._pieces = [piece for word in words for piece in word.split(".")]
        leaves = [leaf_of(word) for word in words]
        sought = [
            *((Field.FLAG, flag) for flag in _FLAGS),
            *((field, piece) for field in _TEXTS for piece in self._pieces),
            *((field, leaf) for field in _NAMES for leaf in (*leaves, *map(whole, leaves))),
            *((f, word) for f in (Field.DATASET_TEXT, Field.TAG, Field.JOB) for word in words),
        ]
        grams = {gram for each in sought for gram in grams_of(*each)}
        self._bits = _recalled(snapshot, grams)
        self.are_few = are_few(self._having(Field.FLAG, Flag.DATASET))
        datasets = self._all(Field.DATASET_TEXT, words)
        columns, tagged = self._with_columns(leaves), self._any(Field.TAG, words)
        self.datasets = self._ranked(datasets, Field.LEAF, leaves, tagged)
        noted = self._any(Field.COLUMN_TEXT, leaves)
        self.columns = self._ranked(columns, Field.COLUMN, leaves, noted)
        self.columns[0] &= reduce(or_, map(self._with_column_named, leaves))
        self.jobs = self._ranked(self._all(Field.JOB, words), Field.JOB, leaves, 0)

    def _having(self, field: Field, text: str) -> int:
        return reduce(and_, map(self._bits.__getitem__, grams_of(field, text)), _EVERY)

    def _all(self, field: Field, texts: Iterable[str]) -> int:
        return reduce(and_, (self._having(field, text) for text in texts))

    def _any(self, field: Field, texts: Iterable[str]) -> int:
        return reduce(or_, (self._having(field, text) for text in texts))

    def _with_columns(self, leaves: list[str]) -> int:
        found = self._any(Field.COLUMN, leaves) | self._any(Field.COLUMN_TEXT, leaves)
        for piece in self._pieces:
            found &= reduce(or_, (self._having(field, piece) for field in _TEXTS))
        return found & self._having(Field.FLAG, Flag.DATASET)

    def _with_column_named(self, leaf: str) -> int:
        """The other words cannot be in that column's name, though its neighbours' may have them."""
        found = self._having(Field.COLUMN, whole(leaf))
        for piece in (piece for piece in self._pieces if piece not in leaf):
            found &= self._having(Field.DATASET_TEXT, piece) | self._having(
                Field.COLUMN_TEXT, piece
            )
        return found

    def _ranked(self, found: int, name: Field, leaves: list[str], tagged: int) -> list[int]:
        ranks = self._any(name, map(whole, leaves)), self._any(name, leaves), tagged, _EVERY
        return [found & rank for rank in ranks]

    def in_order(self, bits: int) -> Iterator[int]:
        """The endorsed first and the deprecated last."""
        first, last = (self._having(Field.FLAG, f) for f in (Flag.ENDORSED, Flag.DEPRECATED))
        parts = bits & first, bits & ~first & ~last, bits & ~first & last
        return chain.from_iterable(map(members, parts))

    def datasets_among(self, numbers: Collection[int]) -> list[Dataset]:
        """Those that have every word."""
        tables = self._snapshot.tables
        own = tables.at_revision(schema.datasets).c
        fit = (own.search.contains(word, autoescape=True) for word in self._words)
        rows = tables.select_in(sa.select(own.body).where(*fit), own.name_id, numbers)
        return [dataset_of(body) for (body,) in rows]

    def columns_among(self, numbers: Collection[int]) -> list[tuple[Dataset, list[Column]]]:
        """Those that have a word themselves, and every word with their dataset's name."""
        tables = self._snapshot.tables
        own = tables.at_revision(schema.columns).c
        text = own.lower + " " + own.search
        fit = (text.contains(leaf_of(word), autoescape=True) for word in self._words)
        query = sa.select(*own[*schema.columns.fields]).where(sa.not_(own.missing), sa.or_(*fit))
        rows = tables.select_in(query, own.name_id, numbers)
        keys = self._snapshot.keys_of({row[0] for row in rows})
        datasets = self._snapshot.datasets(keys.values())
        names = {number: datasets[key].name.lower() for number, key in keys.items()}
        found: dict[int, list[Column]] = {}
        for row in rows:
            if all(map(f"{names[row[0]]}.{row[9]} {row[10]}".__contains__, self._words)):
                found.setdefault(row[0], []).append(column_of(row))
        return [(datasets[keys[number]], columns) for number, columns in found.items()]

    def jobs_among(self, origins: Collection[int]) -> list[Job]:
        jobs = (job for job in self._snapshot.jobs_of(origins) if job.kind != "sql")
        return [job for job in jobs if all(word in job.name.lower() for word in self._words)]


def flagged_with(snapshot: Snapshot, flag: Flag, words: Sequence[str]) -> list[Dataset]:
    """At least the datasets that have the flag, and each of the words in their names."""
    grams = [gram for word in words for gram in grams_of(Field.DATASET_TEXT, word)]
    bits = _recalled(snapshot, {*grams_of(Field.FLAG, flag), *grams})
    keys = snapshot.keys_of(list(members(reduce(and_, bits.values()))))
    return list(snapshot.datasets(keys.values()).values())


def spellings_like(snapshot: Snapshot, name: str) -> list[str]:
    """The names of the datasets that share most runs of characters with it, or all if few."""
    *qualifiers, leaf = name.lower()[-_LONGEST_COMPARED:].split(".")
    texts = [(Field.LEAF, whole(leaf)), *((Field.QUALIFIER, whole(part)) for part in qualifiers)]
    grams = {f + text[at : at + n] for f, text in texts for n in (2, 3) for at in range(len(text))}
    (every,) = grams_of(Field.FLAG, Flag.DATASET)
    bits = _recalled(snapshot, {every, *grams})
    at_least = [bits.pop(every)]
    if are_few(at_least[0]):
        return [row[2] for row in snapshot.tables.all(schema.labels)]
    for having in filter(None, bits.values()):
        pairs = zip([*at_least[1:], 0], at_least, strict=True)
        at_least[1:] = [had | (short & having) for had, short in pairs]
    levels = zip(at_least[:0:-1], [0, *at_least[:1:-1]], strict=False)
    best = chain.from_iterable(members(level & ~higher) for level, higher in levels)
    rows = snapshot.tables.where_in(schema.labels, "name_id", list(islice(best, _LIKELY)))
    return [row[2] for row in rows]
