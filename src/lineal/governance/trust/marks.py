"""The datasets that have marks."""

from lineal.governance.trust.records import DatasetMarks, MarkedDatasets
from lineal.model.marks import marks_of
from lineal.store.search_index import Flag
from lineal.store.snapshot import Snapshot


def marks(snapshot: Snapshot) -> MarkedDatasets:
    """Each dataset that is certified, authoritative or deprecated, or has a tier."""
    every = ((dataset, marks_of(dataset)) for dataset in snapshot.flagged(Flag.MARKED))
    found = [DatasetMarks(d.name, d.key.uuid, own) for d, own in every if own.labels]
    return MarkedDatasets(sorted(found, key=lambda each: (each.name, each.id)))
