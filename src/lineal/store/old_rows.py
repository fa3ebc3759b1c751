"""Old statements, tracked keys, profiles and bad messages, a page at a time."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

import sqlalchemy as sa

from lineal.model.queries import Basis, Outcome
from lineal.store import schema
from lineal.store.pruned import Kind, Pruned
from lineal.store.tables import CHUNK, Tables

_Q, _T, _C, _P = schema.queries.c, schema.tallies.c, schema.callers.c, schema.profiles.c
_D, _K = schema.drawings.c, schema.drawn_keys.c
_SECOND = 1_000_000

Key = Sequence[Any]


class OldRows(NamedTuple):
    """Those of a table that may go, given a time."""

    kind: Kind
    table: sa.Table
    is_old: Callable[[int], sa.ColumnElement[bool]]

    def page(self, tables: Tables, before: int, after: Key | None) -> list[Key]:
        """Their keys, in order."""
        key = self.table.primary_key.columns
        query = sa.select(*key).where(self.is_old(before), *self._past(after))
        return list(tables.connection.execute(query.order_by(*key).limit(CHUNK)))

    def remove(self, tables: Tables, before: int, page: list[Key]) -> int:
        """They are judged again, since others may have written since the page was read."""
        key = sa.tuple_(*self.table.primary_key.columns)
        wanted = key >= tuple(page[0]), key <= tuple(page[-1]), self.is_old(before)
        if self.table is schema.queries:
            source = sa.select(_C.source).where(_C.id == _Q.caller_id).scalar_subquery()
            going = tables.connection.execute(sa.select(_Q.second, _Q.mark, source).where(*wanted))
            Pruned(tables).mark_queries(going.all())
        return tables.connection.execute(self.table.delete().where(*wanted)).rowcount

    def _past(self, after: Key | None) -> list[sa.ColumnElement[bool]]:
        return [sa.tuple_(*self.table.primary_key.columns) > tuple(after)] if after else []


def _is_old_query(before: int) -> sa.ColumnElement[bool]:
    """Tallies stay, and with them each shape's fate. Kept too are the rows that have a future.

    A total grows and an open write ends. An audit finds its query in the second of its last time.
    """

    def callers(basis: Basis) -> sa.Select[int]:
        return sa.select(_C.id).where(_C.basis == str(basis))

    second = _T.last_at // sa.literal(_SECOND, sa.BigInteger)
    audited = sa.select(second).where(_T.caller_id.in_(callers(Basis.AUDITED)))
    return sa.and_(
        *(_Q.second > 0, _Q.second < before // _SECOND, _Q.outcome != int(Outcome.OPEN)),
        _Q.caller_id.not_in(callers(Basis.COUNTED)),
        _Q.second.not_in(audited),
    )


def _is_old_drawing(before: int) -> sa.ColumnElement[bool]:
    has_query = sa.exists().where(_Q.second == _D.second, _Q.mark == _D.mark)
    return (_D.second < before // _SECOND) & ~has_query


def _is_old_profile(before: int) -> sa.ColumnElement[bool]:
    """The newest of each kind stays."""
    other = schema.profiles.alias().c
    same = (other[name] == _P[name] for name in ("name", "namespace", "basis"))
    return (_P.at < before) & sa.exists().where(*same, other.at > _P.at)


QUERIES = OldRows("queries", schema.queries, _is_old_query)
DRAWINGS = OldRows("queries", schema.drawings, _is_old_drawing)
PROFILES = OldRows("profiles", schema.profiles, _is_old_profile)
SET_ASIDE = OldRows("events", schema.set_aside, lambda before: schema.set_aside.c.at < before)


def unused_key_sets(tables: Tables) -> Iterator[dict[int, list[int]]]:
    """The digests of the sets that no drawing names, some whole sets at a time."""
    query = sa.select(_K.key_set, _K.digest).where(~sa.exists().where(_D.key_set == _K.key_set))
    rows = tables.connection.execute(query.order_by(_K.key_set).execution_options(yield_per=CHUNK))
    sets: dict[int, list[int]] = {}
    size = 0
    for key_set, own in groupby(rows, itemgetter(0)):
        sets[key_set] = [digest for _, digest in own]
        if (size := size + len(sets[key_set])) >= CHUNK:
            yield sets
            sets, size = {}, 0
    yield from [sets] if sets else ()


def remove_key_sets(tables: Tables, sets: dict[int, list[int]]) -> None:
    """A set is stored whole or not at all, since a new drawing looks for only one of its keys."""
    used = {row[0] for row in tables.select_in(sa.select(_D.key_set), _D.key_set, sets)}
    same = _K.digest == sa.bindparam("one"), _K.key_set == sa.bindparam("of")
    if rows := [{"one": n, "of": each} for each in sets.keys() - used for n in sets[each]]:
        tables.connection.execute(schema.drawn_keys.delete().where(*same), rows)
