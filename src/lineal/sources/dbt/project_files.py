"""Stands in for the manifest of a project that dbt has never parsed, from the project's files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.dbt.artifacts import Json, project_settings
from lineal.sources.text_files import read_text
from lineal.sources.yaml_files import Document

_STRING = r"""\s*['"]([^'"]+)['"]\s*"""
_REF = re.compile(rf"\bref\s*\({_STRING}(?:,{_STRING})?[,)]")
_SOURCE = re.compile(rf"\bsource\s*\({_STRING},{_STRING}\)")
_CONFIG = re.compile(r"\bconfig\s*\((.*?)\)\s*-?\}\}", re.DOTALL)
_OPTION = re.compile(r"""['"]?(\w+)['"]?\s*[=:]\s*(?:['"]([^'"]*)['"]|(\[[^\]]*\])|([Ff]alse))""")
_MACRO = re.compile(r"\{%-?\s*macro\s+(\w+).*?\{%-?\s*endmacro\s*-?%\}", re.DOTALL)
_SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+)\s*-?%\}(.*?)\{%-?\s*endsnapshot", re.DOTALL)
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)


class ProjectFiles:
    def __init__(self, folder: Path, settings: SourceSettings) -> None:
        self._folder = folder
        self._settings = settings
        self._project = project_settings(folder)
        self._name = str(self._project.get("name") or folder.name)
        self._target = self._profile_target()
        self._database = settings.database or self._target_database()
        self._schema = settings.schema or _constant(
            self._target.get("schema") or self._target.get("dataset")
        )
        self._items: dict[str, Json] = {}
        self.failures: dict[str, LinealError] = {}
        self._macros = {
            f"macro.{self._name}.{match[1]}": {
                "name": match[1],
                "macro_sql": match[0],
                "package_name": self._name,
            }
            for _, text in self._texts("macro", "*.sql")
            for match in _MACRO.finditer(text)
        }

    def manifest(self) -> Json:
        for resource, pattern in (
            ("model", "*.sql"),
            ("model", "*.py"),
            ("snapshot", "*.sql"),
            ("test", "*.sql"),
        ):
            for file, text in self._texts(resource, pattern):
                blocks = _SNAPSHOT.findall(text) if resource == "snapshot" else [(file.stem, text)]
                for name, code in blocks if "generic" not in file.parts[-2:-1] else ():
                    self._add_node(resource, name, file, code)
        for file in self._files("seed", "*.csv"):
            self._add_node("seed", file.stem, file, "")
        for resource in ("model", "seed", "snapshot"):
            for file, text in self._texts(resource, "*.y*ml"):
                self._add_properties(file, text)
        self._link()
        return {
            "metadata": {"project_name": self._name, "adapter_type": self._target.get("type")},
            "nodes": self._items,
            "macros": self._macros,
        }

    def _profile_target(self) -> Json:
        """Only names are taken, from the project's own profiles.yml: it may hold passwords."""
        file = self._folder / "profiles.yml"
        profiles = _mapping(Document(read_text(file), file.name).data) if file.is_file() else {}
        profile = _mapping(profiles.get(self._project.get("profile", "")))
        outputs = _mapping(profile.get("outputs"))
        return _mapping(outputs.get(profile.get("target", "")) or next(iter(outputs.values()), {}))

    def _target_database(self) -> str:
        named = (self._target.get(key) for key in ("database", "dbname", "project", "catalog"))
        file = _constant(self._target.get("path")) if self._target.get("type") == "duckdb" else ""
        return _constant(next(filter(None, named), "")) or Path(file).stem

    def _files(self, resource: str, pattern: str) -> Iterator[Path]:
        for name in self._project.get(f"{resource}-paths") or [f"{resource}s"]:
            if ".." not in Path(name).parts and not Path(name).is_absolute():
                yield from sorted((self._folder / name).rglob(pattern))

    def _texts(self, resource: str, pattern: str) -> Iterator[tuple[Path, str]]:
        for file in self._files(resource, pattern):
            try:
                yield file, read_text(file, self._settings.encoding)
            except LinealError as error:
                self.failures[self._relative(file)] = error

    def _relative(self, file: Path) -> str:
        return file.relative_to(self._folder).as_posix()

    def _add(self, resource: str, name: str, file: Path, **fields: Any) -> Json:
        unique_id = f"{resource}.{self._name}.{name}"
        own = {"unique_id": unique_id, "resource_type": resource, "package_name": self._name}
        self._items[unique_id] = {
            "name": name,
            **fields,
            **own,
            "original_file_path": self._relative(file),
        }
        return self._items[unique_id]

    def _add_node(self, resource: str, name: str, file: Path, code: str) -> None:
        config: Json = {"materialized": "view" if resource == "model" else resource}
        config |= self._folder_config(resource, file) | _inline_config(code)
        if config.get("enabled") is not False:
            self._add(
                *(resource, name, file),
                raw_code=code,
                config=config,
                language="python" if file.suffix == ".py" else "sql",
                alias=_constant(config.get("alias")) or name,
                database=_constant(config.get("database")) or self._database,
                schema=self._schema_for(config),
            )

    def _schema_for(self, config: Json) -> str:
        """dbt joins the target's schema and a custom one, unless the project has its own rule."""
        custom = _constant(config.get("schema"))
        own_rule = f"macro.{self._name}.generate_schema_name" in self._macros
        joined = custom if own_rule and custom else "_".join(filter(None, (self._schema, custom)))
        return _constant(config.get("target_schema")) or joined

    def _folder_config(self, resource: str, file: Path) -> Json:
        level = _mapping(self._project.get(f"{resource}s"))
        config: Json = {}
        for step in (self._name, *file.relative_to(self._folder).with_suffix("").parts[1:], ""):
            plain = {
                k.lstrip("+"): v
                for k, v in level.items()
                if k[:1] == "+" or not isinstance(v, dict)
            }
            tags = [*_listed(config.get("tags")), *_listed(plain.get("tags"))]
            config |= plain | {"tags": tags}
            level = _mapping(level.get(step))
        return config

    def _add_properties(self, file: Path, text: str) -> None:
        try:
            data = _mapping(Document(text, self._relative(file)).data)
        except LinealError as error:
            self.failures[self._relative(file)] = error
            return
        for source in _named(data.get("sources")):
            for table in _named(source.get("tables")):
                item = self._add(
                    "source", f"{source['name']}.{table['name']}", file, source_name=source["name"]
                )
                item["name"], item["identifier"] = table["name"], _constant(table.get("identifier"))
                item["database"] = _constant(source.get("database")) or self._database
                item["schema"] = _constant(source.get("schema")) or source["name"]
                self._describe(item, table, file)
        for resource in ("model", "seed", "snapshot"):
            for properties in _named(data.get(f"{resource}s")):
                if item := self._items.get(f"{resource}.{self._name}.{properties['name']}", {}):
                    self._describe(item, properties, file)
        for exposure in _named(data.get("exposures")):
            fields = {
                key: exposure.get(key) for key in ("type", "owner", "url", "description", "tags")
            }
            self._add(
                "exposure",
                exposure["name"],
                file,
                refers_in=str(exposure.get("depends_on")),
                **fields,
            )

    def _describe(self, item: Json, properties: Json, file: Path) -> None:
        item["config"] = item.get("config", {}) | _mapping(properties.get("config"))
        item["description"] = str(properties.get("description") or "")
        item["meta"], item["tags"] = _mapping(properties.get("meta")), properties.get("tags")
        item["columns"] = {column["name"]: column for column in _named(properties.get("columns"))}
        if item["resource_type"] != "source":
            item["alias"] = _constant(item["config"].get("alias")) or item["alias"]
        for name, column in item["columns"].items():
            for test in _listed(column.get("data_tests") or column.get("tests")):
                kind = str(next(iter(test), "") if isinstance(test, dict) else test)
                self._add(
                    *("test", f"{kind}_{item['name']}_{name}", file),
                    test_metadata={"name": kind},
                    column_name=name,
                    attached_node=item["unique_id"],
                )

    def _link(self) -> None:
        tables = {
            i["name"]: key
            for key, i in self._items.items()
            if i["resource_type"] in ("model", "seed", "snapshot")
        }
        for item in list(self._items.values()):
            text = _COMMENT.sub(
                "", item.get("raw_code") or item.get("refers_in", "").replace("\\", "")
            )
            refs = [tables.get(second or first, "") for first, second in _REF.findall(text)]
            sources = [
                f"source.{self._name}.{source}.{table}" for source, table in _SOURCE.findall(text)
            ]
            item["depends_on"] = {"nodes": [*refs, *sources, item.get("attached_node", "")]}
            # For a name that a loop hands to ref().
            item["may_depend_on"] = sorted(
                tables[word] for word in tables.keys() & set(re.findall(r"\w+", text))
            )


def _inline_config(code: str) -> Json:
    options = [option for call in _CONFIG.findall(code) for option in _OPTION.findall(call)]
    return {
        name: False if false else re.findall(_STRING, listed) if listed else text
        for name, text, listed, false in options
    }


def _constant(value: Any) -> str:
    """Nothing for a value that is itself a template."""
    return "" if value is None or "{" in str(value) else str(value)


def _mapping(value: Any) -> Json:
    return {str(key): item for key, item in value.items()} if isinstance(value, dict) else {}


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value] if value else []


def _named(value: Any) -> list[Json]:
    return [
        each | {"name": str(each["name"])}
        for each in _listed(value)
        if isinstance(each, dict) and "name" in each
    ]
