"""Anomalies, and what causes them."""


class CauseCalls:
    pass
