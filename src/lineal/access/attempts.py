"""Counts failed sign-ins by address, in the store, so that servers share the count.

It is asked only after a failure. So those who share an address with a guesser still get in.
"""

import math
import zlib
from collections.abc import Callable

from lineal.access.callers import digest_of
from lineal.access.expiry import SECOND, now
from lineal.model.people import Failures
from lineal.store.people import People

# Addresses share this many rows, however many there are.
_SLOTS = 1_024
# A client that repeats an old token guesses nothing, and should go on being told what is wrong.
_REPEATS_TO_A_GUESS = 10


class Attempts:
    """`on_limit` is told of an address as it passes the limit, on one of the servers."""

    def __init__(
        self,
        people: People,
        most: int = 20,
        seconds: float = 60,
        on_limit: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._people, self._on_limit = people, on_limit
        self._most, self._length = most * _REPEATS_TO_A_GUESS, round(seconds * SECOND)
        self._closed_until: dict[int, int] = {}

    def failed(self, address: str, secret: str) -> int:
        """The seconds for which the address should stay away, or 0 while it is within the limit."""
        slot = zlib.crc32(address.encode()) % _SLOTS
        if self._closed_until.get(slot, 0) <= now():
            before, after = self._count(slot, digest_of(secret)[:4])
            if after.weight > self._most:
                self._closed_until[slot] = after.since + self._length
                if before.weight <= self._most:
                    self._on_limit(address)
        return max(0, math.ceil((self._closed_until.get(slot, 0) - now()) / SECOND))

    def _count(self, slot: int, mark: str) -> tuple[Failures, Failures]:
        with self._people.write() as directory:
            before = directory.failures(slot)
            if before is None or before.since + self._length <= now():
                before = Failures(slot, now(), 0, "")
            weight = before.weight + (1 if mark == before.last else _REPEATS_TO_A_GUESS)
            after = before._replace(weight=weight, last=mark)
            directory.save_failures(after)
        return before, after
