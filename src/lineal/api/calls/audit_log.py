"""The log of who changed or exported what."""

from lineal import access
from lineal.api.questions import Operation


class AuditLogCalls:
    _record_export = Operation(lambda: access.exports.record_export, runs_sql=True)
