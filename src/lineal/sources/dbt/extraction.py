"""Picks from a manifest and its catalog what lineage needs of one node."""

import csv
import re
from collections.abc import Iterator
from typing import Any

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.code import code_of
from lineal.sources.dbt.manifest import TABLE_RESOURCES, Manifest, config_of, dbt_name
from lineal.sources.dbt.nodes import DocumentedColumn, Node, Relation
from lineal.sources.dbt.semantic import formulas

_EXPOSURE_KINDS = {"dashboard": "dashboard", "ml": "model", "application": "application"}
_MARKS = ("tags", "meta", "policy_tags")
_VIEWS = ("view", "ephemeral", "materialized_view")

_Columns = tuple[tuple[str, str], ...]


def node_of(manifest: Manifest, catalog: Json, item: Json) -> Node:
    resource = item["resource_type"]
    meta = (item.get("source_meta") or {}) | _meta(item)
    materialized = config_of(item).get("materialized") if resource in TABLE_RESOURCES else None
    attributes = {"dbt_id": item["unique_id"], "materialized": materialized, "meta": meta}
    attributes |= {name: item.get(name) for name in ("label", "url", "maturity")}
    attributes["deprecation_date"] = str(item.get("deprecation_date") or "")[:10]
    catalogued = _catalogued(manifest, catalog.get(item["unique_id"]) or {})
    return Node(
        id=item["unique_id"],
        resource=resource.removeprefix("unit_"),
        relation=manifest.relation(item),
        settings=manifest.settings,
        kind=_kind(item, materialized),
        file=manifest.file(item),
        aliases=_aliases(item),
        description=item.get("description") or "",
        owners=_owners(manifest, item, meta),
        tags=_tags(item),
        attributes={name: value for name, value in attributes.items() if value},
        documented=_documented(item),
        catalogued=_seed_columns(manifest, item, catalogued) or catalogued,
        parents=tuple(map(manifest.relation, manifest.parents(item))),
        code=code_of(manifest, item),
        formulas=formulas(manifest, item),
        tested=(*_tested(manifest, item), *_unit_tested(manifest, item)),
    )


def _kind(item: Json, materialized: str | None) -> str:
    resource = item["resource_type"]
    if resource in ("exposure", "saved_query"):
        return _EXPOSURE_KINDS.get(item.get("type", ""), "report")
    if resource in ("metric", "semantic_model"):
        return str(resource)
    if resource == "source":
        return ""
    return "view" if materialized in _VIEWS else "table"


def _aliases(item: Json) -> tuple[str, ...]:
    name = dbt_name(item)
    if item["resource_type"] not in TABLE_RESOURCES:
        return (item["unique_id"],)
    if item.get("version") is None:
        return name, item["unique_id"]
    latest = [name] if str(item["version"]) == str(item.get("latest_version")) else []
    return *latest, f"{name}.v{item['version']}", item["unique_id"]


def _policy_tags(column: Json) -> list[str]:
    given = column.get("policy_tags") or config_of(column).get("policy_tags") or []
    return [f"policy:{each}" for each in (given if isinstance(given, list) else [given])]


def _tags(item: Json) -> tuple[str, ...]:
    stated = (item.get("tags") or [], config_of(item).get("tags") or [])
    listed = ([tags] if isinstance(tags, str) else tags for tags in stated)
    return tuple(sorted({str(tag) for tags in listed for tag in tags}))


def _meta(item: Json) -> Json:
    return {**(config_of(item).get("meta") or {}), **(item.get("meta") or {})}


def _owners(manifest: Manifest, item: Json, meta: Json) -> tuple[str, ...]:
    group = manifest.groups.get(item.get("group") or config_of(item).get("group") or "", {})
    stated = (item.get("owner"), meta.get("owner"), meta.get("owners"), group.get("owner"))
    return next(filter(None, map(_people, stated)), ())


def _people(owner: Any) -> tuple[str, ...]:
    if isinstance(owner, dict):
        return _people(owner.get("email") or owner.get("name"))
    if isinstance(owner, list):
        return tuple(person for each in owner for person in _people(each))
    return (str(owner),) if owner else ()


