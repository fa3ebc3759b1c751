"""Stands in for the manifest of a project that dbt has never parsed, from the project's files."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lineal.model.errors import LinealError
from lineal.model.sources import SourceSettings
from lineal.sources.dbt.artifacts import Json, project_settings
from lineal.sources.dbt.file_configs import (
    constant,
    folder_config,
    inline_config,
    layered,
    listed,
    mapping,
    named,
)
from lineal.sources.dbt.file_links import Linker, generic_tests
from lineal.sources.dbt.macros import macros_in
from lineal.sources.text_files import read_text
from lineal.sources.yaml_files import Document

_SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s+(\w+)\s*-?%\}(.*?)\{%-?\s*endsnapshot", re.DOTALL)


class ProjectFiles:
    def __init__(self, folder: Path, settings: SourceSettings) -> None:
        self._folder = folder
        self._settings = settings
        self._project = project_settings(folder)
        self._name = str(self._project.get("name") or folder.name)
        self._target = self._profile_target()
        self._database = settings.database or self._target_database()
        self._schema = settings.schema or constant(
            self._target.get("schema") or self._target.get("dataset")
        )
        self._items: dict[str, Json] = {}
        self.failures: dict[str, LinealError] = {}
        ignored = read_text(folder / ".dbtignore") if (folder / ".dbtignore").is_file() else ""
        self._ignored = [line.strip().strip("/") for line in ignored.splitlines()]
        self._macros: Json = {}
        texts = (*self._texts("macro", "*.sql"), *self._texts("test", "generic/**/*.sql"))
        self.macro_files = {self._relative(file): text for file, text in texts}
        for text in self.macro_files.values():
            self._macros |= macros_in(text, self._name)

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
        self._items = {key: item for key, item in self._items.items() if self._is_enabled(item)}
        linker = Linker(self._items, self._name)
        for item in self._items.values():
            linker.link(item)
        return {
            "metadata": {"project_name": self._name, "adapter_type": self._target.get("type")},
            "nodes": self._items,
            "macros": self._macros,
        }

    def _profile_target(self) -> Json:
        """Only names are taken, from the project's own profiles.yml: it may hold passwords."""
        file = self._folder / "profiles.yml"
        profiles = mapping(Document(read_text(file), file.name).data) if file.is_file() else {}
        profile = mapping(profiles.get(self._project.get("profile", "")))
        outputs = mapping(profile.get("outputs"))
        return mapping(outputs.get(profile.get("target", "")) or next(iter(outputs.values()), {}))

    def _target_database(self) -> str:
        named = (self._target.get(key) for key in ("database", "dbname", "project", "catalog"))
        file = constant(self._target.get("path")) if self._target.get("type") == "duckdb" else ""
        return constant(next(filter(None, named), "")) or Path(file).stem

    def _files(self, resource: str, pattern: str) -> Iterator[Path]:
        for name in self._project.get(f"{resource}-paths") or [f"{resource}s"]:
            if ".." not in Path(name).parts and not Path(name).is_absolute():
                yield from filter(self._is_read, sorted((self._folder / name).rglob(pattern)))

    def _is_read(self, file: Path) -> bool:
        path = file.relative_to(self._folder)
        ignored = (p.match(each) for each in self._ignored if each for p in (path, *path.parents))
        return not (file.name.startswith(".") or file.is_dir() or any(ignored))

    def _is_enabled(self, item: Json) -> bool:
        subject = self._items.get(item.get("attached_node", ""), item)
        return subject.get("config", {}).get("enabled") is not False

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

    def _add_node(self, resource: str, name: str, file: Path, code: str) -> Json:
        steps = (self._name, *file.relative_to(self._folder).with_suffix("").parts[1:])
        config = folder_config(mapping(self._project.get(f"{resource}s")), steps)
        language = "python" if file.suffix == ".py" else "sql"
        item = self._add(resource, name, file, raw_code=code, language=language)
        item["config"] = {"materialized": "view" if resource == "model" else resource} | config
        self._configure(item, {})
        return item

    def _configure(self, item: Json, stated: Json) -> None:
        """What the node's own file says outranks YAML."""
        config = layered(layered(item["config"], stated), inline_config(item["raw_code"]))
        version = f"_v{item['version']}" if "version" in item else ""
        item["config"], item["schema"] = config, self._schema_for(config)
        item["alias"] = constant(config.get("alias")) or item["name"] + version
        item["database"] = constant(config.get("database")) or self._database

    def _schema_for(self, config: Json) -> str:
        """dbt joins the target's schema and a custom one, unless the project has its own rule."""
        custom = constant(config.get("schema"))
        own_rule = f"macro.{self._name}.generate_schema_name" in self._macros
        joined = custom if own_rule and custom else "_".join(filter(None, (self._schema, custom)))
        return constant(config.get("target_schema")) or joined

    def _add_properties(self, file: Path, text: str) -> None:
        try:
            data = mapping(Document(text, self._relative(file)).data)
        except LinealError as error:
            self.failures[self._relative(file)] = error
            return
        for source in named(data.get("sources")):
            for table in named(source.get("tables")):
                item = self._add(
                    "source", f"{source['name']}.{table['name']}", file, source_name=source["name"]
                )
                item["name"], item["identifier"] = table["name"], constant(table.get("identifier"))
                item["stated_identifier"] = table.get("identifier") or table["name"]
                item["database"] = constant(source.get("database")) or self._database
                item["schema"] = constant(source.get("schema")) or source["name"]
                self._describe(item, table, file)
        for resource in ("model", "seed", "snapshot"):
            for properties in named(data.get(f"{resource}s")):
                if resource == "snapshot" and "relation" in properties:
                    code = f"select * from {{{{ {properties['relation']} }}}}"
                    self._add_node(resource, properties["name"], file, code)
                if properties.get("versions"):
                    self._add_versions(properties, file)
                elif item := self._items.get(f"{resource}.{self._name}.{properties['name']}", {}):
                    self._describe(item, properties, file)
        for exposure in named(data.get("exposures")):
            fields = {
                key: exposure.get(key) for key in ("type", "owner", "url", "description", "tags")
            }
            self._add(
                "exposure",
                exposure["name"],
                file,
                refers_in=" ".join(map(str, listed(exposure.get("depends_on")))),
                **fields,
            )

    def _add_versions(self, properties: Json, file: Path) -> None:
        name, prefix = properties["name"], f"model.{self._name}."
        versions = [each for each in map(mapping, listed(properties["versions"])) if "v" in each]
        numbers = sorted((each["v"] for each in versions), key=lambda v: (len(str(v)), str(v)))
        for version in versions:
            number, latest = version["v"], properties.get("latest_version", numbers[-1])
            stems = (version.get("defined_in"), f"{name}_v{number}", number == latest and name)
            if key := next((k for s in stems if (k := f"{prefix}{s}") in self._items), None):
                item = self._items[f"{prefix}{name}.v{number}"] = self._items.pop(key)
                item |= {"unique_id": f"{prefix}{name}.v{number}", "name": name}
                item |= {"version": number, "latest_version": latest}
                self._describe(item, _of_version(properties, version), file)

    def _describe(self, item: Json, properties: Json, file: Path) -> None:
        if item["resource_type"] == "source":
            item["config"] = mapping(properties.get("config"))
        else:
            self._configure(item, mapping(properties.get("config")))
        item["description"] = str(properties.get("description") or "")
        item["meta"], item["tags"] = mapping(properties.get("meta")), properties.get("tags")
        item["deprecation_date"] = properties.get("deprecation_date")
        item["columns"] = {column["name"]: column for column in named(properties.get("columns"))}
        for name, fields in generic_tests(item, properties):
            names = (name, *(f"{name}_{number}" for number in range(2, 1000)))
            free = next((n for n in names if f"test.{self._name}.{n}" not in self._items), name)
            self._add("test", free, file, **fields)


def _of_version(properties: Json, version: Json) -> Json:
    """A version has the model's columns, unless it includes or excludes some."""
    stated = [*map(mapping, listed(version.get("columns")))]
    rule: Json = next((each for each in stated if "name" not in each), {})
    included, excluded = rule.get("include", "all"), listed(rule.get("exclude"))
    inherited = [
        column
        for column in named(properties.get("columns"))
        if (included in ("all", "*") or column["name"] in listed(included))
        and column["name"] not in excluded
    ]
    config = layered(mapping(properties.get("config")), mapping(version.get("config")))
    return properties | version | {"columns": [*inherited, *named(stated)], "config": config}
