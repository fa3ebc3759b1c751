"""The figures that have been measured or reported for datasets."""

from collections import defaultdict
from collections.abc import Collection, Iterator

import msgspec
import sqlalchemy as sa

from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey
from lineal.model.namespaces import system_of
from lineal.model.profiles import CHECKED_BY, MEASURED, WRITTEN_BY, Profile
from lineal.model.runs import Role, RunState, number_of
from lineal.store import schema
from lineal.store.rows import to_json
from lineal.store.snapshot import Snapshot
from lineal.store.tables import Tables

_P, _T, _R = schema.profiles.c, schema.transfers.c, schema.runs.c
_KEY = ("name", "namespace", "basis", "at")
_COUNTED_WRITE = (_T.role == str(Role.OUTPUT), _T.row_count.is_not(None))
# A dataset's newest writes are shared among this many jobs.
_WRITERS = 5
_profile_of = msgspec.json.Decoder(Profile).decode


def replace_profiles(tables: Tables, old: Collection[Profile], new: Collection[Profile]) -> None:
    """Those with the dataset, basis and time of any of these go first."""
    rows = {_key(each): to_json(each) for each in new}
    if keys := {*rows, *map(_key, old)}:
        same = (_P[name] == sa.bindparam(f"old_{name}") for name in _KEY)
        given = [{f"old_{n}": v for n, v in zip(_KEY, key, strict=True)} for key in keys]
        tables.connection.execute(schema.profiles.delete().where(*same), given)
        tables.insert(schema.profiles, [(*key, body) for key, body in rows.items()])


def remove_reported_profiles(tables: Tables) -> None:
    tables.connection.execute(schema.profiles.delete().where(_P.basis.startswith(CHECKED_BY)))


def _key(profile: Profile) -> tuple[str, str, str, int]:
    return profile.dataset.name, profile.dataset.namespace, profile.basis, profile.at


class Profiles:
    def __init__(self, snapshot: Snapshot) -> None:
        """Only a writer's snapshot can `save`."""
        self._snapshot = snapshot
        self._execute = snapshot.tables.connection.execute

    def save(self, profiles: Collection[Profile]) -> None:
        """One with the same dataset, basis and time is replaced."""
        replace_profiles(self._snapshot.tables, (), profiles)

    def datasets(self) -> set[DatasetKey]:
        """Those of the graph that have any."""
        reported = schema.reported_datasets.c
        is_counted = sa.exists().where(_T.dataset_id == reported.id, *_COUNTED_WRITE)
        written = sa.select(reported.namespace, reported.name).where(is_counted)
        rows = self._execute(sa.select(_P.namespace, _P.name).union(written))
        return set(self._meant([DatasetKey(*row) for row in rows]).values())

    def measured_at(self, at: int) -> set[DatasetKey]:
        query = sa.select(_P.namespace, _P.name).where(_P.at == at, _P.basis == MEASURED)
        return set(self._meant([DatasetKey(*row) for row in self._execute(query)]).values())

    def of(self, key: DatasetKey, most: int) -> dict[str, list[Profile]]:
        """By basis, the newest under any of the dataset's names, oldest first."""
        snapshot, found = self._snapshot, defaultdict(list)
        known = snapshot.goes_by([key]).get(key, key)
        names = {key, known, *(link.name for link in snapshot.links(known))}
        alike = snapshot.log.datasets_with_leaf({name.leaf for name in names})
        meant = self._meant([DatasetKey(each.namespace, each.name) for each in alike])
        reported = {name for name, dataset in meant.items() if dataset == known}
        for name in sorted(names | reported):
            writes = self._writes(name, most) if name in reported else ()
            for profile in (*self._stored(name, most), *writes):
                found[profile.basis].append(profile)
        return {b: sorted(each, key=lambda p: p.at)[-most:] for b, each in sorted(found.items())}

    def _stored(self, name: DatasetKey, most: int) -> Iterator[Profile]:
        own = [_P.name == name.name, _P.namespace == name.namespace, self._is_known(_P.at)]
        for basis in self._execute(sa.select(_P.basis).where(*own).distinct()).scalars().all():
            query = sa.select(_P.body).where(*own, _P.basis == basis).order_by(_P.at.desc())
            yield from map(_profile_of, self._execute(query.limit(most)).scalars().all())

    def _writes(self, name: DatasetKey, most: int) -> Iterator[Profile]:
        jobs = schema.reported_jobs
        query = (
            sa.select(_R.id, _R.ended, jobs.c.name, _T.row_count)
            .join_from(schema.transfers, schema.runs, _R.id == _T.run_id)
            .join(jobs, jobs.c.id == _R.job_id)
            .where(_T.dataset_id == number_of(*name), *_COUNTED_WRITE)
            .where(_R.state == str(RunState.COMPLETE), self._is_known(_R.ended))
            .order_by(_T.at.desc(), _T.run_id.desc())
        )
        found = self._execute(query.limit(most * _WRITERS)).all()
        if self._snapshot.moment is not None:
            then = self._snapshot.log.runs([row[0] for row in found]).values()
            ended = {run.id for run in then if run.state == RunState.COMPLETE}
            found = [row for row in found if row[0] in ended]
        for _, at, job, rows in found:
            yield Profile(name, at, WRITTEN_BY + job, rows)

    def _is_known(self, time: sa.ColumnElement[int]) -> sa.ColumnElement[bool]:
        return sa.true() if self._snapshot.moment is None else time <= self._snapshot.moment

    def _meant(self, names: Collection[DatasetKey]) -> dict[DatasetKey, DatasetKey]:
        """A name in an event may be in the graph without its host, or under a namespace's rule."""
        snapshot = self._snapshot
        found = snapshot.goes_by(names)
        hostless = {n: DatasetKey(DEFAULT_NAMESPACE, n.name) for n in names if n not in found}
        if not hostless:
            return found
        known, rules = snapshot.goes_by(hostless.values()), snapshot.namespace_rules()
        for name, other in hostless.items():
            if name.namespace in rules:
                found.update((name, key) for key in self._reported_as(name))
            elif known.get(other) == other and "." in name.name:
                found[name] = other
        return found

    def _reported_as(self, name: DatasetKey) -> Iterator[DatasetKey]:
        wanted = name.namespace, name.name.lower()
        for dataset in self._snapshot.datasets(self._snapshot.spellings(name.leaf)).values():
            if any((system_of(s).namespace, n.lower()) == wanted for s, n in dataset.reported_as):
                yield dataset.key
