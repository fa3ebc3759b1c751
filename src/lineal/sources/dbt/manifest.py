"""Picks from a manifest what lineage needs of each node."""

import csv
import re
from collections.abc import Iterator
from hashlib import blake2b, md5
from pathlib import Path
from typing import Any

from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.nodes import Code, DocumentedColumn, Node, Relation, Templating
from lineal.sources.sql_files import sql_settings
from lineal.sources.text_files import read_text
from lineal.sql.dialects import is_dialect

_SECTIONS = ("nodes", "sources", "exposures", "metrics", "semantic_models", "saved_queries")
_TABLE_RESOURCES = ("model", "seed", "snapshot", "source")
_EXPOSURE_KINDS = {"dashboard": "dashboard", "ml": "model", "application": "application"}
_BUILT_IN_TESTS = ("unique", "not_null", "accepted_values", "relationships")
# A macro that uses these needs dbt itself, or a warehouse.
_NEEDS_DBT = re.compile(r"\b(?:return\s*\(|adapter\.|run_query|statement\s*\(|graph\.)")


class Manifest:
    def __init__(
        self, manifest: Json, catalog: Json, settings: SourceSettings, folder: Path | None
    ) -> None:
        """`folder` is the project's, where its files are at hand."""
        self.items: dict[str, Json] = {
            k: v for s in _SECTIONS for k, v in (manifest.get(s) or {}).items()
        }
        self._manifest = manifest
        self._catalog = catalog
        self._folder = folder
        self._encoding = settings.encoding
        self._macros: dict[str, Json] = manifest.get("macros") or {}
        adapter = str(manifest["metadata"].get("adapter_type") or "")
        self.settings = sql_settings(settings, adapter if is_dialect(adapter) else "")
        self.project = self._project_name()
        self._tables = {_dotted(item) for item in self.items.values() if _has_table(item)}

    def _project_name(self) -> str:
        metadata = self._manifest["metadata"]
        packages = {item.get("package_name", "") for item in self.items.values()}
        # Older manifests give only the name's MD5.
        hashed = (
            p
            for p in packages
            if md5(p.encode(), usedforsecurity=False).hexdigest() == metadata.get("project_id")
        )
        return str(metadata.get("project_name") or next(hashed, ""))

    def nodes(self) -> Iterator[tuple[Json, Node]]:
        for item in self.items.values():
            if item["resource_type"] not in ("operation", "analysis", "sql_operation", "function"):
                yield item, self._node(item)

    def relation(self, item: Json) -> Relation:
        resource = item["resource_type"]
        if resource not in _TABLE_RESOURCES:
            prefix = "" if resource in ("exposure", "test") else f"{resource}."
            return Relation(
                name=prefix + item["name"],
                project=self.project or item.get("package_name") or "dbt",
            )
        if _has_table(item):
            return Relation(name=item.get("relation_name") or _dotted(item))
        clashes = _dotted(item) in self._tables
        return Relation(name=_dotted(item) + ("__ephemeral" if clashes else ""))

    def parents(self, item: Json) -> list[Json]:
        ids = dict.fromkeys((item.get("depends_on") or {}).get("nodes") or ())
        return [
            self.items[each]
            for each in ids
            if each in self.items and self.items[each]["resource_type"] != "function"
        ]

    def _node(self, item: Json) -> Node:
        config, resource = item.get("config") or {}, item["resource_type"]
        meta = {
            **(config.get("meta") or {}),
            **(item.get("source_meta") or {}),
            **(item.get("meta") or {}),
        }
        materialized = (
            config.get("materialized") if resource in ("model", "seed", "snapshot") else None
        )
        attributes = {
            "dbt_id": item["unique_id"],
            "materialized": materialized,
            "meta": meta,
            **{name: item.get(name) for name in ("label", "url", "maturity")},
        }
        return Node(
            id=item["unique_id"],
            resource=resource,
            relation=self.relation(item),
            settings=self.settings,
            kind=_kind(item, materialized),
            file=self._file(item),
            aliases=_aliases(item),
            description=item.get("description") or "",
            owners=self._owners(item, meta),
            tags=_tags(item),
            attributes={name: value for name, value in attributes.items() if value},
            documented=_documented(item),
            catalogued=self._seed_columns(item) or self._catalogued(item),
            parents=tuple(map(self.relation, self.parents(item))),
            code=self._code(item),
            tested=tuple(self._tested(item)) if resource == "test" else (),
        )

    def _file(self, item: Json) -> str:
        path = str(item.get("original_file_path") or "").replace("\\", "/")
        package = item.get("package_name")
        return (
            f"dbt_packages/{package}/{path}" if self.project and package != self.project else path
        )

    def _own_text(self, item: Json) -> str:
        path = Path(self._file(item))
        if self._folder is None or path.is_absolute() or ".." in path.parts:
            return ""
        try:
            return read_text(self._folder / path, self._encoding)
        except LinealError:
            return ""

    def _owners(self, item: Json, meta: Json) -> tuple[str, ...]:
        groups = (self._manifest.get("groups") or {}).values()
        name = item.get("group") or (item.get("config") or {}).get("group")
        group: Json = next((each for each in groups if each["name"] == name), {})
        stated = (item.get("owner"), meta.get("owner"), meta.get("owners"), group.get("owner"))
        return next(filter(None, map(_people, stated)), ())

    def _catalogued(self, item: Json) -> tuple[tuple[str, str], ...]:
        columns = ((self._catalog.get(item["unique_id"]) or {}).get("columns") or {}).values()
        ordered = sorted(columns, key=lambda column: column.get("index") or 0)
        names = {column["name"] for column in ordered}
        # BigQuery lists a struct's fields beside it.
        nested = self.settings.dialect == "bigquery"
        top = (
            (
                c
                for c in ordered
                if not (nested and c["name"].partition(".")[0] in names - {c["name"]})
            )
            if nested
            else ordered
        )
        return tuple((column["name"], column.get("type") or "") for column in top)

    def _seed_columns(self, item: Json) -> tuple[tuple[str, str], ...]:
        """The file's header is newer than any catalog."""
        if item["resource_type"] != "seed" or not (text := self._own_text(item)):
            return ()
        delimiter = str((item.get("config") or {}).get("delimiter") or ",")[0]
        header = next(csv.reader([text.partition("\n")[0][:100_000]], delimiter=delimiter), [])
        known = {name.lower(): (name, kind) for name, kind in self._catalogued(item)}
        spelt = str.upper if self.settings.dialect in ("snowflake", "oracle") else str
        return tuple(known.get(name.strip().lower(), (spelt(name.strip()), "")) for name in header)

    def _tested(self, item: Json) -> Iterator[tuple[Relation, str]]:
        arguments = (item.get("test_metadata") or {}).get("kwargs") or {}
        parents = self.parents(item)
        subject = self.items.get(item.get("attached_node") or "") or _referred(
            arguments.get("model"), parents
        )
        column = item.get("column_name") or arguments.get("column_name")
        listed = arguments.get("combination_of_columns") or []
        for name in filter(None, [column, *(listed if isinstance(listed, list) else [])]):
            if subject is not None:
                yield self.relation(subject), str(name)
        other = _referred(arguments.get("to"), parents)
        if other is not None and arguments.get("field"):
            yield self.relation(other), str(arguments["field"])

    def _code(self, item: Json) -> Code | None:
        resource, test = item["resource_type"], item.get("test_metadata")
        if resource not in ("model", "snapshot", "test"):
            return None
        compiled = item.get("compiled_code")
        if test and (
            compiled is None
            or (test["name"] in _BUILT_IN_TESTS and not item["config"].get("where"))
        ):
            return None
        template = _unix(item.get("raw_code") or "")
        before = (
            self._own_text(item).partition(template)[0:2] if template and not test else ("", "")
        )
        ephemerals = self._ephemerals(item)
        return Code(
            template=template,
            compiled=compiled and _unix(_without_inlined(compiled, item)),
            first_line=before[0].count("\n") + 1 if before[1] else 1,
            python=item.get("language") == "python",
            ephemerals={name: self.relation(parent) for name, parent in ephemerals.items()},
            macros=self.macro_digests((item.get("depends_on") or {}).get("macros") or ()),
            wrapper=_snapshot_columns(item["config"]) if resource == "snapshot" else "",
            templating=None if compiled is not None else self._templating(item, template),
        )

    def _ephemerals(self, item: Json) -> dict[str, Json]:
        found: dict[str, Json] = {}
        queue = [item]
        for each in queue:
            for parent in self.parents(each):
                if (
                    parent["resource_type"] == "model"
                    and not _has_table(parent)
                    and all(parent is not seen for seen in queue)
                ):
                    queue.append(parent)
                    for name in (parent["name"], parent.get("alias") or parent["name"]):
                        found[f"__dbt__cte__{name}".lower()] = parent
        return found

    def macro_digests(self, ids: Any) -> dict[str, str]:
        """Of these macros and those that they call, leaving out dbt's own."""
        digests: dict[str, str] = {}
        queue = list(ids)
        for each in queue:
            macro = self._macros.get(each)
            if (
                macro
                and each not in digests
                and not each.startswith(("macro.dbt.", f"macro.dbt_{self.settings.dialect}."))
            ):
                digests[each] = blake2b(
                    macro["macro_sql"].encode(errors="replace"), digest_size=6
                ).hexdigest()
                queue += (macro.get("depends_on") or {}).get("macros") or ()
        return digests

    def _templating(self, item: Json, template: str) -> Templating:
        macros = self._plain_macros(template, item.get("package_name"))
        words = set(re.findall(r"\w+", template + macros))
        relations = {}
        for other in (*(self.items[i] for i in item.get("may_depend_on", ())), *self.parents(item)):
            if other["resource_type"] in _TABLE_RESOURCES:
                name = (
                    f"{other['source_name']}.{other['name']}"
                    if other["resource_type"] == "source"
                    else other["name"]
                )
                relations[name] = self.relation(other).name
        variables = {**self._manifest.get("vars", {}), **self.settings.variables}
        return Templating(
            relations=relations,
            variables={name: value for name, value in variables.items() if name in words},
            macros=macros,
            target={"type": self.settings.dialect} if self.settings.dialect else {},
        )

    def _plain_macros(self, template: str, package: str | None) -> str:
        own = {
            m["name"]: m["macro_sql"]
            for m in self._macros.values()
            if m.get("package_name") == package
        }
        used: dict[str, str] = {}
        queue = [template]
        for text in queue:
            for name in sorted(own.keys() & set(re.findall(r"(\w+)\s*\(", text)) - used.keys()):
                if not _NEEDS_DBT.search(own[name]):
                    used[name] = own[name]
                    queue.append(own[name])
        return "".join(used.values())


