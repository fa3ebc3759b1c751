"""What one run of `profile` has shown."""

from dataclasses import dataclass

from lineal.graph.records import Namer
from lineal.model.runs import time_of
from lineal.monitoring.anomalies import anomalies
from lineal.monitoring.records import AnomalyRecord
from lineal.store.profiles import Profiles
from lineal.store.snapshot import Snapshot


@dataclass(slots=True)
class ProfileAnomalies:
    anomalies: list[AnomalyRecord]


def profile_anomalies(snapshot: Snapshot, at: int) -> ProfileAnomalies:
    """The lasting anomalies of the datasets that were profiled then, in microseconds since 1970."""
    keys = Profiles(snapshot).measured_at(at)
    found = [
        (key, each)
        for each in anomalies(snapshot, keys)
        if (key := each.dataset) and each.ongoing and each.alarming and each.since <= at
    ]
    namer = Namer(snapshot.datasets({key for key, _ in found}, columns=True))
    return ProfileAnomalies(
        [
            AnomalyRecord(
                *(namer.dataset(key), namer.column(key, each.column), each.sign, each.reason),
                *(time_of(each.since), key.uuid),
            )
            for key, each in found
        ]
    )