def _documented(item: Json) -> tuple[DocumentedColumn, ...]:
    columns = {name: _column(name, column) for name, column in (item.get("columns") or {}).items()}
    for name, kind in (config_of(item).get("column_types") or {}).items():
        columns.setdefault(name, DocumentedColumn(name=name, type=str(kind)))
    return tuple(columns.values())


def _column(name: str, column: Json) -> DocumentedColumn:
    config = config_of(column)
    # Most of a large manifest's million columns have none of these.
    is_marked = any(map(column.get, _MARKS)) or any(map(config.get, _MARKS))
    meta = _meta(column) if is_marked else {}
    return DocumentedColumn(
        name=name.strip('"`'),
        type=column.get("data_type") or "",
        quoted=bool(column.get("quote")) or name[:1] in '"`',
        description=column.get("description") or "",
        tags=(*_tags(column), *_policy_tags(column)) if is_marked else (),
        meta=meta,
        owners=list(_people(meta["owner"])) if "owner" in meta else [],
    )


def _catalogued(manifest: Manifest, entry: Json) -> _Columns:
    columns = sorted((entry.get("columns") or {}).values(), key=lambda c: c.get("index") or 0)
    if manifest.settings.dialect == "bigquery":
        # Its catalog lists a struct's fields beside the struct.
        columns = [column for column in columns if "." not in column["name"]]
    return tuple((column["name"], column.get("type") or "") for column in columns)


def _seed_columns(manifest: Manifest, item: Json, catalogued: _Columns) -> _Columns:
    """The file's header is newer than any catalog."""
    if item["resource_type"] != "seed" or not (text := manifest.text_on_disk(item)):
        return ()
    return header_columns(manifest, item, text, catalogued)


def header_columns(manifest: Manifest, item: Json, text: str, catalogued: _Columns) -> _Columns:
    delimiter = str(config_of(item).get("delimiter") or ",")[0]
    first_line = text.partition("\n")[0][: csv.field_size_limit()]
    header = [name.strip() for name in next(csv.reader([first_line], delimiter=delimiter), [])]
    known = {name.lower(): (name, kind) for name, kind in catalogued}
    spelt = str.upper if manifest.settings.dialect in ("snowflake", "oracle") else str
    return tuple(known.get(name.lower(), (spelt(name), "")) for name in header)


def subject_of(manifest: Manifest, test: Json, parents: list[Json]) -> Json | None:
    """The node that a generic test is declared on."""
    arguments = (test.get("test_metadata") or {}).get("kwargs") or {}
    attached = manifest.items.get(test.get("attached_node") or "")
    return attached or _referred(arguments.get("model"), parents)


def _tested(manifest: Manifest, item: Json) -> Iterator[tuple[Relation, str]]:
    arguments = (item.get("test_metadata") or {}).get("kwargs") or {}
    parents = manifest.parents(item) if item["resource_type"] == "test" else []
    if subject := subject_of(manifest, item, parents):
        column = item.get("column_name") or arguments.get("column_name")
        listed = arguments.get("combination_of_columns")
        for name in filter(None, [column, *(listed if isinstance(listed, list) else [])]):
            yield manifest.relation(subject), str(name)
    if arguments.get("field") and (other := _referred(arguments.get("to"), parents)):
        yield manifest.relation(other), str(arguments["field"])


def _unit_tested(manifest: Manifest, item: Json) -> Iterator[tuple[Relation, str]]:
    rows = (item.get("expect") or {}).get("rows")
    names = [name for row in rows for name in row] if isinstance(rows, list) else []
    for model in manifest.parents(item)[:1] if names else ():
        yield from ((manifest.relation(model), name) for name in dict.fromkeys(names))


def _referred(call: Any, parents: list[Json]) -> Json | None:
    """The parent that `ref('a')` or `source('s', 'a')` in a test's argument means."""
    names = re.findall(r"['\"]([^'\"]+)['\"]", str(call or ""))[-2:]
    is_source = "source(" in str(call)
    fitting = (parent for parent in parents if (parent["resource_type"] == "source") == is_source)
    return next((parent for parent in fitting if parent["name"] in names), None)
