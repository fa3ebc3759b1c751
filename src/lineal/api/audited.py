"""Which operations the audit log records, and as what. A new one is recorded unless named here."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from lineal.access.deeds import Actor, Deed
from lineal.api.questions import Operation

_PLUMBING = {"ingest", "_claim_delivery", "_finish_delivery", "_rollback_basis"}
# A task's step in the store goes by the task's name.
_TASKS = {
    "_queue_notice": "notify",
    "_queue_exposure_notices": "notify_exposure",
    "_record_causes": "monitor",
    "_save_view": "create_view",
    "_record_profiles": "profile",
    "_record_contract_check": "check_contracts",
}
_MEASURING = {"_record_profiles", "_record_contract_check"}
_SUBJECTS = ("name", "names", "source", "namespace", "user", "id", "revision")
_LABELS = {"id": "incident ", "revision": "revision "}
# Events and an internal step's JSON are bulk, and may hold data.
_KEPT = {
    "_save_view": ("name", "replace", "force"),
    "ingest": ("source",),
    "_queue_notice": ("name", "about"),
}
_UNSAID = ("apply", "if_revision", "timeout")


def change_deed(operation: Operation[..., Any], arguments: Mapping[str, Any], result: Any) -> Deed:
    name = operation.name
    kept = _KEPT.get(name, ("name",) if operation.is_internal else arguments.keys() - _UNSAID)
    details = {key: value for key, value in _given(operation, arguments).items() if key in kept}
    key = next((each for each in _SUBJECTS if each in details), "")
    subject = _LABELS.get(key, "") + _listed(details.pop(key, ""))
    deed = Deed(_TASKS.get(name, name.strip("_")), subject, details)
    if name in ("create_token", "revoke_token", "end_session"):
        return deed._replace(subject=result.user, details=details | {"token_id": result.id})
    if name == "_record_causes":
        return deed._replace(details={"opened": result.opened, "resolved": result.resolved})
    if name == "_queue_exposure_notices":
        titles = [title for _, _, title, _ in json.loads(arguments["messages"])]
        subject = _listed([*dict.fromkeys(titles)]).removeprefix("Exposure of ")
        return deed._replace(subject=subject, details={"messages": len(titles)})
    if name == "_record_profiles":
        return deed._replace(details={"datasets": result.saved})
    if name == "_record_contract_check":
        from lineal.monitoring.contracts.stored import contract_of

        found = {"violations": len(arguments["violations"])}
        return deed._replace(subject=contract_of(arguments["terms"]).name, details=found)
    return deed


def has_effect(name: str, actor: Actor, result: Any, has_written: Callable[[], bool]) -> bool:
    """Whether an edit that made no revision is recorded all the same."""
    if name in _PLUMBING or (name in _MEASURING and actor.standing == "server"):
        return False
    if name == "_record_causes":
        return bool(result.opened or result.resolved)
    # Forgetting also deletes runs and queries, which have no revisions.
    is_idle = getattr(result, "revision", 0) is None and name != "forget"
    return not is_idle and getattr(result, "applied", True) and has_written()


def export_deed(operation: Operation[..., Any], arguments: Mapping[str, Any]) -> Deed:
    details = {k: value for k, value in _given(operation, arguments).items() if k not in _UNSAID}
    if operation.name == "query":
        return Deed("query", "", details)
    subject = _listed(details.pop("select", "")) or "the whole graph"
    events = {"format": "openlineage"} if operation.name == "export_events" else {}
    return Deed("export", subject, details | events)


def _given(operation: Operation[..., Any], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without defaults, which HTTP fills in and Python leaves out."""
    defaults = {name: each.default for name, each in operation.signature.parameters.items()}
    return {
        name: value
        for name, value in arguments.items()
        if (tuple(value) if isinstance(value, list) else value) != defaults.get(name)
    }


def _listed(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
