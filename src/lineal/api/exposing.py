"""Sends an exposure's notices where the command runs, by the channels of the lineal.yml there."""

from typing import Any

import msgspec

from lineal.api.alerting import deliver
from lineal.governance.exposure.notices import opening
from lineal.governance.exposure.one_record import Key
from lineal.governance.exposure.records import Exposure, ExposureNotice
from lineal.model.alerts import AlertKind
from lineal.model.errors import LinealError
from lineal.model.phrases import some_of
from lineal.monitoring.incidents.channels import Channels
from lineal.monitoring.incidents.messages import checked_text, one_line
from lineal.monitoring.incidents.outbox import Target
from lineal.monitoring.incidents.routing import Routing
from lineal.sources.config import working_project

_LONGEST_MESSAGE = 1_000
_Letter = tuple[Target, str, list[ExposureNotice]]


def notify_exposure(
    lineal: Any,
    name: str,
    message: str = "",
    *,
    since: str | None = None,
    until: str | None = None,
    send: bool = False,
    record: Key | None = None,
) -> Exposure:
    """The exposure, with each notice's channels. Without `send` it is a preview.

    `message` goes before each notice's own words.
    """
    if len(message) > _LONGEST_MESSAGE:
        problem = f"The message is longer than {_LONGEST_MESSAGE:,} characters."
        raise LinealError(problem, "Shorten it, and link to the rest.")
    channels = Channels(working_project())
    result: Exposure = lineal.exposure(name, since=since, until=until, record=record)
    title, first = opening(result)
    preface = f"{checked_text(message)}\n\n".lstrip()
    for notice in result.notices:
        notice.body = preface + notice.body
    letters = _letters(result.notices, channels.routing, preface + first)
    if not send or not result.notices:
        return result
    if not letters:
        hint = "Add `channels` and a `default` under `alerts` in lineal.yml."
        raise LinealError("No channel reaches any owner or reader, so nothing was sent.", hint)
    messages = msgspec.json.encode([(*target, title, body) for target, body, _ in letters])
    queued = lineal._queue_exposure_notices(messages.decode()).deliveries
    tried = {each.id: each for each in deliver(lineal, channels, queued)}
    for delivery, (_, _, notices) in zip(queued, letters, strict=True):
        for notice in notices:
            notice.deliveries.append(tried.get(delivery.id, delivery))
    return result


def _letters(notices: list[ExposureNotice], routing: Routing, first: str) -> list[_Letter]:
    """A channel for everyone gets one message, which names those who have none of their own."""
    by_name = {notice.to: notice for notice in notices}
    targets, unreached = routing.route(by_name, [AlertKind.NOTICE])
    missed = one_line(f"Not told, for want of a channel: {some_of(unreached, 30)}", 2_000)
    summary = f"{first}\nOwners and readers concerned: {len(notices):,}."
    letters: list[_Letter] = []
    for (channel, to), people in sorted(targets.items()):
        for notice in (by_name[each] for each in people):
            notice.channels.append(f"{channel} ({to})" if to else channel)
            letters.append(((channel, to), notice.body, [notice]))
        is_default = channel in map(routing.stored_name, routing.default) and not to
        if not people or (is_default and unreached):
            body = f"{summary}\n{missed}" if unreached else summary
            letters.append(((channel, to), body, [by_name[each] for each in unreached]))
    return letters
