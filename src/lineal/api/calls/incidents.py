"""SLAs, incidents and alerts."""


class IncidentCalls:
    pass
