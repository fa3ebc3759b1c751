"""Column-level data lineage. The names in `__all__` are the public API; all else may change."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lineal.model.errors import BreakingChangeError, LinealError, NameLookupError

if TYPE_CHECKING:
    from lineal.api.checking import check_contract
    from lineal.api.client import Lineal
    from lineal.api.offline.page import to_html
    from lineal.api.sql import resolve_sql
    from lineal.api.upkeep import backup_store, move_store, restore_store
    from lineal.monitoring.contracts.records import ContractViolationError
    from lineal.render.formats import to_csv, to_dot, to_json, to_mermaid
    from lineal.render.pictures import to_picture

__all__ = [
    "BreakingChangeError",
    "ContractViolationError",
    "Lineal",
    "LinealError",
    "NameLookupError",
    "backup_store",
    "check_contract",
    "move_store",
    "resolve_sql",
    "restore_store",
    "to_csv",
    "to_dot",
    "to_html",
    "to_json",
    "to_mermaid",
    "to_picture",
]

# Imported on first use: an answer needs no SQL parser, and resolving SQL needs no database library.
_HOMES = {
    "ContractViolationError": "lineal.monitoring.contracts.records",
    "check_contract": "lineal.api.checking",
    "Lineal": "lineal.api.client",
    "resolve_sql": "lineal.api.sql",
    **dict.fromkeys(("backup_store", "move_store", "restore_store"), "lineal.api.upkeep"),
    "to_html": "lineal.api.offline.page",
    "to_picture": "lineal.render.pictures",
}


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'lineal' has no attribute {name!r}")
    return getattr(import_module(_HOMES.get(name, "lineal.render.formats")), name)


def __dir__() -> list[str]:
    return __all__
