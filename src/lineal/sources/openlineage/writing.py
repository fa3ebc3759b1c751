"""The envelopes of the events and facets that Lineal itself emits."""

from datetime import datetime
from functools import cache
from importlib import metadata
from typing import Any, Literal

Json = dict[str, Any]

_SPEC = "https://openlineage.io/spec"
# For each schema: the facet's key, and the version that it is written in.
_FACETS = {
    "ColumnLineageDatasetFacet": ("columnLineage", "1-2-0"),
    "DataQualityAssertionsDatasetFacet": ("dataQualityAssertions", "1-1-0"),
    "DatasetTypeDatasetFacet": ("datasetType", "1-0-1"),
    "DatasetVersionDatasetFacet": ("version", "1-0-1"),
    "DocumentationDatasetFacet": ("documentation", "1-1-0"),
    "ErrorMessageRunFacet": ("errorMessage", "1-0-1"),
    "ExecutionParametersRunFacet": ("executionParameters", "1-0-0"),
    "InputStatisticsInputDatasetFacet": ("inputStatistics", "1-0-0"),
    "JobTypeJobFacet": ("jobType", "2-0-4"),
    "LifecycleStateChangeDatasetFacet": ("lifecycleStateChange", "1-0-1"),
    "OutputStatisticsOutputDatasetFacet": ("outputStatistics", "1-0-2"),
    "OwnershipDatasetFacet": ("ownership", "1-0-1"),
    "OwnershipJobFacet": ("ownership", "1-0-1"),
    "ParentRunFacet": ("parent", "1-2-0"),
    "SchemaDatasetFacet": ("schema", "1-2-0"),
    "SymlinksDatasetFacet": ("symlinks", "1-0-1"),
    "TagsDatasetFacet": ("tags", "1-0-0"),
    "TestRunFacet": ("test", "1-0-1"),
}


@cache
def _producer() -> str:
    return f"urn:lineal:{metadata.version('lineal')}"


def event(kind: Literal["RunEvent", "JobEvent", "DatasetEvent"], at: datetime, **body: Any) -> Json:
    url = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/{kind}"
    return {"eventTime": at.isoformat(), "producer": _producer(), "schemaURL": url, **body}


def facet(schema: str, **body: Any) -> Json:
    """Under its key, to be joined to others with `|`. Empty if it would say nothing."""
    if all(value in (None, "", [], {}) for value in body.values()):
        return {}
    key, version = _FACETS[schema]
    url = f"{_SPEC}/facets/{version}/{schema}.json#/$defs/{schema}"
    return {key: {"_producer": _producer(), "_schemaURL": url, **body}}


def own_facet(key: str, **body: Any) -> Json:
    """One that the specification does not have."""
    url = f"{_SPEC}/2-0-2/OpenLineage.json#/$defs/BaseFacet"
    return {key: {"_producer": _producer(), "_schemaURL": url, **body}} if body else {}


def present(**members: Any) -> Json:
    """The specification allows no nulls."""
    return {name: value for name, value in members.items() if value not in (None, "", [], {})}


def dataset_type(kind: str) -> Json:
    return facet("DatasetTypeDatasetFacet", datasetType=kind.upper())
