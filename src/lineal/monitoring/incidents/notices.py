"""A person's message to everyone downstream of a dataset or column."""

from dataclasses import dataclass, field

from lineal.graph.editor import Editor
from lineal.graph.lookup import find
from lineal.graph.readership import UNKNOWN
from lineal.model.alerts import AlertKind
from lineal.model.errors import LinealError
from lineal.monitoring.incidents.keeping import decoded
from lineal.monitoring.incidents.messages import Message, checked_text, impact_lines, one_line
from lineal.monitoring.incidents.outbox import enqueue
from lineal.monitoring.incidents.reach import reach_of
from lineal.monitoring.incidents.records import AlertDelivery, IncidentImpact
from lineal.monitoring.incidents.routing import Routing
from lineal.monitoring.incidents.watches import every_watch
from lineal.sources.monitors import Watch
from lineal.store.incidents import IncidentTables
from lineal.store.snapshot import Snapshot

_ABOUT = {"change": "Planned change to {}", "bad-data": "Bad data in {}"}


@dataclass(slots=True)
class NoticeRecipient:
    """`to` is a mail address, or null for the channel's own readers. It stands for `people`."""

    channel: str
    to: str | None
    people: list[str]


@dataclass(slots=True)
class Notice:
    """`readers` have queried what it reaches. A preview has no `deliveries`."""

    name: str
    title: str
    body: str
    recipients: list[NoticeRecipient]
    unreached: list[str]
    impact: IncidentImpact
    readers: list[str]
    deliveries: list[AlertDelivery] = field(default_factory=list)


def draft_notice(
    snapshot: Snapshot,
    name: str,
    message: str,
    about: str,
    routing: str,
    watch: str,
) -> Notice:
    """The words and recipients of `notify`, for the routing and watches of lineal.yml as JSON."""
    if about not in _ABOUT:
        raise LinealError(f"A notice cannot be about {about[:50]!r}.", "Give change or bad-data.")
    found = find(snapshot, name)
    place = found.dataset.key, found.column.key if found.column else ""
    impact, ids, readers = reach_of(snapshot, [place], with_readers=True)
    readers = [each for each in readers if each != UNKNOWN]
    watches, _ = every_watch(snapshot, decoded(watch, list[Watch]))
    impact.watchers = sorted({person for each in watches if each.id in ids for person in each.tell})
    people = [*impact.owners, *impact.watchers, *readers]
    targets, unreached = decoded(routing, Routing).route(people, [AlertKind.NOTICE])
    recipients = [NoticeRecipient(c, to or None, own) for (c, to), own in sorted(targets.items())]
    title = one_line(_ABOUT[about].format(found.name))
    body = "\n".join([checked_text(message) or f"{title}.", "", *impact_lines(impact, unreached)])
    return Notice(found.name, title, body.strip(), recipients, unreached, impact, readers)


def queue_notice(
    editor: Editor,
    name: str,
    message: str,
    about: str,
    routing: str,
    watch: str,
) -> Notice:
    """Puts that notice in the outbox, with its sender's name."""
    snapshot = editor.writer.snapshot()
    notice = draft_notice(snapshot, name, message, about, routing, watch)
    if not notice.recipients:
        hint = "Add `channels` and a `default` under `alerts` in lineal.yml."
        raise LinealError(f"No channel reaches anyone downstream of {notice.name}.", hint)
    notice.body += f"\nFrom: {one_line(editor.actor)}"
    targets = [(each.channel, each.to or "") for each in notice.recipients]
    words = Message(notice.title, notice.body)
    notice.deliveries = enqueue(IncidentTables(snapshot), None, targets, words)
    return notice
