"""Which files change when a dataset's code goes back, and how."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import Any

from msgspec import structs

from lineal.changes import ddl
from lineal.changes.lost_sources import source_of
from lineal.changes.migrating_back import migration_back
from lineal.changes.rollback_records import FileRestore, RollbackKind, ViewRestore
from lineal.changes.timeline import Part, State, Timeline
from lineal.model.facts import VIRTUAL_SOURCE, Definition
from lineal.model.names import OriginId
from lineal.sql.ordering import guess_order

# What a dbt model's own file decides.
_OF_THE_FILE = ("code", "parents", "catalogued")
_OF_YAML = ("documented", "description", "owners", "tags")


@dataclass(slots=True)
class Way:
    """A way back. `changes` are the definitions that the store would then have."""

    kind: RollbackKind = "files"
    changes: dict[OriginId, Definition | None] = field(default_factory=dict)
    files: list[FileRestore] = field(default_factory=list)
    view: ViewRestore | None = None
    statements: list[str] = field(default_factory=list)
    obstacle: str | None = None
    notes: list[str] = field(default_factory=list)


def way_in_code(timeline: Timeline, now: State, then: State) -> Way:
    way = Way()
    for origin, current, old in _pairs(now, then):
        definition = timeline.definition(origin)
        if origin.source == VIRTUAL_SOURCE:
            way.kind, way.changes[origin] = "virtual", old.definition if old else None
        elif origin.key.endswith("/"):
            _in_migrations(way, timeline, origin, old, then.revision)
        elif (old or current).definition.reader == "dbt":  # type: ignore[union-attr]
            _in_dbt(way, timeline, origin, definition, old)
        else:
            _in_sql(way, timeline, origin, definition, old, current)
    return way


def _pairs(now: State, then: State) -> Iterator[tuple[OriginId, Part | None, Part | None]]:
    """What differs, by the origin to write. A definition that has moved is restored where it is."""
    gone = {p.origin: p for p in then.parts if p.text not in {each.text for each in now.parts}}
    come = {p.origin: p for p in now.parts if p.text not in {each.text for each in then.parts}}
    if len(gone) == len(come) == 1:
        (old,), (new,) = gone.values(), come.values()
        if len({(p.definition.reader, p.origin.key.endswith("/")) for p in (old, new)}) == 1:
            yield new.origin, new, old
            return
    for origin in sorted({*gone, *come}):
        yield origin, come.get(origin), gone.get(origin)


def _restore(timeline: Timeline, origin: OriginId, one: Definition, file: str) -> FileRestore:
    source = timeline.snapshot.sources().get(origin.source) or source_of(origin.source, one)
    return FileRestore(source.project, source.path, source.location, source.folder, file)


def _in_sql(
    way: Way,
    timeline: Timeline,
    origin: OriginId,
    now: Definition | None,
    old: Part | None,
    current: Part | None,
) -> None:
    base = now or (old and old.definition)
    assert base is not None
    file, text = base.content["texts"][0]
    restore = _restore(timeline, origin, base, file)
    restore.now = text if now else None
    before = timeline.script(base, restore.now or "")
    after = timeline.script(base, old.definition.content["texts"][0][1] if old else "")
    others = sorted({*before.others(), *after.others()})
    is_cut = (current is None or before.own) and (old is None or after.own)
    wanted = before.with_statements_of(after) if now and others and is_cut else None
    if wanted is not None:
        others = sorted({*before.others(only_own=True), *after.others(only_own=True)})
    if others:
        scope = "The whole file goes back" if wanted is None else "Shared statements go back"
        way.notes.append(f"{scope} in {file}, and so may {', '.join(others[:10])}.")
    elif wanted is None and not (before.is_cut and after.is_cut):
        way.notes.append(f"The whole of {file} goes back: its statements cannot be told apart.")
    restore.wanted = (after.text if wanted is None else wanted) or None
    way.files.append(restore)
    way.changes[origin] = _with_texts(base, [[file, restore.wanted]]) if restore.wanted else None


def _with_texts(definition: Definition, texts: list[Any]) -> Definition:
    content: dict[str, Any] = definition.content | {"texts": texts}
    defines, reads = guess_order("\n".join(sql for _, sql in texts), content["query_name"])
    return structs.replace(definition, content=content, defines=(*defines,), reads=(*reads,))


def _in_migrations(
    way: Way, timeline: Timeline, origin: OriginId, old: Part | None, to: int
) -> None:
    way.kind = "migration"
    way.obstacle = "Migrations that have run are never rewritten."
    now = timeline.definition(origin)
    statements = migration_back(timeline, old._replace(origin=origin), to) if old else []
    if statements and now:
        way.obstacle += " Save the DDL as a new one."
        way.statements += statements
        added = ["(new migration)", ddl.script(statements)]
        way.changes[origin] = _with_texts(now, [*now.content["texts"], added])
        way.notes.append("The DDL brings back no data, and no constraint, index or grant.")
    else:
        way.obstacle += " Write a new one that reverses the statements shown."
        way.changes[origin] = old.definition if old else None


def _in_dbt(
    way: Way, timeline: Timeline, origin: OriginId, now: Definition | None, old: Part | None
) -> None:
    base = now or (old and old.definition)
    assert base is not None
    node = base.content
    restore = _restore(timeline, origin, base, node["file"])
    restore.holds = "block" if node["resource"] == "snapshot" else "model"
    restore.block_name = node["id"].rpartition(".")[2]
    restore.now = node["code"].get("template", "").strip() if now else None
    restore.wanted = old.text if old else None
    way.files.append(restore)
    way.changes[origin] = old.definition if old else None
    if PurePosixPath(restore.file).parts[:1] == ("dbt_packages",):
        way.obstacle = "It belongs to a dbt package. Pin the package's earlier version."
    if now and old:
        earlier = old.definition.content
        kept = {name: value for name, value in node.items() if name not in _OF_THE_FILE}
        content = kept | {name: earlier[name] for name in _OF_THE_FILE if name in earlier}
        way.changes[origin] = structs.replace(now, content=content, reads=old.definition.reads)
        way.notes += _beyond_the_file(node, earlier)
    elif old:
        way.notes.append("Its entries in YAML files, such as tests, are not restored.")


def _beyond_the_file(now: dict[str, Any], then: dict[str, Any]) -> Iterator[str]:
    for what in ("macros", "variables"):
        new, old = now["code"].get(what, {}), then["code"].get(what, {})
        if names := sorted(name for name in old.keys() & new.keys() if old[name] != new[name]):
            yield (
                f"These {what} have changed since, and are not restored, though the impact takes "
                f"them to be: {', '.join(names)}."
            )
    if any(now.get(name) != then.get(name) for name in _OF_YAML):
        yield "Its descriptions, tags or owners have changed since. YAML files are not restored."
