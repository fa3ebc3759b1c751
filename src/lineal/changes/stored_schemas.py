"""Answers a resolver's questions from a snapshot, loading only the claims that it asks about."""

from collections import defaultdict
from functools import partial
from typing import Any

from lineal.model.datasets import Dataset
from lineal.model.facts import Offer, Question
from lineal.model.names import DatasetKey, OriginId, leaf_of
from lineal.schemas.catalog import Catalog
from lineal.schemas.view import SchemaView
from lineal.store.snapshot import Snapshot


class StoredSchemas:
    """It knows no other origin's routines, which the store keeps without history."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot
        self._catalog = Catalog()
        self._loaded: set[str] = set()
        self._claims: dict[OriginId, dict[DatasetKey, Dataset]] = defaultdict(dict)

    def view(self, asker: OriginId, sessions: list[Any] | None = None) -> SchemaView:
        return SchemaView(partial(self._answer, asker=asker), sessions)

    def _answer(self, question: Question, asker: OriginId) -> Any:
        self._load(leaf_of(question.name))
        return self._catalog.answer(question, asker)

    def _load(self, leaf: str) -> None:
        if leaf in self._loaded:
            return
        self._loaded.add(leaf)
        claims = self._snapshot.claims(self._snapshot.spellings(leaf).keys())
        for _, origin, claim in claims:
            self._claims[origin][claim.key] = claim
        for origin in {origin for _, origin, _ in claims}:
            self._catalog.put(origin, Offer(tuple(self._claims[origin].values())))
