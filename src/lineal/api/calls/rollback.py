"""Going back to an earlier state."""


class RollbackCalls:
    pass
