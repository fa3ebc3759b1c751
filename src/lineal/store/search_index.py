"""Which datasets may have a text: for each run of up to three characters, a bit for each dataset.

Bits are only ever set, so the index holds for every revision. It gives candidates, and the rows
of the revision that is read decide. In a space of few datasets it leaves their texts out, which
would take a tenth of a scan's time, and each dataset is a candidate.
"""

import base64
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from lineal.model.datasets import Authority
from lineal.model.marks import marks_of
from lineal.model.names import leaf_of
from lineal.store import schema
from lineal.store.rows import dataset_of

EDGE = "\n"
# Up to this many datasets, looking at them all costs less than a person would notice.
FEW = 1_000
_BLOCK = 2**14
# A block's bytes fit this window, and a larger one takes longer to set up than to use.
_WINDOW_BITS = 11
_GRAMS_AT_ONCE = 2_000
_LONGEST_TAG = 50
_TAG_HINTS = ('"tag', '"classification"', '"meta"')
_ONLY_DESCRIBED = ",[],{}]"

_table = schema.search_grams
_IS_WANTED = _table.c.gram.in_(sa.bindparam("wanted", expanding=True))
_IN_BLOCK = _table.c.block == sa.bindparam("number")
_READ = sa.select(_table).where(_IS_WANTED)

_Row = Sequence[Any]


class Field(StrEnum):
    """A gram's first character. A `TAG` or a `FLAG` is kept whole. Jobs go by their origins."""

    LEAF = "l"
    QUALIFIER = "q"
    DATASET_TEXT = "d"
    COLUMN = "c"
    COLUMN_TEXT = "t"
    JOB = "j"
    TAG = "#"
    FLAG = "!"


class Flag(StrEnum):
    DATASET = "dataset"
    ANNOTATED = "annotated"
    ANNOTATED_COLUMN = "annotated column"
    MARKED = "marked"
    ENDORSED = "endorsed"
    DEPRECATED = "deprecated"
    STALE = "stale"
    FILE = "file"
    CATALOGUED = "catalogued"


_Terms = Iterator[tuple[Field, str]]
_EVERY_DATASET = Field.FLAG + Flag.DATASET
_ALWAYS_KEPT = (Field.JOB, Field.TAG, Field.FLAG)


def grams_of(field: Field, text: str) -> list[str]:
    """Those that anything which contains the text has."""
    if field in (Field.TAG, Field.FLAG):
        return [field + text[:_LONGEST_TAG]]
    return [field + text[at : at + 3] for at in range(max(len(text) - 2, 1))] if text else []


def whole(text: str) -> str:
    return f"{EDGE}{text}{EDGE}"


def bits_of(connection: sa.Connection, grams: Collection[str]) -> dict[str, int]:
    found = dict.fromkeys(grams, 0)
    for part in _parts(grams):
        for gram, block, bits in connection.execute(_READ, {"wanted": part}).all():
            found[gram] |= _unpacked(bits) << block * _BLOCK
    return found


def candidates_of(connection: sa.Connection, grams: Collection[str]) -> dict[str, int]:
    found = bits_of(connection, {*grams, _EVERY_DATASET})
    has_texts = not are_few(every := found[_EVERY_DATASET])
    return {g: found[g] if has_texts or g[0] in _ALWAYS_KEPT else every for g in grams}


def are_few(datasets: int) -> bool:
    return datasets.bit_count() <= FEW


def members(bits: int) -> Iterator[int]:
    digits, number = bin(bits)[:1:-1], -1
    while (number := digits.find("1", number + 1)) >= 0:
        yield number


def add(connection: sa.Connection, table: schema.Versioned, rows: Collection[_Row]) -> None:
    """Takes in rows that were just written to any table."""
    if not rows or table not in INDEXED:
        return
    had_texts = _has_texts(connection)
    _take(connection, table, rows, had_texts)
    if not had_texts and table is schema.datasets and _has_texts(connection):
        rebuild(connection)


def _has_texts(connection: sa.Connection) -> bool:
    return not are_few(bits_of(connection, [_EVERY_DATASET])[_EVERY_DATASET])


