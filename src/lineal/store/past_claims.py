"""What one origin has said of a dataset over time."""

from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey, OriginId
from lineal.store import schema
from lineal.store.rows import dataset_of
from lineal.store.snapshot import Snapshot
from lineal.store.timeline import Timeline


def past_claims(
    snapshot: Snapshot, origin: OriginId, key: DatasetKey
) -> list[tuple[Dataset, int, int]]:
    """Each with its first revision, and the first that no longer had it."""
    timeline = Timeline(snapshot)
    spans = timeline.spans(schema.claims, "name_id", timeline.ids([key]), "origin_id", "body")
    origins = timeline.origins({span.row[0] for span in spans})
    return [(dataset_of(s.row[1]), s.since, s.until) for s in spans if origins[s.row[0]] == origin]