def _has_table(item: Json) -> bool:
    ephemeral = (item.get("config") or {}).get("materialized") == "ephemeral"
    return item["resource_type"] in _TABLE_RESOURCES and not ephemeral


def _dotted(item: Json) -> str:
    leaf = item.get("identifier") or item.get("alias") or item["name"]
    return ".".join(filter(None, (item.get("database"), item.get("schema"), leaf)))


def _kind(item: Json, materialized: str | None) -> str:
    resource = item["resource_type"]
    if resource in ("exposure", "saved_query"):
        return _EXPOSURE_KINDS.get(item.get("type", ""), "report")
    if resource in ("metric", "semantic_model"):
        return str(resource)
    if resource == "source":
        return ""
    return "view" if materialized in ("view", "ephemeral", "materialized_view") else "table"


def _aliases(item: Json) -> tuple[str, ...]:
    name = item["name"]
    if item["resource_type"] == "source":
        return f"{item['source_name']}.{name}", item["unique_id"]
    if item["resource_type"] not in _TABLE_RESOURCES:
        return (item["unique_id"],)
    if item.get("version") is None:
        return name, item["unique_id"]
    latest = [name] if str(item["version"]) == str(item.get("latest_version")) else []
    return *latest, f"{name}.v{item['version']}", item["unique_id"]


