"""The log of who changed or exported what."""


class AuditLogCalls:
    pass
