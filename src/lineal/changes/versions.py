"""A dataset's earlier definitions."""

from lineal.changes.rollback_records import DefinitionVersion, DefinitionVersions
from lineal.changes.timeline import Part, State, Timeline
from lineal.graph.paging import page
from lineal.graph.records import Namer
from lineal.sql.redaction import redacted
from lineal.store.snapshot import Snapshot


def versions(
    snapshot: Snapshot, name: str, *, source: str | None = None, limit: int = 20, offset: int = 0
) -> DefinitionVersions:
    """Each definition that a dataset has had, newest first. It may have been dropped since."""
    limit, offset = page(limit, offset)
    timeline = Timeline(snapshot, name, source)
    listed = [
        _version(timeline, state) for state in timeline.states[::-1][offset:][: limit or None]
    ]
    return DefinitionVersions(timeline.dataset.name, listed, len(timeline.states))


def _version(timeline: Timeline, state: State) -> DefinitionVersion:
    snapshot = timeline.snapshot
    made = snapshot.revision_record(state.revision)
    parts = state.parts or timeline.state(state.side, state.revision - 1).parts
    latest = max(each.revision for each in timeline.states if each.side == state.side)
    return DefinitionVersion(
        *(state.revision, made.learnt_at, made.actor, made.summary, state.side),
        source=", ".join(dict.fromkeys(part.origin.source for part in parts)),
        files=_files_of(snapshot, parts),
        text=state.text and redacted(state.text),
        current=state.revision == latest,
    )


def _files_of(snapshot: Snapshot, parts: list[Part]) -> list[str]:
    namer = Namer({}, snapshot.sources())
    return [namer.file(file, part.origin) or file for part in parts for file in part.files]
