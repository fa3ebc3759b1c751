"""One of two states of a dbt project: its files, a manifest, or both."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.dbt import artifacts
from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.macros import macros_in
from lineal.sources.dbt.manifest import TABLE_RESOURCES, Manifest, config_of, has_table, leaf_of
from lineal.sources.dbt.project_files import ProjectFiles
from lineal.sources.dbt.reader import DbtReader, manifest_meant_by
from lineal.sources.dbt.refreshing import Refresher, rename
from lineal.sources.text_files import read_text

_NAME_FIELDS = ("database", "schema", "alias", "identifier", "relation_name")


@dataclass
class Side:
    folder: Path | None
    file: Path | None
    settings: SourceSettings

    @cached_property
    def written(self) -> Manifest | None:
        """As dbt wrote it."""
        if self.file is None:
            return None
        return Manifest(artifacts.load_manifest(self.file), self.settings, None)

    @cached_property
    def variables(self) -> Json | None:
        if self.folder is None:
            return None
        return artifacts.project_variables(artifacts.project_settings(self.folder))


def side_at(path: Path, settings: SourceSettings, is_base: bool = False) -> Side:
    """A manifest that is named stands alone, unless it is the head's and in its target folder."""
    root = DbtReader().owns(path) or path
    folder = root if (root / artifacts.PROJECT_FILE).is_file() else None
    named = None if path == folder else manifest_meant_by(path)
    if named is None and folder is None:
        named = artifacts.manifest_of(path) if path.is_dir() else path
    if named and (is_base or folder is None or named.parent != artifacts.target_of(folder)):
        folder = None
    return Side(folder, named or (folder and artifacts.manifest_of(folder)), settings)


class State:
    """A side as it is now. Without a manifest of its own, it starts from the other's."""

    def __init__(self, side: Side, other: Side) -> None:
        self.side = side
        self.failures: dict[str, LinealError] = {}
        self.stale: set[str] = set()
        self.macro_files: dict[str, str] = {}
        # The nodes as the files alone have them.
        self.stated: dict[str, Json] = {}
        built = side.written or other.written
        if side.folder is None:
            assert built is not None
            items, macros = {k: dict(item) for k, item in built.items.items()}, built.macros
        else:
            files = ProjectFiles(side.folder, side.settings)
            stated, self.failures = files.manifest(), files.failures
            self.macro_files, self.stated = files.macro_files, stated["nodes"]
            built = built or Manifest(stated, side.settings, None)
            refresher = Refresher(built, stated, side.written is not None)
            items = {key: dict(item) for key, item in refresher.items().items()}
            macros, self.stale = refresher.macros, refresher.stale
            if not (side.written or other.written):
                macros = _package_macros(side.folder) or _package_macros(other.folder)
                macros |= refresher.macros
        self.built = built
        own = side.variables if side.variables is not None else other.variables or {}
        data = {key: built.data.get(key) for key in ("metadata", "groups")}
        self.manifest = Manifest(data | {"nodes": items, "macros": macros}, side.settings, None)
        self.manifest.variables = own | self.manifest.variables
        self.items = self.manifest.items
        # What is referred to and does not exist.
        self.absent: set[str] = set()

    def catalog(self) -> Json:
        return artifacts.load_catalog(self.side.file) if self.side.file else {}

    def take_names(self, head: "State") -> None:
        """Its tables move to where the head has them. An alias or identifier of its own stays."""
        homes = {}
        tables = [item for item in self.items.values() if item["resource_type"] in TABLE_RESOURCES]
        for item in sorted(tables, key=lambda item: item["unique_id"] not in head.items):
            home = item.get("source_name"), item.get("database"), item.get("schema")
            twin = head.items.get(item["unique_id"])
            if twin and has_table(twin):
                homes[home] = twin
            if model := twin or homes.get(home):
                leaf = leaf_of(item)
                keeps_leaf = not twin or _stated_leaf(twin) != _stated_leaf(item)
                item |= {field: model.get(field) for field in _NAME_FIELDS}
                if keeps_leaf:
                    rename(item, leaf)

    def add_absent(self, other: "State") -> None:
        needs = ((item.get("depends_on") or {}).get("nodes") or () for item in self.items.values())
        for key in {key for keys in needs for key in keys} - self.items.keys():
            resource, package, name = [*key.split(".", 2), "", ""][:3]
            if resource not in TABLE_RESOURCES:
                continue
            twins = (other.items.get(f"{kind}.{package}.{name}") for kind in TABLE_RESOURCES)
            twin = next((each for each in twins if each and not each.get("made_up")), None)
            item = twin or self.built.items.get(key) or _made_up(resource, package, name)
            self.items[key] = item | {"unique_id": key, "depends_on": {}}
            if twin or not self._may_be_elsewhere(package, name, other):
                self.absent.add(key)

    def _may_be_elsewhere(self, package: str, name: str, other: "State") -> bool:
        """In another project, or in a package that no manifest lists."""
        folders = filter(None, (self.side.folder, other.side.folder))
        files = (file for each in folders for file in each.glob("dbt_packages/*/*/**/*.*"))
        return package != self.manifest.project or any(file.stem == name for file in files)

    def renamed(self, sql: str, key: str) -> str:
        """Compiled SQL with the names that its tables have now."""
        item = self.built.items[key]
        pairs = (
            (self.built.relation(each).name, self.manifest.relation(now).name)
            for each in (item, *self.built.parents(item))
            if has_table(each) and (now := self.items.get(each["unique_id"]))
        )
        inlined = (cte for cte in item.get("extra_ctes") or () if "id" in cte)
        written_out = item.get("raw_code") or ""
        names = {old: new for old, new in pairs if old != new and old not in written_out}
        for each in filter(None, (self.built.items.get(c["id"]) for c in inlined)):
            if each.get("version") is None and leaf_of(each) != each["name"]:
                names[f"__dbt__cte__{leaf_of(each)}"] = f"__dbt__cte__{each['name']}"
        if not names:
            return sql
        pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
        return re.sub(rf"(?<![\w.])(?:{pattern})(?!\w)", lambda match: names[match[0]], sql)


def _stated_leaf(item: Json) -> object:
    if item["resource_type"] == "source":
        return leaf_of(item)
    stated = (item.get("unrendered_config") or {}).get("alias")
    return stated if "{{" in str(stated) else config_of(item).get("alias") or item["name"]


def _made_up(resource: str, package: str, name: str) -> Json:
    item = {"resource_type": resource, "package_name": package, "name": name, "made_up": True}
    if resource == "source":
        source, _, table = name.partition(".")
        return item | {"source_name": source, "schema": source, "name": table}
    return item | {"resource_type": "seed", "alias": name.replace(".", "_")}


def _package_macros(folder: Path | None) -> Json:
    macros: Json = {}
    for file in sorted(folder.glob("dbt_packages/*/macros/**/*.sql")) if folder else ():
        package = file.parts[len(file.parts) - file.parts[::-1].index("dbt_packages")]
        macros |= macros_in(read_text(file), package)
    return macros
