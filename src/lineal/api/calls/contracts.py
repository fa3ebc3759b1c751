"""Data contracts."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from lineal import api
from lineal.api.questions import Operation, Task
from lineal.monitoring import contracts as checks

if TYPE_CHECKING:
    from lineal.monitoring.contracts.records import ContractReport


class ContractCalls:
    contracts = Operation(lambda: checks.stored.contracts)
    _check_schema = Operation(lambda: checks.stored.check_schema, runs_sql=True)
    _draft_basis = Operation(lambda: checks.stored.draft_basis)
    _record_contract_check = Operation(lambda: checks.stored.record_contract_check, "editor")
    check_contracts = Task(lambda: api.checking.check_contracts, "editor")
    draft_contract = Task(lambda: api.drafting.draft_contract, "editor")

    def check(
        self,
        contract: str | Path,
        data: str | Path | None = None,
        *,
        dataset: str | None = None,
        decimal: str | None = None,
        date_order: str | None = None,
        raises: bool = True,
    ) -> ContractReport:
        """As `check_contract`, and records the result. With no `data`, it reads the scanned one."""
        from lineal.api.checking import check, chosen, concluded
        from lineal.monitoring.contracts.checking import Reader

        checked = check(self, chosen(contract, dataset), data, Reader(decimal, date_order))
        return concluded(checked, raises)
