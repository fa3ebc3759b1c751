"""What a project's files say about which node needs which: refs, sources and generic tests."""

import re
from collections.abc import Iterator
from typing import Any

from lineal.sources.dbt.artifacts import Json
from lineal.sources.dbt.file_configs import listed, mapping, named

_STRING = r"""\s*['"]([^'"]+)['"]\s*"""
_VERSION = r"""(?:,\s*v(?:ersion)?\s*=\s*['"]?([\w.]+)['"]?\s*)?"""
_REF = re.compile(rf"\bref\s*\({_STRING}(?:,{_STRING})?{_VERSION}[,)]")
_SOURCE = re.compile(rf"\bsource\s*\({_STRING},{_STRING}\)")
_METRIC = re.compile(rf"\bmetric\s*\({_STRING}\)")
_COMMENT = re.compile(r"\{#.*?#\}", re.DOTALL)
_TAG = re.compile(r"\{[{%].*?[%}]\}", re.DOTALL)
_NOT_ARGUMENTS = ("config", "name", "test_name", "description", "arguments")


class Linker:
    def __init__(self, items: dict[str, Json], project: str) -> None:
        self._project = project
        self._ids: dict[str, str] = {}
        # The project's own come last, and so win over a package's of the same name.
        for key, item in sorted(items.items(), key=lambda p: p[1].get("package_name") == project):
            for name in _spellings(item):
                self._ids[name] = self._ids[f"{item.get('package_name')}/{name}"] = key

    def link(self, item: Json) -> None:
        """What does not exist gets the id that it would have."""
        code = _COMMENT.sub("", item.get("raw_code") or "")
        is_sql = item.get("language") != "python"
        text = item.get("refers_in") or (" ".join(_TAG.findall(code)) if is_sql else code)
        refs = [self._ref(*each) for each in _REF.findall(text)]
        sources = [
            self._ids.get(f"source:{source}.{table}", f"source.{self._project}.{source}.{table}")
            for source, table in _SOURCE.findall(text)
        ]
        metrics = [f"metric.{self._project}.{name}" for name in _METRIC.findall(text)]
        attached = listed(item.get("attached_node"))
        item["depends_on"] = {"nodes": [*refs, *sources, *metrics, *attached]}
        # For a name that a loop hands to ref().
        words = self._ids.keys() & set(re.findall(r"\w+", text))
        item["may_depend_on"] = sorted(self._ids[word] for word in words)

    def _ref(self, first: str, second: str, version: str) -> str:
        name = (second or first) + (f".v{version}" if version else "")
        package = first if second else self._project
        return self._ids.get(f"{first}/{name}" if second else name, f"model.{package}.{name}")


def _spellings(item: Json) -> list[str]:
    name, version = item["name"], item.get("version")
    if item["resource_type"] == "source":
        return [f"source:{item['source_name']}.{name}"]
    if item["resource_type"] not in ("model", "seed", "snapshot"):
        return []
    if version is None:
        return [name]
    return [f"{name}.v{version}", *[name] * (str(version) == str(item.get("latest_version")))]


def generic_tests(subject: Json, properties: Json) -> Iterator[tuple[str, Json]]:
    """Each with a name, and the fields that a manifest would give it."""
    holders = [(None, properties), *((c["name"], c) for c in named(properties.get("columns")))]
    for column, holder in holders:
        for test in listed(holder.get("data_tests") or holder.get("tests")):
            kind, stated = _kind_and_options(test)
            given = {key: value for key, value in stated.items() if key not in _NOT_ARGUMENTS}
            arguments = given | mapping(stated.get("arguments"))
            config = mapping(stated.get("config"))
            if (config | given).get("enabled") is not False:
                own = column or arguments.get("column_name")
                usual = "_".join(str(each) for each in (kind, subject["name"], own) if each)
                fields = {
                    "test_metadata": {"name": kind, "kwargs": arguments},
                    "column_name": own,
                    "attached_node": subject["unique_id"],
                    "refers_in": " ".join(map(str, arguments.values())),
                }
                yield str(stated.get("name") or usual), fields


def _kind_and_options(test: Any) -> tuple[str, Json]:
    stated = mapping(test)
    if "test_name" not in stated:
        kind = next(iter(stated), str(test))
        stated = mapping(stated.get(kind)) | {"test_name": kind}
    return str(stated["test_name"]).rpartition(".")[2], stated
