"""Brings audit logs into a store that has its own. No entry of either is lost."""

from collections.abc import Iterator

from lineal.store.audit_log import Chain, Link
from lineal.store.whole.contents import Contents, Part, Progress
from lineal.store.whole.sessions import Session


def join_logs(
    target: Session, contents: Contents, part: Part, progress: Progress
) -> dict[str, str]:
    """A log that goes on from the other stands. Gives the anchors of those that were set aside."""
    connection = target.enter(part.name)
    lengths, set_aside = {}, {}
    for space, brought in _heads(contents, part).items():
        chain = Chain(connection, space)
        number, digest = chain.head()
        lengths[space] = number
        if number and not _agree(chain, contents, part, space, min(number, brought)):
            set_aside[space], lengths[space] = f"{number}:{digest}", 0
            chain.set_aside_as(f"{space} until {set_aside[space]}")
    for link in _links(contents, part):
        if link.number > lengths[link.space]:
            Chain(connection, link.space).add(link)
    progress(part.rows)
    return set_aside


def _heads(contents: Contents, part: Part) -> dict[str, int]:
    heads: dict[str, int] = {}
    for link in _links(contents, part):
        heads[link.space] = max(link.number, heads.get(link.space, 0))
    return heads


def _agree(chain: Chain, contents: Contents, part: Part, space: str, number: int) -> bool:
    """An entry's hash stands for all before it."""
    wanted = space, number, chain.hash_of(number)
    return any((each.space, each.number, each.hash) == wanted for each in _links(contents, part))


def _links(contents: Contents, part: Part) -> Iterator[Link]:
    (entries,) = part.tables
    return (Link._make(row) for rows in contents.batches(part, entries) for row in rows)
