"""Reads a dbt project, its target folder or its manifest. Each node is an origin."""

import re
from collections.abc import Iterator
from pathlib import Path

import msgspec
from msgspec import structs

from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.problems import Code as Reason
from lineal.model.problems import Problem
from lineal.model.runs import Event
from lineal.schemas.view import SchemaView
from lineal.sources.base_reader import BaseReader
from lineal.sources.dbt import artifacts
from lineal.sources.dbt.artifacts import PROJECT_FILE, REBUILD_HINT, Json
from lineal.sources.dbt.code import macro_digests
from lineal.sources.dbt.extraction import node_of
from lineal.sources.dbt.manifest import Manifest
from lineal.sources.dbt.nodes import Node, Relation
from lineal.sources.dbt.project_files import ProjectFiles
from lineal.sources.dbt.result_files import is_results, may_hold_runs, results_in
from lineal.sources.protocol import Location
from lineal.sources.unreadable import unreadable

READER = "dbt"
_NODE_FOLDERS = ("models", "snapshots", "seeds")
_PROJECT_FOLDERS = (*_NODE_FOLDERS, "macros", "tests", "analyses", "target", "logs", "dbt_modules")
# Origins that only hold a problem of the whole project.
_NOTICES = {"(not compiled)": Reason.NOT_COMPILED, "(out of date)": Reason.STALE_MANIFEST}
# The origin of results that have no manifest. It has no facts, but a source needs one.
_ONLY_RUNS = "(runs)"
_SNAPSHOT = re.compile(r"\{%-?\s*snapshot\s[^%]*%\}(.*?)\{%-?\s*endsnapshot", re.DOTALL)


class DbtReader(BaseReader):
    def owns(self, path: Path) -> Path | None:
        if (path / PROJECT_FILE).is_file():
            return path
        if path.name == PROJECT_FILE:
            return path.parent
        manifest = manifest_meant_by(path)
        if manifest is None and is_results(path):
            project = path.parent.parent if path.parent.name == "target" else path.parent
            return project if (project / PROJECT_FILE).is_file() else path
        if manifest is None:
            models = (p.parent for p in (path, *path.parents) if p.name in _NODE_FOLDERS)
            return next((folder for folder in models if (folder / PROJECT_FILE).is_file()), None)
        projects = (p for p in manifest.parents[:2] if (p / PROJECT_FILE).is_file())
        return next(projects, manifest)

    def others(self, root: Path) -> list[Path]:
        if not root.is_dir():
            return []
        try:
            settings = artifacts.project_settings(root)
        except LinealError:
            return []
        listed = (v for key, v in settings.items() if str(key).endswith(("-paths", "-path")))
        paths = [
            path for value in listed for path in (value if isinstance(value, list) else [value])
        ]
        own = {*_PROJECT_FOLDERS, *(part for path in paths for part in Path(str(path)).parts[:1])}
        return [p for p in sorted(root.iterdir()) if p.name not in own and not self.owns(p)]

    def read(self, location: Location) -> Iterator[Definition | Event]:
        folder = location.folder if (location.folder / PROJECT_FILE).is_file() else None
        file = manifest_meant_by(location.path)
        named = [location.path] if is_results(location.path) else []
        if named and file is None and folder is None:
            yield Definition(_ONLY_RUNS, READER, {})
            yield from _runs(named, None, location)
            return
        file = file or artifacts.manifest_of(location.folder)
        catalog: Json = {}
        if file is None:
            files = ProjectFiles(location.folder, location.settings)
            data = files.manifest()
            yield from (unreadable(name, name, error) for name, error in files.failures.items())
        else:
            data = artifacts.load_manifest(file)
            try:
                catalog = artifacts.load_catalog(file)
            except LinealError as error:
                yield unreadable("catalog.json", "catalog.json", error)
        try:
            manifest = Manifest(data, location.settings, folder)
            yield from _definitions(manifest, catalog, location, file)
        except (AttributeError, KeyError, TypeError, msgspec.ValidationError) as error:
            name = file.name if file else PROJECT_FILE
            message = f"{name} is not laid out as dbt writes it ({error!r})."
            raise LinealError(message, REBUILD_HINT) from error
        beside = results_in(file.parent if file else artifacts.target_of(location.folder))
        yield from _runs([*beside, *named], manifest, location)

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        if definition.key == _ONLY_RUNS:
            return Facts()
        if definition.key in _NOTICES:
            return Facts(
                problems=[
                    Problem(_NOTICES[definition.key], hint=REBUILD_HINT, **definition.content)
                ]
            )
        from lineal.sources.dbt.resolving import NodeResolver

        return NodeResolver(msgspec.convert(definition.content, Node), schemas).facts()


