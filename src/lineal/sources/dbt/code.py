"""A node's SQL: compiled, or with what Jinja needs, and what it was compiled from."""

import re
from collections.abc import Iterable
from hashlib import blake2b

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.manifest import TABLE_RESOURCES, Manifest, config_of, dbt_name, has_table
from lineal.sources.dbt.nodes import Code, Relation, Templating

_BUILT_IN_TESTS = ("unique", "not_null", "accepted_values", "relationships")


def code_of(manifest: Manifest, item: Json) -> Code | None:
    resource, compiled = item["resource_type"], item.get("compiled_code")
    if resource not in ("model", "snapshot", "test") or _arguments_say_it_all(item):
        return None
    template = (item.get("raw_code") or "").replace("\r\n", "\n")
    on_disk = manifest.text_on_disk(item)
    position = 0 if on_disk is None else on_disk.find(template)
    macros = macro_digests(manifest, (item.get("depends_on") or {}).get("macros") or ())
    return Code(
        template=template,
        compiled=compiled and without_inlined(compiled, item).replace("\r\n", "\n"),
        first_line=(on_disk or "").count("\n", 0, max(position, 0)) + 1,
        outdated=resource == "model" and position < 0,
        python=item.get("language") == "python",
        ephemerals=_ephemerals(manifest, item),
        macros=macros,
        variables={k: v for k, v in manifest.variables.items() if macros or k in template},
        wrapper=_snapshot_columns(config_of(item)) if resource == "snapshot" else "",
        templating=None if compiled is not None else templating_of(manifest, item, template),
    )


def _arguments_say_it_all(item: Json) -> bool:
    """For a generic test: dbt's own read only the columns they are given, and others need SQL."""
    test = item.get("test_metadata")
    if not test:
        return False
    plain = test["name"] in _BUILT_IN_TESTS and not config_of(item).get("where")
    return plain or item.get("compiled_code") is None


def macro_digests(manifest: Manifest, ids: Iterable[str]) -> dict[str, str]:
    """Of these macros and those that they call, leaving out dbt's own."""
    built_in = ("macro.dbt.", f"macro.dbt_{manifest.settings.dialect}.")
    digests: dict[str, str] = {}
    queue = list(ids)
    for each in queue:
        macro = manifest.macros.get(each)
        if macro and each not in digests and not each.startswith(built_in):
            text = macro["macro_sql"].encode(errors="replace")
            digests[each] = blake2b(text, digest_size=6).hexdigest()
            queue += (macro.get("depends_on") or {}).get("macros") or ()
    return digests


def _ephemerals(manifest: Manifest, item: Json) -> dict[str, Relation]:
    found: dict[str, Relation] = {}
    queue, seen = [item], set()
    for each in queue:
        for parent in manifest.parents(each):
            is_ephemeral = parent["resource_type"] == "model" and not has_table(parent)
            if is_ephemeral and parent["unique_id"] not in seen:
                seen.add(parent["unique_id"])
                queue.append(parent)
                for name in (parent["name"], parent.get("alias") or parent["name"]):
                    found[f"__dbt__cte__{name}".lower()] = manifest.relation(parent)
    return found


def without_inlined(compiled: str, item: Json) -> str:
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
    columns = {"dbt_scd_id": f"md5(concat({identity}))"}
    columns |= dict.fromkeys(("dbt_updated_at", "dbt_valid_from", "dbt_valid_to"), changed)
    if isinstance(checked := config.get("check_cols"), list) and checked:
        columns["dbt_valid_to"] = f"case when concat({', '.join(checked)}) <> '' then {changed} end"
    if config.get("hard_deletes") == "new_record":
        columns["dbt_is_deleted"] = "'False'"
    return ", ".join(f"{value} as {names.get(name) or name}" for name, value in columns.items())


def templating_of(manifest: Manifest, item: Json, template: str) -> Templating:
    macros = manifest.library.needed_by(template, item.get("package_name"))
    words = set(re.findall(r"\w+", template + macros))
    named_in_macros = set(re.findall(r"['\"](\w+)['\"]\s*\)", macros))
    others = (
        *filter(None, map(manifest.items.get, item.get("may_depend_on", ()))),
        *manifest.named(named_in_macros),
        *manifest.parents(item),
    )
    tables = [other for other in others if other["resource_type"] in TABLE_RESOURCES]
    dialect = manifest.settings.dialect
    tables.sort(key=lambda table: str(table.get("version")) == str(table.get("latest_version")))
    versions = {f"{t['name']}.v{t['version']}": t for t in tables if t.get("version") is not None}
    by_name = {dbt_name(table): table for table in tables} | versions
    return Templating(
        relations={name: manifest.relation(table).name for name, table in by_name.items()},
        variables={name: value for name, value in manifest.variables.items() if name in words},
        macros=macros,
        target={"type": dialect} if dialect else {},
    )
