"""Tells a contract's format by its content."""

import json
from pathlib import Path, PurePosixPath

from lineal.model.contracts import Contract
from lineal.model.errors import LinealError
from lineal.sources.contracts.nodes import Node
from lineal.sources.contracts.simple import simple_contract
from lineal.sources.text_files import read_text


def read_contracts(file: Path) -> list[Contract]:
    return contracts_in(read_text(file), str(file))


def contracts_in(text: str, file: str) -> list[Contract]:
    """One for each dataset. Unless it says otherwise, a contract is called as its file is."""
    try:
        found = _contracts(text, file, PurePosixPath(file).name)
    except RecursionError:
        raise LinealError(f"{file} is nested too deeply.", "Flatten it.") from None
    if not found:
        hint = "A dbt model needs `columns`, and in a manifest an enforced contract."
        raise LinealError(f"{file} holds no contract.", hint)
    return found


def _contracts(text: str, file: str, name: str) -> list[Contract]:
    if text.lstrip().startswith("{") and '"dbt_schema_version"' in text[:1_000]:
        return _of_manifest(text, file, name)
    # JSON may be indented with tabs, which YAML forbids.
    root = Node.of(text.replace("\t", " ") if text.lstrip().startswith("{") else text, file)
    if not root.is_map:
        raise root.error("this is no contract", "It needs `dataset` and `columns`.")
    keys = root.entries().keys()
    if "dataContractSpecification" in keys:
        hint = "Convert it to the Open Data Contract Standard."
        raise root.error("Lineal does not read the Data Contract Specification", hint)
    if keys & {"apiVersion", "kind", "datasetName"}:
        from lineal.sources.contracts.odcs import odcs_contracts

        return odcs_contracts(root, name)
    if keys & {"models", "sources", "seeds", "snapshots"} and "dataset" not in keys:
        from lineal.sources.contracts.dbt import dbt_contracts

        return dbt_contracts(root, name)
    return [simple_contract(root, name)]


def _of_manifest(text: str, file: str, name: str) -> list[Contract]:
    from lineal.sources.contracts.manifests import manifest_contracts

    try:
        return manifest_contracts(json.loads(text), file, name)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        message = f"{file} is not a dbt manifest that can be read: {error}."
        raise LinealError(message, "Run `dbt parse` again.") from None
