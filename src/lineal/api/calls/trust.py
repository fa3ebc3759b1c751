"""Trust in a dataset."""


class TrustCalls:
    pass
