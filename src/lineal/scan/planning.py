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
from lineal.sources.protocol import Appetite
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
    # Stored sources that this one replaces, with their paths: they are in it now, or gone.
    absorbs: dict[str, Path] = field(default_factory=dict)
    failures: dict[Path, LinealError] = field(default_factory=dict)

    @property
    def folder(self) -> Path:
        return self.root if self.root.is_dir() else self.root.parent


class Planner:
    def __init__(
        self, stored: Mapping[str, Source], flags: SourceSettings, store: Path | None = None
    ) -> None:
        self._store = store
        self._stored = dict(stored)
        self._by_location = {source.location: source for source in stored.values()}
        self._last_parts = {part for source in stored.values() for part in _last_parts(source)}
        self._flags = flags
        self._entries: dict[Path, dict[Path, SourceEntry]] = {}

    def plans(self, paths: Sequence[str | Path]) -> list[Plan]:
        if not paths:
            project = working_project()
            if not project.config_file.is_file():
                message = f"There is no {CONFIG_NAME} here or above, and no path was given."
                raise LinealError(message, "Run `lineal scan PATH`, or `lineal init` to write one.")
            paths = [project.root]
        # Outer paths go first, so that one named with a path inside it is read once.
        ordered = sorted(map(_existing, paths), key=lambda path: (len(path.parts), path))
        plans: dict[tuple[str, Path | None], Plan] = {}
        for path in ordered:
            for plan in self._plans_for(path):
                self._stored.setdefault(plan.source.name, plan.source)
                self._last_parts.update(_last_parts(plan.source))
                if (plan.source.name, None) not in plans:
                    plans[plan.source.name, plan.only] = plan
        return list(plans.values())

    def sources_at(self, project: Project, path: Path) -> list[Plan]:
        """Under this project, whatever lineal.yml lies nearest."""
        return list(self._source(project, path))

    def _plans_for(self, path: Path) -> Iterator[Plan]:
        project = find_project(path) or Project(working_project().root)
        if path in (project.root, project.config_file) and project.config_file.is_file():
            plan = self._plan(project, project.config_file, project.config_file)
            plan.absorbs |= self._vanished(project.root)
            yield plan
            for entry in project.entries:
                yield from self._source(project, _existing(project.path_of(entry), project))
            if project.every_entry:
                return
            path = project.root
        yield from self._source(project, path)

    def _source(self, project: Project, path: Path) -> Iterator[Plan]:
        owner, root = _owner(path)
        if owner:
            plan = self._plan(project, root, path)
            plan.owner = owner
            nested = []
            if path == root:
                plan.absorbs |= self._vanished(root)
                others = readers()[owner].others(root)
                nested = [p for p in others if not self._skips(plan, p) and _holds_code(p)]
        else:
            root = next((p for p in (path, *path.parents) if self._is_source(project, p)), path)
            plan = self._plan(project, root, root)
            plan.only = path if root != path else None
            nested = self._walk(project, plan)
            if plan.only is not None and path.is_file() and not _is_read(plan, path):
                plan = self._plan(project, path, path)
        yield plan
        for inner in nested:
            if inner.is_relative_to(path):
                yield from self._source(project, inner)

    def _entry(self, project: Project, root: Path) -> SourceEntry | None:
        if project.root not in self._entries:
            self._entries[project.root] = {
                _owner(project.path_of(e))[1]: e for e in project.entries
            }
        return self._entries[project.root].get(root)

    def _name(self, project: Project, root: Path) -> str:
        """A place keeps the name that it was first scanned under, unless lineal.yml lists it."""
        entry, known = self._entry(project, root), self._by_location.get(str(_place(root)))
        if entry is None and known is not None:
            return known.name
        return project.source_name((entry and entry.name) or project.relative(_place(root)))

    def _is_source(self, project: Project, path: Path) -> bool:
        known = self._entry(project, path) is not None or self._name(project, path) in self._stored
        return known and not _owner(path)[0]

    def _plan(self, project: Project, root: Path, path: Path) -> Plan:
        """A flag outranks lineal.yml in this scan; later ones keep it where that is silent."""
        name, place = self._name(project, root), _place(root)
        earlier = self._by_location.get(str(place))
        stored = self._stored.get(name) or earlier
        kept = stored.flags if stored else SourceSettings()
        source = Source(
            name=name,
            folder=project.relative(root if root.is_dir() else root.parent),
            flags=self._flags.over(kept),
            project=project.config.project,
            path=project.relative(place),
            location=str(place),
        )
        settings = self._flags.over(project.settings(self._entry(project, root)).over(kept))
        plan = Plan(source, root, path, settings, files=[] if root.is_dir() else [root])
        if earlier is not None and earlier.name != name:
            plan.absorbs[earlier.name] = root
        return plan

    def _walk(self, project: Project, plan: Plan) -> list[Path]:
        """Lists the source's files, and returns the sources of their own inside it."""
        nested: list[Path] = []
        if not plan.root.is_dir():
            return nested

        def fail(error: OSError) -> None:
            message = f"Cannot list {error.filename}: {error.strerror}."
            plan.failures[Path(error.filename)] = LinealError(message, "Check its permissions.")

        def belongs(path: Path) -> bool:
            if self._skips(plan, path):
                return False
            if self._stands_alone(project, plan, path):
                nested.append(path)
                return False
            return True

        for folder, folders, files in os.walk(plan.root, onerror=fail):
            here = Path(folder)
            folders[:] = [name for name in sorted(folders) if belongs(here / name)]
            plan.files += [file for name in sorted(files) if belongs(file := here / name)]
        if plan.only is None:
            apart = [*(_place(_owner(path)[1]) for path in nested), project.config_file]
            inner = self._inside(project, plan.root).items()
            plan.absorbs |= {n: p for n, p in inner if not any(map(p.is_relative_to, apart))}
        return nested

    def _skips(self, plan: Plan, path: Path) -> bool:
        return path == self._store or _is_left_out(plan, path)

    def _stands_alone(self, project: Project, plan: Plan, path: Path) -> bool:
        if self._entry(project, path) or (path.suffix.lower() != ".sql" and _owner(path)[0]):
            return True
        # Working out each file's name as a source would slow the walk of a large folder.
        may_be_stored = path.name.removesuffix(".gz") in self._last_parts
        stored = self._stored.get(self._name(project, path)) if may_be_stored else None
        return stored is not None and stored.flags.over(plan.settings) != plan.settings

    def _inside(self, project: Project, root: Path) -> dict[str, Path]:
        """The stored sources below a folder, in this checkout or in another."""
        inner = {}
        for name, source in self._stored.items():
            same_project = project.is_marked and source.project == project.config.project
            here = (Path(source.location), *([project.root / source.path] if same_project else []))
            for path in here:
                if path != root and path.is_relative_to(root):
                    inner[name] = path
        return inner

    def _vanished(self, root: Path) -> dict[str, Path]:
        places = {name: Path(source.location) for name, source in self._stored.items()}
        return {
            name: place
            for name, place in places.items()
            if place.is_relative_to(root) and not (place.exists() or Path(f"{place}.gz").exists())
        }


