"""Data contracts."""


class ContractCalls:
    pass
