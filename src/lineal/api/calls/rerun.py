"""Running jobs again, and finding what to reuse."""


class RerunCalls:
    pass
