"""Incidents and alerts."""

from lineal import api
from lineal.api.questions import Operation, Task
from lineal.monitoring import incidents as alerting


class IncidentCalls:
    incidents = Operation(lambda: alerting.listing.incidents)
    incident = Operation(lambda: alerting.listing.incident)
    incident_badges = Operation(lambda: alerting.listing.incident_badges)
    acknowledge_incident = Operation(lambda: alerting.handling.acknowledge_incident, "editor")
    mute_incident = Operation(lambda: alerting.handling.mute_incident, "editor")
    resolve_incident = Operation(lambda: alerting.handling.resolve_incident, "editor")
    reopen_incident = Operation(lambda: alerting.handling.reopen_incident, "editor")
    watches = Operation(lambda: alerting.watches.watches)
    add_watch = Operation(lambda: alerting.watches.add_watch, "editor")
    remove_watch = Operation(lambda: alerting.watches.remove_watch, "editor")
    monitor = Task(lambda: api.alerting.monitor, "editor")
    notify = Task(lambda: api.alerting.notify, "editor")

    # The halves of those two that need the store.
    _find_causes = Operation(lambda: alerting.gathering.find_causes, runs_sql=True)
    _record_causes = Operation(lambda: alerting.recording.record_causes, "editor")
    _draft_notice = Operation(lambda: alerting.notices.draft_notice, runs_sql=True)
    _queue_notice = Operation(lambda: alerting.notices.queue_notice, "editor")
    waiting_deliveries = Operation(lambda: alerting.outbox.waiting_deliveries)
    _due_deliveries = Operation(lambda: alerting.outbox.due_deliveries)
    _claim_delivery = Operation(lambda: alerting.outbox.claim_delivery, "editor")
    _finish_delivery = Operation(lambda: alerting.outbox.finish_delivery, "editor")
