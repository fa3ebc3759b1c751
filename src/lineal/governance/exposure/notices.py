"""What to tell each owner and reader, and its way into the outbox."""

from collections import defaultdict
from typing import Literal

from lineal.governance.exposure.periods import in_words
from lineal.governance.exposure.records import ExposedPlace, ExposedReader, Exposure, ExposureNotice
from lineal.graph.editor import Editor
from lineal.graph.readership import UNKNOWN
from lineal.model.phrases import dotted, in_utc, some_of
from lineal.monitoring.incidents.keeping import decoded
from lineal.monitoring.incidents.messages import Message, checked_text, one_line
from lineal.monitoring.incidents.outbox import AlertDeliveries, enqueue
from lineal.store.incidents import IncidentTables

_MOST_LISTED = 8
EFFECTS = {
    "values": "values",
    "hashed": "hashed values",
    "unknown": "unknown which columns",
    "rows": "only rows or counts",
}


def subject_of(exposure: Exposure) -> str:
    return dotted(exposure.name, exposure.column)


def opening(exposure: Exposure) -> Message:
    subject, when = subject_of(exposure), in_words(exposure.since, exposure.until)
    when = f" {when}" if exposure.since or exposure.until else ""
    body = f"The data of {subject} was compromised or wrong{when}."
    return Message(one_line(f"Exposure of {subject}"), one_line(body, 400))


def notices_for(exposure: Exposure) -> list[ExposureNotice]:
    """Each names only its own recipient's datasets and reads."""
    owned, read = defaultdict(list), defaultdict(list)
    for place in (place for system in exposure.systems for place in system.places):
        for owner in place.owners:
            owned[owner].append(_place_line(place))
    for reader in (*exposure.readers, *exposure.indirect):
        read[reader.name].append(_reader_line(reader))
    sure = {each.name for each in (*exposure.readers, *exposure.indirect) if each.confirmed}
    title, first = opening(exposure)
    found = []
    for name in sorted({*owned, *read} - {UNKNOWN}):
        roles: list[Literal["owner", "reader"]] = []
        lines = [first]
        if name in owned:
            roles.append("owner")
            lines += ["", "You own what holds or shows it:", *_listed(owned[name])]
            lines.append("Please check these, limit access, and rebuild them once it is mended.")
        if name in read:
            roles.append("reader")
            verb = "read" if name in sure else "may have read"
            lines += ["", f"The account {one_line(name)} {verb} it, or what was made from it:"]
            lines += [*_listed(read[name]), "Please check what you made from it or passed on."]
        found.append(ExposureNotice(name, roles, title, "\n".join(lines)))
    return found


def _listed(lines: list[str]) -> list[str]:
    more = [f"- and {len(lines) - _MOST_LISTED:,} more"] * (len(lines) > _MOST_LISTED)
    return [*(f"- {one_line(each)}" for each in lines[:_MOST_LISTED]), *more]


def _place_line(place: ExposedPlace) -> str:
    how = f"{EFFECTS[place.effect]}, {place.certainty}" if place.depth else "the source"
    columns = some_of([each.name for each in place.columns])
    return f"{place.name} ({how}){f': {columns}' if columns else ''}"


def _reader_line(reader: ExposedReader) -> str:
    times = "once" if reader.reads == 1 else f"{reader.reads:,} times"
    names = some_of([each.name for each in reader.datasets], 3)
    return f"{times}, last on {in_utc(reader.last)}: {names}"


def queue_exposure_notices(editor: Editor, messages: str) -> AlertDeliveries:
    """Puts messages in the outbox, with their sender's name.

    They are JSON lists of a channel, a mail address or nothing, a title and a body.
    """
    tables, queued = IncidentTables(editor.writer.snapshot()), []
    for channel, to, title, body in decoded(messages, list[tuple[str, str, str, str]]):
        words = Message(one_line(title), f"{checked_text(body)}\nFrom: {one_line(editor.actor)}")
        queued += enqueue(tables, None, [(channel, to)], words)
    return AlertDeliveries(queued)
