"""Exposure of a source."""


class ExposureCalls:
    pass
