"""Sharing virtual datasets, and tracking rows."""


class SharingCalls:
    pass
