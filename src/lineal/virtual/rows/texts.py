"""The SQL behind a scanned dataset, and the datasets that the names in it mean."""

from collections.abc import Iterator, Sequence
from typing import Any

from lineal.model.datasets import Authority, Dataset, Standing
from lineal.model.facts import Definition
from lineal.model.names import DatasetKey
from lineal.sql.virtual.provenance.translating import Text, as_full_refresh, translated
from lineal.store.snapshot import Snapshot
from lineal.virtual.views.naming import table_named

_EPHEMERAL = "__dbt__cte__"


def inputs_of(snapshot: Snapshot, key: DatasetKey) -> set[DatasetKey]:
    return {edge.source for edge in snapshot.dataset_edges("target", [key])} - {key}


def query_of(snapshot: Snapshot, dataset: Dataset) -> str | None:
    """In DuckDB's SQL. None for what is made of no other dataset, or by no SQL that is stored."""
    if not inputs_of(snapshot, dataset.key):
        return None
    claims = sorted(snapshot.claims([dataset.key]), key=lambda each: -each[2].authority)
    origins = (origin for _, origin, claim in claims if _makes(claim))
    definitions = (each for origin in origins for each in snapshot.definitions(*origin))
    if (text := next((t for each in definitions for t in _texts(each)), None)) is None:
        return None
    columns = [each.name for each in dataset.columns if each.standing is Standing.DECLARED]
    sql = translated(text, dataset.name, columns)
    is_incremental = dataset.attributes.get("materialized") == "incremental"
    return as_full_refresh(sql, dataset.name) if is_incremental else sql


def _makes(claim: Dataset) -> bool:
    return claim.authority >= Authority.CODE or claim.derived


def _texts(definition: Definition) -> Iterator[Text]:
    content: dict[str, Any] = definition.content
    dialect = content.get("dialect") or content.get("settings", {}).get("dialect", "")
    if definition.reader == "database" and (view := content["object"]).get("sql"):
        yield Text(view["sql"], dialect, [each["name"] for each in view.get("columns", ())])
    elif definition.reader == "dbt" and (code := content.get("code", {})).get("compiled"):
        if content.get("resource") == "model" and not code.get("python"):
            yield Text(code["compiled"], dialect, stubs=list(code.get("ephemerals", ())))
    elif definition.reader == "sql":
        yield Text("\n;\n".join(sql for _, sql in content.get("texts", ())), dialect)


def meant_by(snapshot: Snapshot, reader: DatasetKey, parts: Sequence[str]) -> DatasetKey:
    """The graph's edges know the schemas that the author's short names were in."""
    written = [part.lower().removeprefix(_EPHEMERAL) for part in reversed(parts)]

    def fits(key: DatasetKey) -> bool:
        known = reversed(key.name.lower().split("."))
        return all(one == other for one, other in zip(written, known, strict=False))

    fitting = [key for key in (*inputs_of(snapshot, reader), reader) if fits(key)]
    others = [key for key in fitting if key != reader] or fitting
    schema = reader.name.rpartition(".")[0]
    beside = [key for key in others if key.name.rpartition(".")[0] == schema]
    best = others if len(others) == 1 else beside
    return best[0] if len(best) == 1 else table_named(snapshot, parts)
