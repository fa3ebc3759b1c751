"""The two states that `lineal diff` compares, as definitions of the same origins."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import structs

from lineal.changes.bases import Base, base_at, is_dbt
from lineal.changes.checkouts import repository_of
from lineal.model.errors import LinealError
from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.model.sources import Source, SourceSettings
from lineal.scan.planning import Plan, Planner
from lineal.scan.reading import Past, read_source
from lineal.sources.config import Project, SourceEntry, absolute, find_project, working_project
from lineal.sources.dbt.artifacts import manifest_of
from lineal.sources.dbt.reader import READER as DBT
from lineal.sources.protocol import Appetite
from lineal.sources.registry import readers

_EVENTS = "openlineage"
_NO_PAST = Past(lambda _: None, {}, lambda _: None)


@dataclass(slots=True)
class States:
    """What has not changed has equal definitions. `base` is a label, `project` the head's."""

    before: dict[OriginId, Definition]
    after: dict[OriginId, Definition]
    sources: list[Source]
    base: str
    project: Project
    notes: list[str] = field(default_factory=list)


def read_states(path: str | Path | None, base: str | Path, flags: SourceSettings) -> States:
    """Only what lies in `path` differs. The rest of its project is the head's on both sides."""
    project, named = _head(path)
    if not (dbt := readers()[DBT].owns(named)) and is_dbt(named):
        named = manifest_of(named) or named
    place = dbt or readers()[DBT].owns(named) or named
    place = project.root if place == project.config_file else place
    with TemporaryDirectory(prefix="lineal-diff-") as scratch:
        found = base_at(base, project, place, Path(scratch))
        states = States({}, {}, [], found.label, project, found.notes)
        if not (named.exists() or found.has(named)):
            raise LinealError(f"{path} does not exist, here or in {base}.", "Check the path.")
        is_listed = place == project.root or any(map(place.is_relative_to, _places(project)))
        scope = project if is_listed else _around(project, place, found)
        has_config = find_project(named) is not None
        heads = _plans(scope, Planner({}, flags, found.path), has_config)
        if place in heads and heads[place].owner:
            heads[place].path = named
        found.fill(heads.values())
        olds = _plans(found.project(scope), Planner({}, flags), has_config)
        olds = {found.mirror.original(root): plan for root, plan in olds.items()}
        for root in heads | olds:
            _add(states, heads.get(root), olds.get(root), root, found)
    if not is_listed:
        _drop_rivals(states, place)
    if not states.before and not states.after:
        message = f"There are no SQL files, dbt projects or BI files in {named}, or in {base}."
        raise LinealError(message, "Name the folder that holds them.")
    return states


def _head(path: str | Path | None) -> tuple[Project, Path]:
    here = working_project()
    if path is None:
        return here, here.root if here.config_file.is_file() else Path.cwd()
    named = absolute(Path(path).expanduser())
    return find_project(named) or Project(repository_of(named) or here.root), named


def _places(project: Project) -> list[Path]:
    return [project.path_of(entry) for entry in project.entries]


def _around(project: Project, place: Path, base: Base) -> Project:
    """Where no lineal.yml lists a path, what reads it may be anywhere in the project."""
    is_part = project.is_marked and place.is_relative_to(project.root)
    is_whole = readers()[DBT].owns(place) or (base.path and not place.is_file())
    paths = [place]
    if is_part and not is_whole and not project.entries:
        paths = [place, project.root] if place.is_dir() else [project.root]
    entries = (*project.entries, *(SourceEntry(path=str(each)) for each in paths))
    return Project(project.root, structs.replace(project.config, sources=entries))


def _plans(project: Project, planner: Planner, has_config: bool) -> dict[Path, Plan]:
    """By their roots, with only the files that hold code."""
    paths = [project.config_file] if has_config else []
    paths += _places(project) or [project.root]
    of_code = [r for n, r in readers().items() if r.appetite is Appetite.CODE and n != _EVENTS]
    plans: dict[Path, Plan] = {}
    for plan in (p for path in paths if path.exists() for p in planner.sources_at(project, path)):
        plan.files = [f for f in plan.files if any(r.accepts(f, f == plan.root) for r in of_code)]
        if not plan.owner or readers()[plan.owner] in of_code:
            plans.setdefault(plan.root, plan)
    return plans


def _add(states: States, head: Plan | None, old: Plan | None, root: Path, base: Base) -> None:
    if not base.covers(root):
        old = head
    if head is None and old is None:
        return
    if DBT in (head and head.owner, old and old.owner) and old is not head:
        before, after = _read_dbt(head, old, base, states.notes)
    elif old is head:
        before = after = _read(head)
    else:
        before, after = _read(old), _read(head)
    source = head.source if head else _gone(states.project, old, root, base)
    states.before |= {OriginId(source.name, each.key): each for each in before}
    states.after |= {OriginId(source.name, each.key): each for each in after}
    if before or after:
        states.sources.append(source)


def _gone(project: Project, old: Plan | None, root: Path, base: Base) -> Source:
    assert old is not None
    path = project.relative(root)
    folder = project.relative(base.mirror.original(old.folder))
    name = project.source_name(path) if old.source.name.endswith(old.source.path) else ""
    own = {"name": name or old.source.name, "folder": folder, "path": path, "location": str(root)}
    return structs.replace(old.source, **own)


def _read(plan: Plan | None) -> list[Definition]:
    return read_source(plan, _NO_PAST).definitions if plan else []


def _read_dbt(
    head: Plan | None, old: Plan | None, base: Base, notes: list[str]
) -> tuple[list[Definition], list[Definition]]:
    from lineal.sources.dbt.pairing import read_pair
    from lineal.sources.dbt.sides import side_at

    old_side, new_side = (
        side_at(plan.path, plan.settings) if plan and plan.owner else None for plan in (old, head)
    )
    if head and base.project_path:
        old_side = side_at(base.project_path, (old or head).settings, is_base=True)
    before, after = read_pair(old_side, new_side, notes)
    return before if old_side else _read(old), after if new_side else _read(head)


def _drop_rivals(states: States, place: Path) -> None:
    """Another copy of a table's definition, in a folder that nobody named, would hide a change."""
    folders = {source.name: states.project.root / source.folder for source in states.sources}

    def origins(inside: bool) -> Iterator[tuple[OriginId, Definition]]:
        for origin, definition in (*states.before.items(), *states.after.items()):
            file = folders[origin.source] / origin.key
            is_own = file.is_relative_to(place) or place.is_relative_to(file)
            if (is_own or states.before.get(origin) != states.after.get(origin)) == inside:
                yield origin, definition

    own = {name for _, definition in origins(True) for name in definition.defines}
    for origin, definition in list(origins(False)):
        if definition.defines and own.issuperset(definition.defines):
            states.before.pop(origin, None)
            states.after.pop(origin, None)
