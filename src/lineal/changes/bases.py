"""Finds what `--base` stands for, and lays it out as the head is."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from lineal.changes.checkouts import Repository, repository_of
from lineal.changes.mirrors import Mirror, code_among
from lineal.model.errors import LinealError
from lineal.scan.planning import Plan
from lineal.sources.config import CONFIG_NAME, Project, absolute, config_folder, find_project
from lineal.sources.dbt import artifacts
from lineal.sources.dbt.reader import DbtReader


@dataclass(slots=True)
class Base:
    """`places` are the head's paths that it has a version of. `path` is none for a commit."""

    label: str
    mirror: Mirror
    named: Path
    places: list[Path]
    path: Path | None = None
    config: Path | None = None
    repository: Repository | None = None
    # A dbt project or manifest that was named, and stands for the head's one project.
    project_path: Path | None = None
    notes: list[str] = field(default_factory=list)

    def covers(self, root: Path) -> bool:
        if self.project_path:
            return root in self.places
        return any(root.is_relative_to(p) or p.is_relative_to(root) for p in self.places)

    def has(self, path: Path) -> bool:
        """Whether it has a version of this path of the head."""
        if self.project_path and path != self.named and path.is_relative_to(self.named):
            return (self.project_path / path.relative_to(self.named)).exists()
        return self.mirror.of(path).exists()

    def fill(self, heads: Collection[Plan]) -> None:
        """Takes from the head what lies outside the places, and what git ignores."""
        files = [file for plan in heads if self.covers(plan.root) for file in plan.files]
        shared = {file for file in files if not any(map(file.is_relative_to, self.places))}
        if self.repository:
            inside = [file for file in files if file.is_relative_to(self.repository.root)]
            shared.update(self.repository.ignored(inside))
        self.mirror.share(shared)
        if self.project_path:
            self.places = [self._dbt_root(heads)]

    def _dbt_root(self, heads: Collection[Plan]) -> Path:
        roots = [plan.root for plan in heads if plan.owner]
        roots = [root for root in roots if root == self.named] or roots
        if len(roots) != 1:
            message = f"{self.label} is a dbt project or manifest, and the head has {len(roots)}."
            raise LinealError(message, "Name the one to compare it with.")
        return roots[0]

    def project(self, head: Project) -> Project:
        """With the head's lineal.yml, where it has none of its own."""
        own = None
        try:
            own = find_project(self.config.parent) if self.config else None
        except LinealError as error:
            self.notes.append(f"The base is read with the head's settings: {error.message}")
        if own and head.root not in self.places:
            listed = {own.relative(own.path_of(entry)): entry for entry in own.entries}
            entries = (listed.get(head.relative(head.path_of(e)), e) for e in head.entries)
            own = Project(own.root, structs.replace(own.config, sources=tuple(entries)))
        return self.mirror.project(own or head, head.root)


def base_at(base: str | Path, project: Project, place: Path, scratch: Path) -> Base:
    """A path that exists wins over a ref of the same name."""
    found = Base(str(base), Mirror(scratch / "mirror"), place, [place])
    path = absolute(Path(base).expanduser())
    root = repository_of(place.resolve())
    if str(base) and path.exists():
        _from_path(found, path, project, place)
        if root and path.name == str(base) and _is_ref(root, str(base)):
            found.notes.append(f"{base} is read as a path. For the git ref, write {base}^0.")
    elif root:
        _from_commit(found, Repository(root), project, scratch / "commit")
    else:
        message = f"{base} does not exist, and {place} is in no git repository."
        raise LinealError(message, "Give --base a folder, a file or a dbt manifest.")
    return found


def _is_ref(root: Path, name: str) -> bool:
    try:
        return Repository(root).has(name)
    except LinealError:
        return False


def _from_commit(base: Base, repository: Repository, project: Project, copy: Path) -> None:
    def in_copy(path: Path) -> Path:
        return copy / path.resolve().relative_to(repository.root)

    def is_tracked(path: Path) -> bool:
        return path.resolve().is_relative_to(repository.root)

    base.repository = repository
    if base.places == [project.root]:
        listed = filter(is_tracked, map(project.path_of, project.entries))
        base.places += [each for each in listed if not each.is_relative_to(project.root)]
    wanted = [*base.places, *filter(is_tracked, [project.config_file])]
    if commit := repository.commit(base.label):
        repository.copy(commit, [each.resolve() for each in wanted], code_among, copy)
    else:
        base.notes.append("The repository has no commit yet, so everything is new.")
    for place in base.places:
        if in_copy(place).exists():
            base.mirror.show(in_copy(place), place)
    if is_tracked(project.config_file) and in_copy(project.config_file).is_file():
        base.config = in_copy(project.config_file)


def _from_path(base: Base, path: Path, project: Project, place: Path) -> None:
    base.path = path
    if (root := config_folder(path)) and root != project.root:
        base.config = root / CONFIG_NAME
    if is_dbt(path) and not (place == project.root and (path / CONFIG_NAME).is_file()):
        base.project_path, base.places = path, []
        return
    if not place.exists() and not _counterpart(path, project, place):
        raise LinealError(f"{place} does not exist.", "Check the path.")
    real = _counterpart(path, project, place) or path
    if real.exists() and place.exists() and real.is_dir() != place.is_dir():
        if real.is_dir():
            raise LinealError(f"{path} has no {place.name}.", "Give --base the earlier file.")
        if not (namesake := _namesake(real, place)):
            raise LinealError(f"{path} is a file, and the head is a folder.", "Name two of a kind.")
        place, base.places = namesake, [namesake]
    if real.exists():
        base.mirror.show(real, place, without=[place])


def is_dbt(path: Path) -> bool:
    manifest = artifacts.artifact_in(path, "manifest") if path.is_dir() else path
    is_artifact = manifest is not None and (
        artifacts.is_manifest(manifest)
        or (manifest.name.startswith("manifest.json") and manifest == path)
    )
    return is_artifact or DbtReader().owns(path) is not None


def _counterpart(path: Path, project: Project, place: Path) -> Path | None:
    """Where the base is a copy of more than the head's path, the part that matches it."""
    if not path.is_dir() or place == project.root:
        return None
    if (path / CONFIG_NAME).is_file() and project.config_file.is_file():
        return path / place.relative_to(project.root)
    if (path / artifacts.PROJECT_FILE).is_file() or (place.is_dir() and _holds_files(path)):
        return None
    parts = (path / place.relative_to(parent) for parent in place.parents)
    return next((part for part in parts if part.exists() and part != place), None)


def _holds_files(folder: Path) -> bool:
    return any(folder.iterdir())


def _namesake(file: Path, folder: Path) -> Path | None:
    found = [each for each in folder.rglob("*") if each.name == file.name and each != file]
    return found[0] if len(found) == 1 else None
