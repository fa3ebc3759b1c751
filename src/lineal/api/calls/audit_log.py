"""The log of who changed or exported what."""

from lineal import access, api
from lineal.api.questions import LogOperation


class AuditLogCalls:
    audit_log = LogOperation(lambda: api.accounting.audit_log, "admin")
    verify_audit_log = LogOperation(lambda: access.verifying.verify_audit_log, "admin")
    _record_export = LogOperation(lambda: access.exports.record_export, runs_sql=True)
    _record_task = LogOperation(lambda: access.exports.record_task, "editor")
