"""The figures that have been measured or reported for datasets."""

from collections import defaultdict
from collections.abc import Collection

import msgspec
import sqlalchemy as sa

from lineal.model.names import DatasetKey
from lineal.model.profiles import Profile
from lineal.store import schema
from lineal.store.rows import to_json
from lineal.store.snapshot import Snapshot

_P = schema.profiles.c
_profile_of = msgspec.json.Decoder(Profile).decode


class Profiles:
    def __init__(self, snapshot: Snapshot) -> None:
        """Only a writer's snapshot can `save`."""
        self._snapshot = snapshot
        self._execute = snapshot.tables.connection.execute

    def save(self, profiles: Collection[Profile]) -> None:
        """One with the same dataset, basis and time is replaced."""
        rows = {(p.dataset.name, p.dataset.namespace, p.basis, p.at): to_json(p) for p in profiles}
        names = ("name", "namespace", "basis", "at")
        if rows:
            same = (_P[name] == sa.bindparam(f"old_{name}") for name in names)
            old = [{f"old_{n}": v for n, v in zip(names, key, strict=True)} for key in rows]
            self._execute(schema.profiles.delete().where(*same), old)
        self._snapshot.tables.insert(schema.profiles, [(*key, body) for key, body in rows.items()])

    def datasets(self) -> set[DatasetKey]:
        """Those of the graph that have any."""
        rows = self._execute(sa.select(_P.namespace, _P.name).distinct())
        return set(self._snapshot.goes_by([DatasetKey(*row) for row in rows]).values())

    def of(self, key: DatasetKey, most: int) -> dict[str, list[Profile]]:
        """By basis, the newest under any of the dataset's names, oldest first."""
        snapshot, found = self._snapshot, defaultdict(list)
        known = snapshot.goes_by([key]).get(key, key)
        for name in {key, known, *(link.name for link in snapshot.links(known))}:
            own = [_P.name == name.name, _P.namespace == name.namespace]
            own += [] if snapshot.moment is None else [_P.at <= snapshot.moment]
            for basis in self._execute(sa.select(_P.basis).where(*own).distinct()).scalars().all():
                query = sa.select(_P.body).where(*own, _P.basis == basis).order_by(_P.at.desc())
                found[basis] += map(_profile_of, self._execute(query.limit(most)).scalars())
        return {b: sorted(each, key=lambda p: p.at)[-most:] for b, each in sorted(found.items())}
