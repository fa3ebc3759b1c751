"""A manifest's nodes, how they depend on each other, and the project's files behind them."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from hashlib import md5
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.dbt.artifacts import Json, project_settings, project_variables
from lineal.sources.dbt.macros import Library
from lineal.sources.dbt.nodes import Relation
from lineal.sources.sql_files import sql_settings
from lineal.sources.text_files import read_text, relative
from lineal.sql.dialects import is_dialect

TABLE_RESOURCES = ("model", "seed", "snapshot", "source")
_SECTIONS = (
    *("nodes", "sources", "exposures", "metrics"),
    *("semantic_models", "saved_queries", "unit_tests"),
)
_NOT_READ = ("operation", "analysis", "sql_operation", "function")


class Manifest:
    def __init__(self, data: Json, settings: SourceSettings, folder: Path | None) -> None:
        """`folder` is the project's, where its files are at hand."""
        self.data = data
        self.items: dict[str, Json] = {
            unique_id: item
            for section in _SECTIONS
            for unique_id, item in (data.get(section) or {}).items()
            if item["resource_type"] not in _NOT_READ
        }
        self.macros: dict[str, Json] = data.get("macros") or {}
        adapter = str(data["metadata"].get("adapter_type") or "")
        self.settings = sql_settings(settings, adapter if is_dialect(adapter) else "")
        self.project = self._project_name()
        self._folder = folder
        self._encoding = settings.encoding
        self._project_settings = project_settings(folder) if folder else {}
        self.variables = project_variables(self._project_settings) | self.settings.variables
        self._tables = {_dotted(item) for item in self.items.values() if has_table(item)}

    def _project_name(self) -> str:
        """Older manifests give only the name's MD5."""
        metadata = self.data["metadata"]
        packages = {item.get("package_name", "") for item in self.items.values()}
        by_hash = {md5(p.encode(), usedforsecurity=False).hexdigest(): p for p in packages}
        return str(metadata.get("project_name") or by_hash.get(metadata.get("project_id"), ""))

    @cached_property
    def library(self) -> Library:
        return Library(self.macros, self.project, self.settings.dialect)

    @cached_property
    def groups(self) -> dict[str, Json]:
        return {each["name"]: each for each in reversed((self.data.get("groups") or {}).values())}

    def named(self, names: Iterable[str]) -> list[Json]:
        """In the manifest's order."""
        return [item for _, item in sorted(each for n in names for each in self._by_name[n])]

    @cached_property
    def _by_name(self) -> dict[str, list[tuple[int, Json]]]:
        found = defaultdict(list)
        for position, item in enumerate(self.items.values()):
            found[item["name"]].append((position, item))
        return found

    def relation(self, item: Json) -> Relation:
        resource = item["resource_type"]
        if resource not in TABLE_RESOURCES:
            prefix = "" if resource in ("exposure", "test", "unit_test") else f"{resource}."
            project = self.project or item.get("package_name") or "dbt"
            return Relation(name=prefix + item["name"], project=project)
        if has_table(item):
            return Relation(name=item.get("relation_name") or _dotted(item))
        clashes = _dotted(item) in self._tables
        return Relation(name=_dotted(item) + ("__ephemeral" if clashes else ""))

    def parents(self, item: Json) -> list[Json]:
        ids = dict.fromkeys((item.get("depends_on") or {}).get("nodes") or ())
        return [self.items[each] for each in ids if each in self.items]

    def file(self, item: Json) -> str:
        path = str(item.get("original_file_path") or "").replace("\\", "/")
        package = item.get("package_name")
        is_own = not self.project or package == self.project
        return path if is_own else f"dbt_packages/{package}/{path}"

    def text_on_disk(self, item: Json) -> str | None:
        """Empty for a file that has gone, and None where its folder is not at hand."""
        if self._folder is None:
            return None
        path = Path(self.file(item))
        if path.is_absolute() or ".." in path.parts or not path.parts:
            return None
        try:
            return read_text(self._folder / path, self._encoding)
        except LinealError:
            is_own = item.get("package_name") == self.project
            return "" if is_own and (self._folder / path.parts[0]).is_dir() else None

    def unlisted_models(self) -> list[str]:
        """Files of the project that the manifest does not know."""
        if self._folder is None or (self._folder / ".dbtignore").exists():
            return []
        disabled = (item for items in (self.data.get("disabled") or {}).values() for item in items)
        listed = {self.file(item) for item in (*self.items.values(), *disabled)}
        folders = self._project_settings.get("model-paths") or ["models"]
        files = (file for name in folders for file in (self._folder / name).rglob("*.sql"))
        names = (relative(file, self._folder) for file in files)
        return sorted(name for name in names if name not in listed and "/." not in name)


def config_of(item: Json) -> Json:
    return item.get("config") or {}


def has_table(item: Json) -> bool:
    ephemeral = config_of(item).get("materialized") == "ephemeral"
    return item["resource_type"] in TABLE_RESOURCES and not ephemeral


def dbt_name(item: Json) -> str:
    """As ref() or source() is given it."""
    is_source = item["resource_type"] == "source"
    return f"{item['source_name']}.{item['name']}" if is_source else str(item["name"])


def leaf_of(item: Json) -> str:
    return str(item.get("identifier") or item.get("alias") or item["name"])


def _dotted(item: Json) -> str:
    return ".".join(filter(None, (item.get("database"), item.get("schema"), leaf_of(item))))
