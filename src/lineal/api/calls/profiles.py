"""Measuring what datasets hold."""

from lineal import graph
from lineal.api.questions import Operation, Task
from lineal.monitoring import profiling


class ProfileCalls:
    # A server acts for a caller, who must not choose the files and hosts that it reads.
    _is_served = False

    _data_places = Operation(lambda: graph.places.data_places)
    _record_profiles = Operation(lambda: profiling.recording.record_profiles, "editor")
    _profile_anomalies = Operation(lambda: profiling.judging.profile_anomalies, runs_sql=True)
    profile = Task(lambda: profiling.running.profile, "editor")