def _tags(item: Json) -> tuple[str, ...]:
    stated = (item.get("tags") or [], (item.get("config") or {}).get("tags") or [])
    return tuple(
        sorted({str(tag) for tags in stated for tag in ([tags] if isinstance(tags, str) else tags)})
    )


def _people(owner: Any) -> tuple[str, ...]:
    if isinstance(owner, dict):
        return _people(owner.get("email") or owner.get("name"))
    if isinstance(owner, list):
        return tuple(person for each in owner for person in _people(each))
    return (str(owner),) if owner else ()


def _documented(item: Json) -> tuple[DocumentedColumn, ...]:
    columns = {
        name: DocumentedColumn(
            name=name.strip('"`'),
            type=column.get("data_type") or "",
            quoted=bool(column.get("quote")) or name[:1] in '"`',
            description=column.get("description") or "",
            tags=_tags(column),
            meta={**((column.get("config") or {}).get("meta") or {}), **(column.get("meta") or {})},
        )
        for name, column in (item.get("columns") or {}).items()
    }
    for name, kind in ((item.get("config") or {}).get("column_types") or {}).items():
        columns.setdefault(name, DocumentedColumn(name=name, type=str(kind)))
    return tuple(columns.values())


def _referred(call: Any, parents: list[Json]) -> Json | None:
    """The parent that `ref('a')` or `source('s', 'a')` in a test's argument means."""
    names = re.findall(r"['\"]([^'\"]+)['\"]", str(call or ""))
    is_source = "source(" in str(call)
    return next(
        (
            p
            for p in parents
            if p["name"] in names[-2:] and (p["resource_type"] == "source") == is_source
        ),
        None,
    )


def _unix(text: str) -> str:
    return text.replace("\r\n", "\n")


def _without_inlined(compiled: str, item: Json) -> str:
    """dbt pastes each ephemeral model in. They are resolved once, as datasets of their own."""
    for cte in item.get("extra_ctes") or ():
        if sql := (cte.get("sql") or "").strip():
            compiled = compiled.replace(sql, f"{sql.split(maxsplit=1)[0]} as (select 1)", 1)
    return compiled


def _snapshot_columns(config: Json) -> str:
    names = config.get("snapshot_meta_column_names") or {}
    keys = config.get("unique_key") or []
    changed = config.get("updated_at") or "current_timestamp"
    identity = ", ".join([*([keys] if isinstance(keys, str) else keys), changed])
    columns = {
        "dbt_scd_id": f"md5(concat({identity}))",
        **dict.fromkeys(("dbt_updated_at", "dbt_valid_from", "dbt_valid_to"), changed),
    }
    if config.get("hard_deletes") == "new_record":
        columns["dbt_is_deleted"] = "'False'"
    return ", ".join(f"{value} as {names.get(name) or name}" for name, value in columns.items())
