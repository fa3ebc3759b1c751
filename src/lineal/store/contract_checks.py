"""The contracts that scans have stored, and how checks of contracts came out."""

from collections import defaultdict
from collections.abc import Collection

import msgspec
import sqlalchemy as sa

from lineal.model.contracts import Contract
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey
from lineal.store import schema
from lineal.store.rows import to_json
from lineal.store.snapshot import Snapshot

KEPT_CHECKS = 200
_C = schema.contract_checks.c


class Breach(msgspec.Struct, frozen=True):
    column: str | None
    rule: str
    count: int | None
    message: str


class Outcome(msgspec.Struct, frozen=True):
    """`rows` is None if no data was read. `terms` is a digest of the contract, if it is stored."""

    contract: str
    at: int
    rows: int | None
    breaches: tuple[Breach, ...]
    unchecked: int
    terms: str = ""


def contract_definitions(snapshot: Snapshot) -> list[Definition]:
    return [each for each in snapshot.definitions_ending("#contract") if each.reader == "contracts"]


def stored_contracts(snapshot: Snapshot) -> list[Contract]:
    listed = [each for d in contract_definitions(snapshot) for each in d.content["contracts"]]
    return msgspec.convert(listed, list[Contract])


class Checks:
    def __init__(self, snapshot: Snapshot) -> None:
        """Only a writer's snapshot can `save`."""
        self._snapshot = snapshot
        self._execute = snapshot.tables.connection.execute

    def save(self, key: DatasetKey, outcome: Outcome) -> None:
        own = [_C.name == key.name, _C.namespace == key.namespace, _C.contract == outcome.contract]
        old = sa.select(_C.at).where(*own).order_by(_C.at.desc()).offset(KEPT_CHECKS - 1).limit(1)
        is_spare = (_C.at == outcome.at) | (_C.at <= (self._execute(old).scalar() or 0))
        self._execute(schema.contract_checks.delete().where(*own, is_spare))
        row = (key.name, key.namespace, outcome.contract, outcome.at, not outcome.breaches)
        self._snapshot.tables.insert(schema.contract_checks, [(*row, to_json(outcome))])

    def of(
        self, keys: Collection[DatasetKey] | None = None
    ) -> dict[tuple[DatasetKey, str], list[Outcome]]:
        """By dataset and contract, newest first."""
        names = self._execute(sa.select(_C.namespace, _C.name).distinct())
        found = defaultdict(list)
        for name, key in self._snapshot.goes_by([DatasetKey(*row) for row in names]).items():
            if keys is None or key in keys:
                for outcome in self._under(name):
                    found[key, outcome.contract].append(outcome)
        return {place: sorted(each, key=lambda o: -o.at) for place, each in found.items()}

    def _under(self, name: DatasetKey) -> list[Outcome]:
        own = [_C.name == name.name, _C.namespace == name.namespace]
        own += [] if self._snapshot.moment is None else [_C.at <= self._snapshot.moment]
        bodies = self._execute(sa.select(_C.body).where(*own)).scalars()
        return [msgspec.json.decode(body, type=Outcome) for body in bodies]
