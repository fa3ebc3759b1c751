"""Puts a subject's value into an erasure plan, and counts their rows. The store never gets it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from lineal.governance.erasure.planning import ErasureDraft
from lineal.governance.erasure.queries import RowQuery, RowTest, Writer, checked, literal, rows_of
from lineal.governance.erasure.records import ErasurePlace, ErasurePlan
from lineal.model.errors import LinealError
from lineal.monitoring.profiling.running import access_for
from lineal.sources.data.access import DataAccess
from lineal.sources.data.live import LiveData
from lineal.sources.databases.shared.own_queries import marked

MOST_VALUES = 10_000


def find_subject(lineal: Any, key: str, subject: str | int, *, count: bool = False) -> ErasurePlan:
    """The erasure plan with one person's value in its SQL.

    `count` runs it on the scanned databases and files, read-only. A failure is a note on its place.
    """
    draft: ErasureDraft = lineal._erasure_draft(key)
    plan = draft.plan
    value = checked(str(subject), plan.key, draft.key_type)
    plan.has_subject, plan.counted = True, count
    for place in plan.places:
        try:
            if known := place.rows:
                place.rows = rows_of(draft.queries[place.id], value, known.complete)
        except LinealError as error:
            place.rows = None
            place.notes.append(f"{error.message} {error.hint}")
    if count:
        with access_for(lineal) as access:
            for place in plan.places:
                if place.rows:
                    _Counter(access, value).count(place, draft.queries[place.id])
        _doubt_lookups(plan.places)
    return plan


def _doubt_lookups(places: list[ErasurePlace]) -> None:
    """After an erasure, a search through the erased rows finds nothing, whatever is left."""
    counts = [p.rows.count for p in places if p.rows and p.relation == "subject"]
    for place in places if counts == [0] else ():
        if place.rows and place.rows.through:
            place.rows.complete = False
            place.notes.append(
                "The subject's own row is not there, so rows that were found through it may "
                "remain unseen. Search by the keys that were kept."
            )


class _Counter:
    def __init__(self, access: DataAccess, subject: str) -> None:
        self._access, self._subject = access, subject

    def count(self, place: ErasurePlace, query: RowQuery) -> None:
        assert place.rows is not None
        try:
            with self._opened(query) as data:
                sql = self._writer(query).select(query, "count(*) AS n", data.relation)
                place.rows.count = int(data.rows(marked(sql))[0]["n"])
        except LinealError as error:
            place.notes.append(f"Not counted: {self._masked(error.message)} {error.hint}".strip())

    @contextmanager
    def _opened(self, query: RowQuery) -> Iterator[LiveData]:
        if query.place is None:
            hint = "Scan that. If it is scanned under another name, see `lineal merges`."
            raise LinealError(f"{query.dataset} is in no scanned database or file.", hint)
        with self._access.open(query.place) as data:
            yield data

    def _writer(self, query: RowQuery) -> Writer:
        def fetch(test: RowTest, type_name: str) -> str:
            values = (literal(query.dialect, each, type_name) for each in self._values(test))
            return ", ".join(values) or "NULL"

        return Writer(self._subject, fetch)

    def _values(self, test: RowTest) -> list[str]:
        assert test.inner is not None
        with self._opened(test.inner) as data:
            rows = data.rows(marked(self._writer(test.inner).values(test, data.relation)))
        values = [value for row in rows for value in row.values() if value is not None]
        if len(values) > MOST_VALUES or any(isinstance(each, bytes) for each in values):
            message = f"{test.inner.dataset} gives binary values, or over {MOST_VALUES:,}."
            raise LinealError(message, "Run its SQL yourself.")
        return list(map(str, values))

    def _masked(self, message: str) -> str:
        """An engine may quote the query, or a value of somebody else."""
        first = re.split(r"\s+LINE \d+:|\n", message)[0]
        first = re.sub(r"'(?:[^']|'')*'", "'…'", first)
        return re.sub(rf"(?<!\w){re.escape(self._subject)}(?!\w)", "…", first)
