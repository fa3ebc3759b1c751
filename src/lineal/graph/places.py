"""Says where the rows of datasets can be read."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import PurePosixPath

from lineal.graph.lookup import find
from lineal.graph.reach import trace
from lineal.graph.records import Namer
from lineal.graph.selectors import Selection
from lineal.model.datasets import Authority, Dataset
from lineal.model.errors import NameLookupError
from lineal.model.names import DatasetKey
from lineal.sources.data.live import ICEBERG, MONGODB, DataPlace, DataSource
from lineal.sources.databases.objects import READER as DATABASE
from lineal.sources.files.schema import READER as FILES
from lineal.store.snapshot import Snapshot

_HOLD_ROWS = ("table", "view", "file")
_DBT_IDS = ("model.", "seed.", "snapshot.", "source.")


@dataclass(slots=True)
class NoPlace:
    """A dataset that no scanned database or file holds. `hint` says what to scan."""

    name: str
    hint: str


@dataclass(slots=True)
class DataPlaces:
    places: list[DataPlace]
    missing: list[NoPlace]


def data_places(
    snapshot: Snapshot, name: str | None = None, *, upstream: bool = False
) -> DataPlaces:
    """The scanned tables and files that a dataset, column, source or selector stands for.

    With no name, all of them. `upstream` adds what they are traced to.
    """
    keys = None if name is None else _meant(snapshot, name, upstream)
    datasets, places = snapshot.datasets(keys), places_of(snapshot, keys)
    # Among many, a dashboard or an ephemeral model is not missing.
    wanted = (d for d in datasets.values() if _has_rows(d) or len(datasets) == 1)
    lacking = {d.key: d for d in wanted if d.key not in places}
    folders = _dbt_folders(snapshot, lacking)
    missing = [NoPlace(d.name, _what_to_scan(d, folders.get(k, ""))) for k, d in lacking.items()]
    return DataPlaces(
        sorted(places.values(), key=lambda place: (place.source.name, place.name)),
        sorted(missing, key=lambda each: each.name),
    )


def _meant(snapshot: Snapshot, name: str, upstream: bool) -> set[DatasetKey]:
    try:
        keys = {find(snapshot, name).dataset.key}
    except NameLookupError:
        keys = {key for key, own in snapshot.sources_by_dataset().items() if name in own}
        if not keys and not any(sign in name for sign in "+*:@, /"):
            raise
        everything = Namer(snapshot.datasets(columns=True), snapshot.sources())
        selection = Selection(snapshot, everything, edges := snapshot.dataset_edges())
        keys = keys or selection.of([name])
        while upstream and (more := {e.source for e in edges if e.target in keys} - keys):
            keys |= more
        return keys
    if upstream:
        ids = {node.id for node in trace(snapshot, name).nodes}
        keys.update(key for each in ids for key in snapshot.with_uuid(each))
    return keys


def places_of(
    snapshot: Snapshot, keys: Collection[DatasetKey] | None, *, streamed: bool = False
) -> dict[DatasetKey, DataPlace]:
    """`streamed` adds what takes no SQL, and can only be read as a stream: MongoDB and Iceberg."""
    sources, datasets, found = snapshot.sources(), snapshot.datasets(keys), {}
    for key, origin, claim in snapshot.claims(keys):
        is_live = claim.authority == Authority.LIVE_CATALOG and claim.kind in _HOLD_ROWS
        if not is_live or key in found or key not in datasets or origin.source not in sources:
            continue
        for definition in snapshot.definitions(*origin):
            content, source = definition.content, sources[origin.source]
            place = DataPlace(
                datasets[key].name,
                *key,
                DataSource(source.name, source.location, source.path),
                origin.key,
            )
            if definition.reader == DATABASE and content["object"].get("type") == "Relation":
                place.dialect, place.parts = content["dialect"], list(content["object"]["name"])
            elif streamed and definition.reader == MONGODB:
                place.dialect, place.parts = MONGODB, [content["database"], content["name"]]
                columns = snapshot.datasets([key], columns=True)[key].columns
                place.fields = [column.name for column in columns]
            elif streamed and definition.reader == ICEBERG:
                place.dialect, place.parts = ICEBERG, content["name"].split(".")
            if place.dialect or definition.reader == FILES:
                found[key] = place
    return found


def _has_rows(dataset: Dataset) -> bool:
    return dataset.kind in _HOLD_ROWS and dataset.attributes.get("materialized") != "ephemeral"


def _dbt_folders(snapshot: Snapshot, keys: Collection[DatasetKey]) -> dict[DatasetKey, str]:
    sources = snapshot.sources()
    return {
        key: sources[origin.source].folder
        for key, origin, _ in snapshot.claims(keys)
        if origin.source in sources and origin.key.startswith(_DBT_IDS)
    }


def _what_to_scan(dataset: Dataset, dbt_folder: str) -> str:
    namespace = dataset.key.namespace
    if not _has_rows(dataset):
        return "It has no rows of its own: add --upstream to measure what it reads."
    if dataset.kind == "file":
        return f"Scan the file: `lineal scan {dataset.name}`."
    if namespace.startswith(("duckdb://", "sqlite://")):
        return f"Scan its database file: `lineal scan {namespace.partition('://')[2]}`."
    if "://" in namespace:
        return f"Scan its database: `lineal scan {namespace}/DATABASE`, with a user."
    if "duckdb" in (dataset.platform, namespace):
        database = dataset.name.partition(".")[0] if dataset.name.count(".") > 1 else "FILE"
        file = PurePosixPath(dbt_folder, f"{database}.duckdb")
        where = ", the `path` in dbt's profiles.yml" if dbt_folder else ""
        return f"Scan its database file{where}, as in `lineal scan {file}`."
    return (
        "Scan the database that holds it: `lineal scan postgresql://USER@HOST/DATABASE`, or its "
        "file. If that is scanned, `lineal merges` suggests which of its tables this is."
    )
