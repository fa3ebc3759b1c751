"""Data contracts."""

from lineal.api.questions import Operation
from lineal.monitoring import contracts as checks


class ContractCalls:
    contracts = Operation(lambda: checks.stored.contracts)
    check_schema = Operation(lambda: checks.stored.check_schema, runs_sql=True)
    record_contract_check = Operation(lambda: checks.stored.record_contract_check, "editor")
