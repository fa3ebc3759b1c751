"""AI systems."""


class ModelCalls:
    pass
