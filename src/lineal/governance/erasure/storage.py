"""Whether a dataset keeps rows of its own, and what gets them out of it."""

import re

from lineal.governance.erasure.lineage import STILL, Lineage
from lineal.governance.erasure.records import Action, Storage
from lineal.model.datasets import Dataset
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.names import DatasetKey, OriginId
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


def is_apart(lineage: Lineage, key: DatasetKey, source: DatasetKey) -> bool:
    """Whether it is loaded from another system. An ephemeral model is in none of its own."""
    own, other = lineage.dataset(key), lineage.dataset(source)
    is_inlined = any(each.attributes.get("materialized") == "ephemeral" for each in (own, other))
    return other.kind == "file" or (source.namespace != key.namespace and not is_inlined)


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
    origins = {f.origin for f in lineage.into[key] if f.origin and f.until == STILL}
    coded = [each for each in origins if each.source not in (QUERIES_SOURCE, EVENTS_SOURCE)]
    if made := dataset.attributes.get("materialized"):
        return bool(coded) and made == "table"
    # What a second script adds, the first does not make again.
    is_made = dataset.derived and dataset.kind not in ("file", "stream") and len(coded) == 1
    return is_made and not _is_made_once(lineage, key, coded[0])


def _is_made_once(lineage: Lineage, key: DatasetKey, origin: OriginId) -> bool:
    """By a CREATE TABLE IF NOT EXISTS, which does nothing the second time."""
    if origin not in lineage.conditional:
        return False
    texts = lineage.snapshot.definitions(*origin)[0].content.get("texts", ())
    script = "\n".join(sql for _, sql in texts)
    name = rf"\s+EXISTS\s+[^\s(]*\b{re.escape(key.leaf)}\b"
    is_dropped = re.search(rf"\bIF{name}", script, re.IGNORECASE)
    return not is_dropped and bool(re.search(rf"\bIF\s+NOT{name}", script, re.IGNORECASE))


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
