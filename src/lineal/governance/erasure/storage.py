"""Whether a dataset keeps rows of its own, and what gets them out of it."""

import re

from lineal.governance.erasure.lineage import STILL, Lineage
from lineal.governance.erasure.records import Action, Storage
from lineal.model.datasets import Dataset
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.names import DatasetKey
from lineal.model.queries import QUERIES_SOURCE

WITH_ROWS = ("table", "view", "file", "stream", "")
_SHOWING = ("chart", "report", "dashboard", "metric", "semantic_model", "query", "parameter")
_OF_VIEWS = (None, "view", "ephemeral")
_REFRESHED = ("materialized_view", "dynamic_table")
_MODEL_FILE = re.compile(
    r"\.(joblib|onnx|pt|pth|keras|safetensors|pmml|ckpt)$|model\.(pkl|h5)$", re.I
)


def storage_of(dataset: Dataset) -> Storage:
    attributes, kind = dataset.attributes, dataset.kind
    if attributes.get("dropped"):
        return "dropped"
    if (tool := attributes.get("tool")) and kind != "file":
        return _in_tool(dataset, tool)
    if str(attributes.get("dbt_id", "")).startswith("exposure.") and kind != "model":
        return "unknown"
    if kind == "view":
        return "view" if attributes.get("materialized") in _OF_VIEWS else "stored"
    if kind in ("application", "alert", "dashboard", "report", "chart", "feature_set"):
        return "unknown"
    return "view" if kind in (*_SHOWING, "function") else "stored"


def _in_tool(dataset: Dataset, tool: str) -> Storage:
    """A chart shows what its model has, but a workbook's cells and pivot tables are saved."""
    is_model = dataset.kind == "semantic_model"
    if tool == "excel" or dataset.attributes.get("extract"):
        return "stored"
    if tool == "looker" and dataset.key.leaf == "derived_table":
        return "unknown"
    is_loaded = tool in ("qlik", "powerbi") and not dataset.attributes.get("direct_query")
    return "stored" if is_model and is_loaded else "view"


def is_model(dataset: Dataset) -> bool:
    return dataset.kind == "model" or (
        dataset.kind == "file" and bool(_MODEL_FILE.search(dataset.name))
    )


def is_remade(lineage: Lineage, key: DatasetKey) -> bool:
    """Whether today's code makes all of it anew, so that it keeps nothing from before."""
    dataset = lineage.dataset(key)
    if lineage.gone_since(key):
        return False
    if storage_of(dataset) == "view" or _is_refreshed(dataset):
        return True
    # What a log shows may have been run once, by hand.
    sources = {f.origin.source for f in lineage.into[key] if f.origin and f.until == STILL}
    is_coded = bool(sources - {QUERIES_SOURCE, EVENTS_SOURCE})
    made = dataset.attributes.get("materialized")
    return is_coded and (made == "table" if made else dataset.derived and dataset.kind != "file")


def _is_refreshed(dataset: Dataset) -> bool:
    attributes = dataset.attributes
    is_loaded = "tool" in attributes and dataset.kind != "file"
    return is_loaded or attributes.get("materialized") in _REFRESHED


def action_for(lineage: Lineage, key: DatasetKey, has_values: bool, is_first: bool) -> Action:
    """One that `is_first` has the subject's data from no other place in the plan."""
    dataset = lineage.dataset(key)
    storage = storage_of(dataset)
    if storage == "view":
        return "review" if is_first else "nothing"
    if dataset.kind == "feature_set":
        return "refresh"
    if storage != "stored":
        return "review"
    if is_model(dataset):
        return "retrain"
    if is_remade(lineage, key) and not is_first:
        return "refresh" if _is_refreshed(dataset) else "rebuild"
    if "tool" in dataset.attributes and not is_first and not lineage.gone_since(key):
        return "refresh"
    return "delete" if has_values else "review"
