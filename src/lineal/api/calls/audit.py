"""Audit reports."""


class AuditCalls:
    pass
