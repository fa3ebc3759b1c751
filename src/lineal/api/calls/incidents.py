"""Incidents and alerts."""

from lineal.api.questions import Operation
from lineal.monitoring import incidents as alerting


class IncidentCalls:
    incidents = Operation(lambda: alerting.listing.incidents)
    incident = Operation(lambda: alerting.listing.incident)
    incident_badges = Operation(lambda: alerting.listing.incident_badges)
    acknowledge_incident = Operation(lambda: alerting.handling.acknowledge_incident, "editor")
    mute_incident = Operation(lambda: alerting.handling.mute_incident, "editor")
    resolve_incident = Operation(lambda: alerting.handling.resolve_incident, "editor")
    reopen_incident = Operation(lambda: alerting.handling.reopen_incident, "editor")
