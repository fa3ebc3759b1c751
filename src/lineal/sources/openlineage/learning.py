"""How events tell of models, feature sets and training. The specification has no facet for it.

The `mlflow_` facets are those of the MLflow adapter in openlineage-oai.
"""

import math
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

import msgspec

from lineal.model.names import DatasetKey

# A run facet of Lineal's own, with the `label` and the `metrics` of a training.
TRAINING_FACET = "lineal_training"
_SIGNS = re.compile(r"[^a-z]")
_KINDS = {
    **dict.fromkeys(("model", "mlmodel", "aimodel", "mlflowmodel", "registeredmodel"), "model"),
    **dict.fromkeys(("featureset", "featureview", "featuregroup", "featuretable"), "feature_set"),
    **dict.fromkeys(("feastfeatureview", "feastfeatureservice"), "feature_set"),
}
_TRAINING_JOBS = ("train", "training", "modeltraining", "mltraining", "finetuning")
_MODEL_FILE = re.compile(
    r"\.(joblib|onnx|pt|pth|ckpt|keras|safetensors|gguf|pmml|mlmodel|tflite|cbm|ubj)$",
    re.IGNORECASE,
)
# These formats hold data as often as models.
_ANY_OBJECT = re.compile(r"model.*\.(pkl|pickle|h5|hdf5|pb|bin|rds)$", re.IGNORECASE)
_REGISTRY = re.compile(r"mlflow(\+\w+)?(://|$)", re.IGNORECASE)
_NO_MODEL = re.compile(
    r"(?<![a-z])([xy]_(train|test|val)|data(sets?)?|features|labels|embeddings|predictions|metrics)"
    r"(\.\w+)?$|^experiments?[/.][^/.]+$",
    re.IGNORECASE,
)
_DATA_FILE = re.compile(r"\.(csv|tsv|parquet|orc|avro|jsonl|txt|log|html|png|pdf)$", re.IGNORECASE)
# A bare number in a path may be a tenant's or an experiment's, except in MLflow's `models:/name/3`.
_VERSION_IN_PATH = re.compile(
    r"(.*(?:^|[/_-])|.*/(?:version|date|dt)=)(v\d+(?:\.\d+)*|(?<==)[^/]+|20\d\d-\d\d-\d\d)(?=/|\.\w+$|$)"
    r"|(models:/[^/]+/)(\d+)$",
    re.IGNORECASE,
)
_PARAMETERS = ("params", "parameters", "hyperparameters", "hyperParameters")


@lru_cache(maxsize=4096)
def _plain(word: str) -> str:
    return _SIGNS.sub("", word.lower())


def kind_called(word: str) -> str:
    """Of a `datasetType`."""
    return _KINDS.get(_plain(word), "")


def kind_in(facets: Mapping[str, Any]) -> str:
    """By a facet that only a model or a feature set has, such as Feast's and MLflow's."""
    return next(filter(None, (kind_called(name) for name in sorted(facets) if name != "model")), "")


def is_model_file(name: str) -> bool:
    return bool(_MODEL_FILE.search(name)) and not _NO_MODEL.search(name)


def is_named_as_model(key: DatasetKey) -> bool:
    is_suggestive = _REGISTRY.match(key.namespace) or _ANY_OBJECT.search(key.name)
    return is_model_file(key.name) or bool(is_suggestive and may_be_model(key.name))


def is_model(key: DatasetKey, facets: Mapping[str, Any]) -> bool:
    stated = kind_called(_member(facets, "datasetType", "datasetType")) or kind_in(facets)
    return stated == "model" or is_named_as_model(key)


def may_be_model(name: str) -> bool:
    return not (_NO_MODEL.search(name) or _DATA_FILE.search(name))


def is_training(job_kind: str) -> bool:
    return _plain(job_kind) in _TRAINING_JOBS


def _members(facets: Mapping[str, Any], *names: str) -> Iterator[Any]:
    for facet in facets.values():
        if isinstance(facet, dict):
            yield from (facet[name] for name in names if facet.get(name) is not None)


def _pairs(facets: Mapping[str, Any], *names: str) -> Iterator[tuple[str, Any]]:
    """From any facet that has such a member, as a mapping or as a list of keys and values."""
    for given in _members(facets, *names):
        if isinstance(given, dict):
            yield from given.items()
        elif isinstance(given, list):
            listed = (each for each in given if isinstance(each, dict) and "value" in each)
            yield from (
                (str(each.get("key") or each.get("name")), each["value"]) for each in listed
            )


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else msgspec.json.encode(value, enc_hook=str).decode()


def parameters_in(facets: Mapping[str, Any]) -> dict[str, str]:
    """Airflow's own facets have `params` too, but deeper down."""
    return {name: as_text(value) for name, value in _pairs(facets, *_PARAMETERS)}


def metrics_in(facets: Mapping[str, Any]) -> dict[str, float]:
    found = {}
    for name, value in _pairs(facets, "metrics"):
        try:
            found[name] = float(value)
        except (TypeError, ValueError, OverflowError):
            continue
    return {name: value for name, value in found.items() if math.isfinite(value)}


def label_in(facets: Mapping[str, Any]) -> str:
    return _member(facets, TRAINING_FACET, "label")


def version_in(facets: Mapping[str, Any]) -> str:
    """The standard facet's, an Iceberg snapshot, or what MLflow knows it by."""
    return (
        _member(facets, "version", "datasetVersion")
        or _member(facets, "icebergScanReport", "snapshotId")
        or _member(facets, "icebergCommitReport", "snapshotId")
        or _member(facets, "mlflow_dataset", "digest")
        or str(next(_members(facets, "registeredModelVersion"), ""))
    )


def version_in_path(name: str) -> str:
    """Of a model that has a path for each version, as in `churn/v3/model.onnx`."""
    match = _VERSION_IN_PATH.match(name)
    return match[2] or match[4] if match else ""


def any_version(name: str) -> str:
    """That path with a star for its version."""
    match = _VERSION_IN_PATH.match(name)
    return f"{match[1] or match[3] or ''}*{name[match.end() :]}" if match else name


def signature_in(facets: Mapping[str, Any]) -> list[str]:
    """The names of a model's inputs, by MLflow's signature or by its schema."""
    listed = (
        facets.get("schema", {}).get("fields") if isinstance(facets.get("schema"), dict) else []
    )
    inside = (value for name, value in _pairs(facets, "signature") if name == "inputs" and value)
    for text in (*_members(facets, "signatureInputs"), *inside):
        try:
            listed = msgspec.json.decode(text) if isinstance(text, str) else text
        except msgspec.DecodeError:
            continue
    named = (each for each in listed if isinstance(each, dict)) if isinstance(listed, list) else ()
    return [each["name"] for each in named if isinstance(each.get("name"), str)]


def _member(facets: Mapping[str, Any], facet: str, name: str) -> str:
    value = facets[facet].get(name) if isinstance(facets.get(facet), dict) else None
    return str(value) if isinstance(value, str | int | float) else ""
