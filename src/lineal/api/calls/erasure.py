"""Erasure plans."""


class ErasureCalls:
    pass