def manifest_meant_by(path: Path) -> Path | None:
    """The file itself, the one beside another artefact, or the one in a folder that dbt wrote."""
    if path.is_dir():
        written_by_dbt = (
            path.name == "target"
            or (path / "compiled").is_dir()
            or (path.parent / PROJECT_FILE).is_file()
        )
        manifest = artifacts.artifact_in(path, "manifest") if written_by_dbt else None
    else:
        manifest = (
            artifacts.artifact_in(path.parent, "manifest")
            if path.name.startswith("catalog.json") or is_results(path)
            else path
        )
    in_project = (
        manifest is not None
        and manifest.name.startswith("manifest.json")
        and manifest.parent.name == "target"
    )
    return manifest if manifest and (in_project or artifacts.is_manifest(manifest)) else None


def _runs(
    files: list[Path], manifest: Manifest | None, location: Location
) -> Iterator[Definition | Event]:
    for file in filter(may_hold_runs, dict.fromkeys(files)):
        from lineal.sources.dbt.result_events import events_of

        try:
            yield from events_of(file, manifest, location.settings)
        except LinealError as error:
            yield unreadable(file.name, file.name, error)


def _definitions(
    manifest: Manifest, catalog: Json, location: Location, file: Path | None
) -> Iterator[Definition]:
    uncompiled = 0
    for item in manifest.items.values():
        node = node_of(manifest, catalog, item)
        _keep_restored(node, item, manifest, location)
        if node.code is not None and node.code.compiled is None and not node.code.python:
            _carry_over(node, location.previous(node.id), manifest)
            uncompiled += node.code.compiled is None and node.resource != "test"
        yield definition_of(node)
    if uncompiled:
        why = "`dbt parse` and `dbt test` write none" if file else "dbt has not written a manifest"
        message = f"No compiled SQL for {uncompiled} of the models ({why}); their Jinja is read."
        yield Definition(
            "(not compiled)",
            READER,
            {"message": message, "file": file.name if file else PROJECT_FILE},
        )
    if file and (unlisted := manifest.unlisted_models()):
        message = (
            f"{file.name} is older than these models, which it lacks: {', '.join(unlisted[:5])}."
        )
        yield Definition("(out of date)", READER, {"message": message, "file": unlisted[0]})


def definition_of(node: Node) -> Definition:
    content = msgspec.to_builtins(node, str_keys=True)
    msgspec.convert(content, Node)
    sources = (*node.parents, *(formula.source for formula in node.formulas))
    defines = () if node.resource == "test" else (_plain_name(node.relation),)
    reads = tuple(dict.fromkeys(map(_plain_name, sources)))
    return Definition(node.id, READER, content, defines, reads)


def _carry_over(node: Node, previous: Definition | None, manifest: Manifest) -> None:
    """Keeps the compiled SQL of an earlier scan while nothing that went into it has changed."""
    if previous is None or previous.reader != READER or node.code is None:
        return
    old = msgspec.convert(previous.content, Node)
    if old.code is None or old.code.compiled is None:
        return
    same_text = old.code.template.strip() == node.code.template.strip()
    same_text = same_text and old.code.variables == node.code.variables
    same_names = old.relation == node.relation and set(old.parents) == set(node.parents)
    if same_text and same_names and macro_digests(manifest, old.code.macros) == old.code.macros:
        node.code = structs.replace(old.code, outdated=node.code.outdated)


def with_restored(scanned: list[Definition], restored: list[Json]) -> list[Definition]:
    """A rollback has rewritten these nodes' files, which leaves a manifest behind them."""
    definitions = {each.key: each for each in scanned}
    for node in msgspec.convert(restored, list[Node]):
        read = definitions[node.id].content.get("code", {}) if node.id in definitions else {}
        if node.code and read.get("template", "").strip() != node.code.template.strip():
            node.code = structs.replace(node.code, outdated=True)
            definitions[node.id] = definition_of(node)
    return [*definitions.values()]


def _keep_restored(node: Node, item: Json, manifest: Manifest, location: Location) -> None:
    """What a rollback has stored stays while its file has that text and the manifest another."""
    if node.code is None or node.resource == "test":
        return
    text = manifest.text_on_disk(item)
    if not text or _is_written(node, text) or not (previous := location.previous(node.id)):
        return
    if previous.reader == READER and previous.content.get("code", {}).get("outdated"):
        old = msgspec.convert(previous.content, Node)
        if _is_written(old, text):
            node.code, node.parents, node.catalogued = old.code, old.parents, old.catalogued


def _is_written(node: Node, text: str) -> bool:
    blocks = _SNAPSHOT.findall(text) if node.resource == "snapshot" else [text]
    return node.code is not None and node.code.template.strip() in map(str.strip, blocks)


def _plain_name(relation: Relation) -> str:
    return re.sub(r'["`]', "", relation.name).lower()