def _take(
    connection: sa.Connection, table: schema.Versioned, rows: Iterable[_Row], with_texts: bool
) -> None:
    terms_of = INDEXED[table]
    blocks: dict[int, dict[tuple[Field, str], int]] = defaultdict(lambda: defaultdict(int))
    for row in rows:
        terms, bit = blocks[row[0] // _BLOCK], 1 << row[0] % _BLOCK
        for term in terms_of(row):
            if with_texts or term[0] in _ALWAYS_KEPT:
                terms[term] |= bit
    for block, terms in blocks.items():
        grams = _by_gram(terms)
        for part in _parts(grams):
            _set(connection, block, {gram: grams[gram] for gram in part})


def _by_gram(terms: dict[tuple[Field, str], int]) -> dict[str, int]:
    grams: dict[str, int] = defaultdict(int)
    for (field, text), bits in terms.items():
        is_kept_whole = field in (Field.TAG, Field.FLAG)
        for gram in grams_of(field, text if is_kept_whole else whole(text)):
            grams[gram] |= bits
    for gram, bits in list(grams.items()):
        if gram[0] not in (Field.TAG, Field.FLAG):
            grams[gram[:3]] |= bits
            grams[gram[0] + gram[2:]] |= bits
            grams[gram[0] + gram[2]] |= bits
    return grams


def _set(connection: sa.Connection, block: int, grams: dict[str, int]) -> None:
    rows = connection.execute(_READ.where(_IN_BLOCK), {"wanted": list(grams), "number": block})
    old = {gram: _unpacked(bits) for gram, _, bits in rows.all()}
    new = {gram: bits | old.get(gram, 0) for gram, bits in grams.items()}
    changed = [gram for gram, bits in new.items() if bits != old.get(gram)]
    if outdated := [gram for gram in changed if gram in old]:
        removal = _table.delete().where(_IS_WANTED, _IN_BLOCK)
        connection.execute(removal, {"wanted": outdated, "number": block})
    if changed:
        values = [{"gram": gram, "block": block, "bits": _packed(new[gram])} for gram in changed]
        connection.execute(_table.insert(), values)


def _parts(grams: Collection[str]) -> Iterator[list[str]]:
    listed = list(grams)
    return (listed[at : at + _GRAMS_AT_ONCE] for at in range(0, len(listed), _GRAMS_AT_ONCE))


def _packed(bits: int) -> str:
    data = bits.to_bytes((bits.bit_length() + 7) // 8, "little")
    return base64.b64encode(zlib.compress(data, 1, _WINDOW_BITS)).decode()


def _unpacked(text: str) -> int:
    return int.from_bytes(zlib.decompress(base64.b64decode(text)), "little")


def _dataset_terms(row: _Row) -> _Terms:
    _, _, _, _, body, search, *_ = row
    dataset = dataset_of(body)
    marks = marks_of(dataset)
    flags = {
        Flag.DATASET: True,
        Flag.ANNOTATED: any(hint in body.lower() for hint in _TAG_HINTS),
        Flag.MARKED: bool(marks.labels),
        Flag.ENDORSED: marks.certified or marks.authoritative,
        Flag.DEPRECATED: marks.deprecated,
        Flag.STALE: dataset.stale,
        Flag.FILE: dataset.kind == "file",
        Flag.CATALOGUED: dataset.authority >= Authority.LIVE_CATALOG,
    }
    yield from ((Field.FLAG, flag) for flag, is_set in flags.items() if is_set)
    yield from ((Field.TAG, tag.lower().replace("\0", " ")) for tag in dataset.tags)
    yield from ((Field.DATASET_TEXT, word) for word in search.split())


def _column_terms(row: _Row) -> _Terms:
    details, lower, search = row[8:11]
    yield Field.COLUMN, lower
    if "." in lower:
        yield Field.COLUMN, leaf_of(lower)
    if details:
        yield from ((Field.COLUMN_TEXT, word) for word in search.split())
        if is_annotated(details):
            yield Field.FLAG, Flag.ANNOTATED_COLUMN


def is_annotated(details: str) -> bool:
    """Whether a column has tags or attributes."""
    return bool(details) and not details.endswith(_ONLY_DESCRIBED)


def _label_terms(row: _Row) -> _Terms:
    yield Field.LEAF, row[1]
    yield from ((Field.QUALIFIER, part) for part in row[2].lower().split(".")[:-1])


def _job_terms(row: _Row) -> _Terms:
    if row[2] != "sql":
        yield from ((Field.JOB, text) for text in (row[1].lower(), leaf_of(row[1])))


INDEXED: dict[schema.Versioned, Callable[[_Row], _Terms]] = {
    schema.datasets: _dataset_terms,
    schema.columns: _column_terms,
    schema.labels: _label_terms,
    schema.jobs: _job_terms,
}


def rebuild(connection: sa.Connection) -> None:
    """From all rows, past ones too."""
    connection.execute(_table.delete())
    for table in INDEXED:
        for twin in (table.live, table.history):
            owner = twin.c[table.owner]
            last = connection.scalar(sa.select(sa.func.max(owner))) or 0
            for start in range(0, last + 1, _BLOCK // 4):
                some = owner.between(start, start + _BLOCK // 4 - 1)
                query = sa.select(*twin.c[*table.fields]).where(some)
                _take(connection, table, connection.execute(query).all(), with_texts=True)
