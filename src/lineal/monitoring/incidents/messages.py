"""The words of an alert. They are plain text, and short enough for a chat."""

import re
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from lineal.model.errors import LinealError
from lineal.model.phrases import in_utc, shortened
from lineal.monitoring.incidents.records import Incident, IncidentImpact
from lineal.monitoring.signals import OF_FIGURES

MOST_CHARACTERS = 4_000
_MOST_NAMED, _MOST_SIGNALS, _TITLE_LENGTH, _LINE_LENGTH = 10, 5, 200, 400
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


class Message(NamedTuple):
    title: str
    body: str


def checked_text(text: str) -> str:
    if len(text) > MOST_CHARACTERS:
        message = f"The text is longer than {MOST_CHARACTERS:,} characters."
        raise LinealError(message, "Shorten it, and link to the rest.")
    return _CONTROL.sub("", text).strip()


def one_line(text: str, most: int = _TITLE_LENGTH) -> str:
    return shortened(" ".join(_CONTROL.sub(" ", text).split()), most)


def opening_message(incident: Incident) -> Message:
    origin, *others = incident.signals
    lines = [f"{origin.place}: {origin.reason}", *origin.evidence[:4]]
    lines.append(f"Since {in_utc(origin.since)}.")
    if others := [each for each in others if each.ongoing]:
        lines += ["", "With the same cause:"]
        lines += [f"- {each.place}: {each.reason}" for each in others[:_MOST_SIGNALS]]
        lines += [f"- and {len(others) - _MOST_SIGNALS:,} more"] * (len(others) > _MOST_SIGNALS)
    lines += ["", *impact_lines(incident.impact, incident.unreached)]
    lines.append(f"Details: lineal incidents {incident.id}")
    if origin.sign in OF_FIGURES:
        lines.append(f"Cause: lineal why {shlex.quote(origin.place)}")
    body = "\n".join(one_line(each, _LINE_LENGTH) for each in lines)
    return Message(one_line(f"Incident {incident.id}: {incident.title}"), body)


def closing_message(incident: Incident, how: str = "Resolved") -> Message:
    last = incident.log[-1]
    body = f"{one_line(last.actor)}: {last.message}" if last.actor else last.message
    title = one_line(f"{how}, incident {incident.id}: {incident.title}")
    return Message(title, f"{body}\nDetails: lineal incidents {incident.id}")


def impact_lines(impact: IncidentImpact, unreached: Sequence[str]) -> Iterator[str]:
    lists = {
        "Reports downstream": [each.name for each in impact.reports],
        "Models downstream": [each.name for each in impact.datasets if each.kind == "model"],
        "Datasets downstream": [each.name for each in impact.datasets if each.kind != "model"],
        "Owners": impact.owners,
        "Not told, for want of a channel": unreached,
    }
    for label, names in lists.items():
        if names:
            more = f" and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
            yield f"{label}: {one_line(', '.join(names[:_MOST_NAMED]), _LINE_LENGTH - 60)}{more}"