def _owner(path: Path) -> tuple[str, Path]:
    for name, reader in readers().items():
        if root := reader.owns(path):
            return name, root
    return "", path


def _last_parts(source: Source) -> set[str]:
    """Of its place and of its name, which may follow a project's."""
    named = source.name.rpartition("/")[2]
    return {Path(source.location).name, named, named.removeprefix(f"{source.project}:")}


def _place(root: Path) -> Path:
    """A file is the same source whether it is gzipped or not."""
    return root.with_suffix("") if root.suffix == ".gz" else root


def _holds_code(path: Path) -> bool:
    of_code = (reader for reader in readers().values() if reader.appetite is Appetite.CODE)
    return path.is_dir() or any(reader.accepts(path, False) for reader in of_code)


def _is_read(plan: Plan, file: Path) -> bool:
    return file in plan.files and any(reader.accepts(file, False) for reader in readers().values())


def _is_left_out(plan: Plan, path: Path) -> bool:
    if path.name.startswith(".") or path.name in _SKIPPED_FOLDERS:
        return True
    patterns = [pattern.strip("/") for pattern in plan.settings.exclude]
    names = (path.name, path.relative_to(plan.root).as_posix()) if patterns else ()
    return any(fnmatch(name, pattern) for name in names for pattern in patterns)


def _existing(path: str | Path, project: Project | None = None) -> Path:
    found = absolute(Path(path).expanduser())
    if not found.exists():
        hint = f"Correct it in {project.config_file}." if project else "Check the path."
        raise LinealError(f"{path} does not exist.", hint)
    return found
