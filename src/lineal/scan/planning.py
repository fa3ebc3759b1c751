"""Decides which sources a list of paths stands for, and under which names and settings."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.model.sources import Source, SourceSettings
from lineal.sources.config import (
    CONFIG_NAME,
    Project,
    SourceEntry,
    absolute,
    find_project,
    working_project,
)
from lineal.sources.registry import readers

_SKIPPED_FOLDERS = frozenset(
    ("node_modules", "dbt_packages", "__pycache__", "__MACOSX", "site-packages")
)


@dataclass(slots=True)
class Plan:
    """One source to read. `only` limits the scan, and what it may retire, to a path inside it."""

    source: Source
    root: Path
    path: Path
    settings: SourceSettings
    owner: str = ""
    only: Path | None = None
    files: list[Path] = field(default_factory=list)
    # Sources, with their paths, that were scanned alone and are now part of this one or gone.
    absorbs: dict[str, Path] = field(default_factory=dict)
    failures: dict[Path, LinealError] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.root if self.root.is_dir() else self.root.parent


class Planner:
    def __init__(self, stored: Mapping[str, Source], flags: SourceSettings) -> None:
        self._stored = stored
        self._flags = flags

    def plans(self, paths: Sequence[str | Path]) -> list[Plan]:
        if not paths:
            project = working_project()
            if not project.config_file.is_file():
                message = f"There is no {CONFIG_NAME} here or above, and no path was given."
                raise LinealError(message, "Run `lineal scan PATH`, or `lineal init` to write one.")
            paths = [project.root]
        # Outer paths go first, so that one named with a path inside it is read once.
        ordered = sorted(
            {_existing(path) for path in paths}, key=lambda path: (len(path.parts), path)
        )
        plans: dict[tuple[str, Path | None], Plan] = {}
        for path in ordered:
            for plan in self._plans_for(path):
                self._stored = {plan.source.name: plan.source, **self._stored}
                if (plan.source.name, None) not in plans:
                    plans[plan.source.name, plan.only] = plan
        return list(plans.values())

    def _plans_for(self, path: Path) -> Iterator[Plan]:
        project = find_project(path) or Project(working_project().root)
        if path in (project.root, project.config_file) and project.config_file.is_file():
            yield self._plan(project, project.config_file, project.config_file, None)
            if project.entries:
                for entry in project.entries:
                    yield from self._source(project, _existing(project.path_of(entry), project))
                return
            path = project.root
        yield from self._source(project, path)

    def _source(self, project: Project, path: Path) -> Iterator[Plan]:
        owner, root = _owner(path)
        if owner:
            plan = self._plan(project, root, path, self._entry(project, root))
            plan.owner = owner
            yield plan
            return
        root = next((p for p in (path, *path.parents) if self._is_source(project, p)), path)
        plan = self._plan(
            project, root, root, self._entry(project, root), only=path if root != path else None
        )
        nested = self._walk(project, plan)
        if plan.only is not None and path.is_file() and path not in plan.files:
            plan = self._plan(project, path, path, None)
            nested = self._walk(project, plan)
        yield plan
        for inner in nested:
            if inner.is_relative_to(path):
                yield from self._source(project, inner)

    def _entry(self, project: Project, root: Path) -> SourceEntry | None:
        return next(
            (
                e
                for e in project.entries
                if root in (project.path_of(e), _owner(project.path_of(e))[1])
            ),
            None,
        )

    def _name(self, project: Project, root: Path) -> str:
        entry = self._entry(project, root)
        return project.source_name(entry.name if entry and entry.name else project.relative(root))

    def _is_source(self, project: Project, path: Path) -> bool:
        configured = any(project.path_of(entry) == path for entry in project.entries)
        known = configured or self._name(project, path) in self._stored
        return known and not _owner(path)[0]

    def _plan(
        self,
        project: Project,
        root: Path,
        path: Path,
        entry: SourceEntry | None,
        only: Path | None = None,
    ) -> Plan:
        """A flag outranks lineal.yml in this scan; later ones keep it where that is silent."""
        name = self._name(project, root)
        kept = self._stored[name].flags if name in self._stored else SourceSettings()
        settings = self._flags.over(project.settings(entry).over(kept))
        folder = project.relative(root if root.is_dir() else root.parent)
        source = Source(name, folder, kept if only else self._flags.over(kept))
        return Plan(source, root, path, settings, only=only, files=[] if root.is_dir() else [root])

    def _walk(self, project: Project, plan: Plan) -> list[Path]:
        """Lists the source's files, and returns the sources of their own inside it."""
        nested: list[Path] = []
        if not plan.root.is_dir():
            return nested

        def fail(error: OSError) -> None:
            message = f"Cannot list {error.filename}: {error.strerror}."
            plan.failures[Path(error.filename)] = LinealError(message, "Check its permissions.")

        def belongs(path: Path) -> bool:
            relative = path.relative_to(plan.root).as_posix()
            hidden = path.name.startswith(".") or path.name in _SKIPPED_FOLDERS
            if hidden or any(_matches(relative, pattern) for pattern in plan.settings.exclude):
                return False
            if self._stands_alone(project, plan, path):
                nested.append(path)
                return False
            return True

        for folder, folders, files in os.walk(plan.root, onerror=fail):
            folders[:] = [name for name in sorted(folders) if belongs(Path(folder, name))]
            plan.files += [file for name in sorted(files) if belongs(file := Path(folder, name))]
        if plan.only is None:
            plan.absorbs = self._inner_sources(project, plan, nested)
        return nested

    def _stands_alone(self, project: Project, plan: Plan, path: Path) -> bool:
        if path.suffix.lower() not in (".sql", ".csv", ".md") and _owner(path)[0]:
            return True
        if any(project.path_of(entry) == path for entry in project.entries):
            return True
        stored = self._stored.get(project.source_name(project.relative(path)))
        return stored is not None and stored.flags.over(plan.settings) != plan.settings

    def _inner_sources(self, project: Project, plan: Plan, nested: list[Path]) -> dict[str, Path]:
        own = project.relative(plan.root)
        prefix = project.source_name("" if own == "." else f"{own}/")
        roots = {_owner(path)[1] for path in nested} | {project.config_file}
        kept = {project.source_name(entry.name) for entry in project.entries}
        inner = {}
        for name, source in self._stored.items():
            path = absolute(plan.root / name.removeprefix(prefix))
            is_path = (
                project.relative(path) == source.folder
                or project.relative(path.parent) == source.folder
            )
            inside = (
                name.startswith(prefix)
                and is_path
                and path.is_relative_to(plan.root)
                and path != plan.root
            )
            if inside and name not in kept and not any(path.is_relative_to(root) for root in roots):
                inner[name] = path
        return inner


def _owner(path: Path) -> tuple[str, Path]:
    for name, reader in readers().items():
        if root := reader.owns(path):
            return name, root
    return "", path


def _matches(relative: str, pattern: str) -> bool:
    pattern = pattern.strip("/")
    return fnmatch(relative, pattern) or fnmatch(relative.rpartition("/")[2], pattern)


def _existing(path: str | Path, project: Project | None = None) -> Path:
    if "://" in str(path):
        scheme = str(path).partition("://")[0]
        raise LinealError(f"Lineal does not scan {scheme}:// URLs.", "Give a file or a folder.")
    found = absolute(Path(path).expanduser())
    if not found.exists():
        hint = f"Correct it in {project.config_file}." if project else "Check the path."
        raise LinealError(f"{path} does not exist.", hint)
    return found
