"""Works out how a dataset gets an earlier definition back, and what that does."""

import re
from pathlib import PurePosixPath

import msgspec

from lineal.changes import ddl
from lineal.changes.patches import patch_of
from lineal.changes.restoring_code import Way, way_in_code
from lineal.changes.rollback_records import FileRestore, Rollback, RollbackBasis, ViewRestore
from lineal.changes.timeline import State, Timeline
from lineal.changes.trials import impact_of
from lineal.graph.editor import Editor
from lineal.graph.revisions import revision_given
from lineal.model.errors import LinealError
from lineal.model.severities import Severity
from lineal.sources.databases.objects import Relation
from lineal.sql.redaction import MASK, redacted

WRITABLE_DIALECTS = ("postgres", "mysql", "duckdb", "sqlite")
FROM_THE_SCAN = (
    "This DDL comes from the last scan, which does not keep a view's options, such as "
    "security_barrier or DEFINER, or its triggers. Check those and its grants before running it."
)
_MASKED = re.compile(rf"(?:password|pwd)={re.escape(MASK)}|:{re.escape(MASK)}@", re.IGNORECASE)


def preview_rollback(
    editor: Editor, name: str, *, to: int | str | None = None, source: str | None = None
) -> Rollback:
    """What going back to a revision or time would do; by default, to before the last change.

    It knows only the store, so its patch is of the texts that were scanned.
    """
    return rollback_basis(editor, name, to=to, source=source).rollback


def rollback_basis(
    editor: Editor, name: str, *, to: int | str | None = None, source: str | None = None
) -> RollbackBasis:
    """What `rollback` asks of the store."""
    snapshot = editor.writer.snapshot()
    timeline = Timeline(snapshot, name, source)
    then = _default(timeline) if to is None else _at(timeline, revision_given(snapshot, to))
    now = timeline.state(then.side, snapshot.revision)
    way = (way_in_code if then.side == "code" else _way_in_catalog)(timeline, now, then)
    whole = timeline if source is None else Timeline(snapshot, name)
    other = whole.state("catalog" if then.side == "code" else "code", snapshot.revision).parts
    if other:
        sources = ", ".join(sorted({part.origin.source for part in other}))
        way.notes.append(f"It is also defined in {sources}, which this leaves as it is.")
    hiding = [part.origin for part in other if part.side == "catalog"]
    impact = impact_of(editor.writer, way.changes, hiding)
    rollback = Rollback(
        *(timeline.dataset.name, way.kind, next(iter(way.changes)).source),
        *(snapshot.revision, then.revision),
        before=now.text and redacted(now.text),
        after=redacted(then.text or ""),
        impact=impact,
        breaking=impact.severity is Severity.BREAKING,
        files=[_path(each) for each in way.files],
        patch="".join(map(_stored_patch, way.files)) or None,
        ddl=redacted(ddl.script(way.statements)) or None,
        obstacle=way.obstacle,
        notes=way.notes,
    )
    basis = RollbackBasis(rollback, way.files, way.view)
    for origin, definition in way.changes.items():
        if definition and definition.reader == "dbt":
            basis.dbt_nodes.setdefault(origin.source, []).append(definition.content)
    return basis


def _default(timeline: Timeline) -> State:
    """A catalog that changed after its code has only followed it, so the code goes back."""
    code, catalog = ([s for s in timeline.states if s.side == side] for side in ("code", "catalog"))
    is_by_hand = len(catalog) > 1 and (len(code) < 2 or code[-1].revision <= catalog[-2].revision)
    earlier = [state for state in (catalog if is_by_hand else code)[:-1] if state.parts]
    if not earlier:
        raise _no_earlier(timeline)
    return earlier[-1]


def _at(timeline: Timeline, revision: int) -> State:
    name, latest = timeline.dataset.name, timeline.snapshot.revision
    states = [
        s for s in (timeline.state(side, revision) for side in ("code", "catalog")) if s.parts
    ]
    for state in states:
        now = timeline.state(state.side, latest)
        if {part.text for part in state.parts} != {part.text for part in now.parts}:
            return state
    if not timeline.states:
        raise _no_earlier(timeline)
    how = "is defined as it was" if states else "had no definition"
    raise LinealError(f"{name} {how} at revision {revision}.", f"See `lineal versions {name}`.")


def _no_earlier(timeline: Timeline) -> LinealError:
    name = timeline.dataset.name
    if not timeline.states:
        hint = "To take back an edit or a scan, use `lineal undo REVISION`."
        return LinealError(f"No SQL file, dbt model or live catalog has defined {name}.", hint)
    message = f"{name} has had one definition, since revision {timeline.states[0].revision}."
    hint = "Scan first if it has changed since. Of dbt's macros and YAML files no text is kept."
    return LinealError(message, hint)


def _way_in_catalog(timeline: Timeline, now: State, then: State) -> Way:
    current = {part.origin: part for part in now.parts}
    old = next((p for p in then.parts if p.text not in {n.text for n in now.parts}), then.parts[0])
    new = current.get(old.origin) or (
        now.parts[0] if len(now.parts) == len(then.parts) == 1 else None
    )
    origin, content = (new or old).origin, old.definition.content
    way = Way("view", {origin: msgspec.structs.replace(old.definition, key=origin.key)})
    stored = new.definition.content["object"] if new else None
    before, wanted = stored and msgspec.convert(stored, Relation), content["object"]
    after, dialect = msgspec.convert(wanted, Relation), content["dialect"]
    if after.kind == "table" or (before and before.kind == "table"):
        way.kind = "table"
        way.obstacle = (
            "A table holds data, which Lineal does not keep. Restore it from a backup or the "
            "database's time travel, or roll back the code that builds it and run `lineal rerun`."
        )
    elif after.flaw or not after.sql:
        way.obstacle = (
            f"The catalog's text of then was {after.flaw or 'hidden'}. Take it from your code."
        )
    else:
        way.statements = ddl.view_statements(dialect, before or None, after)
        way.obstacle = _unwritable(dialect, before or None, after)
        way.notes.append(FROM_THE_SCAN)
        source = timeline.snapshot.sources().get(origin.source)
        file, is_in_file, _ = origin.key.partition("#")
        if source and is_in_file and source.folder:
            way.view = ViewRestore("", f"{source.folder}/{file}", dialect, stored, wanted)
        else:
            way.view = ViewRestore(source.location if source else "", "", dialect, stored, wanted)
    return way


def _unwritable(dialect: str, now: Relation | None, wanted: Relation) -> str | None:
    if _MASKED.search(wanted.sql):
        return f"A secret in its text was stored as {MASK}. Put it back, and run the DDL yourself."
    if now and now.flaw:
        return f"Its present text is {now.flaw}, and would be lost. Run the DDL yourself."
    if "materialized view" in (wanted.kind, now and now.kind):
        return "A materialized view holds data and indexes. Run the DDL yourself."
    if dialect not in WRITABLE_DIALECTS:
        return "Lineal writes only to PostgreSQL, MySQL, DuckDB and SQLite. Run the DDL yourself."
    return None


def _path(restore: FileRestore) -> str:
    return PurePosixPath(restore.folder, restore.file).as_posix()


def _stored_patch(restore: FileRestore) -> str:
    end = "" if restore.holds == "whole" else "\n"
    texts = (text and redacted(text + end) for text in (restore.now, restore.wanted))
    return patch_of(_path(restore), *(None if text is None else text.encode() for text in texts))
