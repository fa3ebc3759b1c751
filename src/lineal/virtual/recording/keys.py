"""Takes the keys of tracked datasets out of a result as it passes."""

import json
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from lineal.model.errors import LinealError
from lineal.model.names import DatasetKey
from lineal.model.row_keys import key_digest
from lineal.model.served import MOST_KEYS, Drawing, Rule, RuleKind, Terms
from lineal.virtual.engine.running import Session
from lineal.virtual.plans import Plan

_MOST_BYTES_WAITING = 64 * 2**20
_UNTRACED = "Its rows were not traced."
_NOT_CARRIED = "A join or subquery drew on too many keys to carry."
_TOO_COSTLY = "Its rows could not be traced within the limits of time and memory."
_TOO_MANY = f"It drew on more than {MOST_KEYS:,} keys."


@dataclass(slots=True)
class _Tally:
    """One dataset's keys. Those `waiting` are of rows that may yet not be sent."""

    dataset: DatasetKey
    rule: Rule
    doubt: str = _UNTRACED
    keys: set[str] = field(default_factory=set)
    # Each with the number of its first row.
    waiting: deque[tuple[int, pa.Array]] = field(default_factory=deque)

    def take(self, sent: int) -> None:
        while self.waiting and self.waiting[0][0] < sent and not self.doubt:
            first, lists = self.waiting.popleft()
            if len(rest := lists[sent - first :]):
                self.waiting.appendleft((sent, rest))
            self._add(lists[: sent - first].flatten())
        if sum(lists.nbytes for _, lists in self.waiting) > _MOST_BYTES_WAITING:
            self.doubt = self.doubt or _UNTRACED
        if self.doubt:
            self.waiting.clear()

    def _add(self, keys: pa.Array) -> None:
        if keys.null_count:
            self.doubt = _NOT_CARRIED
        for start in range(0, len(keys), MOST_KEYS + 1):
            self.keys.update(keys.slice(start, MOST_KEYS + 1).drop_null().unique().to_pylist())
            if len(self.keys) > MOST_KEYS:
                self.keys, self.doubt = set(), _TOO_MANY
                return

    def drawing(self) -> Drawing:
        salt, is_single = self.rule.name, len(self.rule.columns) == 1
        digests = {key_digest(salt, [key] if is_single else json.loads(key)) for key in self.keys}
        return Drawing(self.dataset, salt, b"".join(sorted(digests)), self.doubt)


class KeyTaker:
    def __init__(self, plan: Plan, terms: Terms) -> None:
        tracked = {key: rule for key, rule in terms if rule.kind is RuleKind.TRACKED}
        self._plan = plan
        self._tallies = {
            each.id: _Tally(each.key, tracked[each.key])
            for each in plan.relations
            if each.key in tracked
        }

    def run(
        self, session: Session, parameters: Sequence[object], sent: Callable[[], int]
    ) -> tuple[pa.Schema, Iterator[pa.RecordBatch]]:
        """The result without its keys. `sent` says how many of its rows have gone out."""
        sql, traced = self._traced(session) if self._tallies else (self._plan.sql, [])
        if (reader := session.attempt(sql, parameters) if traced else None) is None:
            for tally in traced:
                tally.doubt = _TOO_COSTLY
            plain = session.run(self._plan.sql, parameters)
            return plain.schema, iter(plain)
        width = len(reader.schema) - len(traced)

        def batches() -> Iterator[pa.RecordBatch]:
            first = 0
            for batch in reader:
                for tally, lists in zip(traced, batch.columns[width:], strict=True):
                    tally.take(sent())
                    tally.waiting.append((first, lists))
                first += len(batch)
                yield batch.select(range(width))

        return pa.schema(list(reader.schema)[:width], reader.schema.metadata), batches()

    def _traced(self, session: Session) -> tuple[str, list[_Tally]]:
        """Tracking fails no query that would run without it."""
        from lineal.virtual.rows.tracking import with_keys

        tallies = self._tallies
        try:
            keys = {name: each.rule.columns for name, each in tallies.items()}
            tracked = with_keys(self._plan, keys, session.describe)
            if tracked.relations:
                session.describe(tracked.sql)
        except LinealError:
            return self._plan.sql, []
        for name, tally in tallies.items():
            tally.doubt = "" if name in tracked.relations else tracked.inexact.get(name, _UNTRACED)
        return tracked.sql, [tallies[name] for name in tracked.relations]

    def drawings(self, sent: int, doubt: str) -> tuple[Drawing, ...]:
        for tally in self._tallies.values():
            tally.take(sent)
            tally.doubt = doubt or tally.doubt
        return tuple(each.drawing() for each in self._tallies.values())
