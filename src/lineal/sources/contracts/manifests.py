"""The enforced contracts in a dbt manifest, each read as the schema.yml that it came from."""

from collections import defaultdict
from typing import Any

import yaml
from msgspec import structs

from lineal.model.contracts import Contract
from lineal.sources.contracts.dbt import model_contract
from lineal.sources.contracts.nodes import Node

Json = dict[str, Any]
_SETTINGS = {"severity": "ERROR", "where": None, "error_if": "!= 0", "enabled": True}


def manifest_contracts(manifest: Json, file: str, name: str) -> list[Contract]:
    tests = defaultdict(list)
    for node in manifest["nodes"].values():
        if node.get("test_metadata"):
            tests[node.get("attached_node")].append(_test(node))
    return [
        _contract(node, tests[key], file, name)
        for key, node in manifest["nodes"].items()
        if (node.get("config", {}).get("contract") or {}).get("enforced")
    ]


def _test(node: Json) -> Json:
    test, config = node["test_metadata"], node.get("config", {})
    given = {key: value for key, value in test.get("kwargs", {}).items() if key != "model"}
    own = {key: config[key] for key, usual in _SETTINGS.items() if config.get(key, usual) != usual}
    return {".".join(filter(None, (test.get("namespace"), test["name"]))): given | own}


def _contract(node: Json, tests: list[Json], file: str, name: str) -> Contract:
    columns = [
        {key: column.get(key) for key in ("name", "data_type", "constraints")}
        for column in node.get("columns", {}).values()
    ]
    table = ".".join(filter(None, (node.get("schema"), node.get("alias") or node["name"])))
    model = {"name": node["name"], "columns": columns, "constraints": node.get("constraints")}
    model |= {"tests": tests, "config": {"alias": table, "contract": {"enforced": True}}}
    # On one line, since the lines of this text are not the manifest's.
    text = yaml.safe_dump(model, default_flow_style=True, width=2**30)
    return structs.replace(model_contract(Node.of(text, file), name), line=0)
