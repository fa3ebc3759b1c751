"""Takes events from a program, and keeps the messages that are none."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from hashlib import blake2b
from typing import Any

from lineal.graph.editor import Editor
from lineal.graph.paging import page
from lineal.model.runs import Event, SetAside, microseconds, time_of
from lineal.scan.scanning import absorb
from lineal.sources.openlineage.intake import BadEventError, checked, parsed
from lineal.sources.openlineage.secrets import scrubbed, scrubbed_text
from lineal.store.snapshot import Snapshot

_KEPT_CHARS = 2**20


@dataclass(slots=True)
class Refused:
    index: int
    reason: str


@dataclass(slots=True)
class Ingested:
    """`new` leaves out what was refused or known. `revision` is null if the graph is as it was."""

    received: int
    new: int
    refused: list[Refused]
    revision: int | None


@dataclass(slots=True)
class BadMessage:
    received: datetime
    source: str
    reason: str
    body: str


@dataclass(slots=True)
class BadMessages:
    messages: list[BadMessage]
    total: int


def ingest(
    editor: Editor, events: Sequence[Mapping[str, Any] | str], *, source: str = ""
) -> Ingested:
    """Applies OpenLineage events, as objects or JSON text. Bad ones are set aside, by `source`."""
    good: list[Event] = []
    refused, bad = [], []
    for index, given in enumerate(events):
        data: Any = dict(given) if isinstance(given, Mapping) else given
        try:
            data = parsed(data) if isinstance(data, str | bytes) else data
            good.append(checked(data))
        except BadEventError as error:
            refused.append(Refused(index, error.message))
            bad.append(bad_message(data, source or editor.actor, error.message))
    editor.writer.log.add_set_aside(bad)
    new, revision = absorb(editor.writer, good, editor.actor)
    return Ingested(len(events), new, refused, revision)


def bad_message(data: Any, source: str, reason: str) -> SetAside:
    try:
        text = data if isinstance(data, str) else json.dumps(scrubbed(data), default=str)
    except (RecursionError, TypeError, AttributeError, ValueError):
        text = ""
    body = scrubbed_text(text[:_KEPT_CHARS]) if isinstance(data, str) else text[:_KEPT_CHARS]
    source, reason = scrubbed_text(source), scrubbed_text(reason)
    digest = blake2b(f"{source} {body}".encode(), digest_size=16).hexdigest()
    return SetAside(digest, microseconds(datetime.now(UTC)), source, reason, body)


def set_aside(snapshot: Snapshot, *, limit: int = 50, offset: int = 0) -> BadMessages:
    """The messages that were no usable events, newest first. A limit of 0 is all."""
    messages, total = snapshot.log.set_aside(*page(limit, offset))
    return BadMessages(
        [BadMessage(time_of(m.at), m.source, m.reason, m.body) for m in messages], total
    )
