"""Writes one actor's deeds into a space's audit log."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import NamedTuple

from lineal.access.chain import Anchor, anchor_in, finished
from lineal.access.deeds import Actor, Deed, details_json, safe_text
from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.store.audit_log import AuditTables, Chain, Link, save_witness, summary_of, witness
from lineal.store.snapshot import Snapshot
from lineal.store.store import Store
from lineal.store.writer import Writer

FIRST_REVISION = "first_revision"


class Change:
    """A write is recorded if it makes a revision, or if it is marked `has_effect`."""

    def __init__(self, writer: Writer, deed: Deed) -> None:
        self.writer, self.deed, self.has_effect = writer, deed, False


class Books(NamedTuple):
    tables: AuditTables
    store: Store
    space: str
    actor: Actor
    is_served: bool = False

    def record(self, deed: Deed) -> None:
        with self._chain() as chain:
            append(chain, self.space, self.actor, deed)

    def record_export(self, deed: Deed) -> None:
        """A server gives nothing out unrecorded. Whoever opens the store itself could copy it."""
        try:
            self.record(deed)
        except LinealError as error:
            if self.is_served:
                raise
            logging.getLogger("lineal").warning("This export is not recorded. %s", error.message)

    @contextmanager
    def changing(self, deed: Deed, on_wait: Callable[[], None] = lambda: None) -> Iterator[Change]:
        with ExitStack() as committing, self.store.write(on_wait) as writer:
            before, change = writer.snapshot().revision, Change(writer, deed)
            yield change
            after = writer.snapshot()
            if change.has_effect or after.revision > before:
                committing.enter_context(self.ahead(change.deed, before, after))

    @contextmanager
    def ahead(self, deed: Deed, before: int, after: Snapshot) -> Iterator[None]:
        """Surrounds a change's commit. Its entry comes first, so no crash leaves it unrecorded."""
        recorded = self._record_change(deed, before, after)
        try:
            yield
        except LinealError:
            with suppress(LinealError):
                self.record(recorded._replace(details={"failed": True}))
            raise

    def _record_change(self, deed: Deed, before: int, after: Snapshot) -> Deed:
        revision = after.revision if after.revision > before else None
        if revision:
            summary = summary_of(after, revision)
            several = {FIRST_REVISION: before + 1} if revision > before + 1 else {}
            subject = deed.subject or summary.removeprefix(f"{deed.action} of ")
            said = {"summary": summary} if deed.subject else {}
            deed = deed._replace(subject=subject, details={**deed.details, **said, **several})
        seen = anchor_in(witness(after))
        with self._chain() as chain:
            head = append(chain, self.space, self.actor, deed, revision)
            # A mark that the log no longer bears out is evidence, which no later change erases.
            if seen is None or chain.hash_of(seen.number) == seen.hash:
                save_witness(after, str(head))
        return deed

    @contextmanager
    def _chain(self) -> Iterator[Chain]:
        try:
            with self.tables.write(self.space) as chain:
                yield chain
        except StoreUnavailableError as error:
            message = f"The audit log cannot be written. {error.message}"
            raise StoreUnavailableError(message, error.hint) from error


def append(
    chain: Chain, space: str, actor: Actor, deed: Deed, revision: int | None = None
) -> Anchor:
    last, previous = chain.head()
    if not isinstance(last, int):
        hint = "Nothing was changed. Run `lineal audit-log --verify`."
        raise StoreUnavailableError("Its last entry is damaged.", hint)
    name, standing, token_id = actor
    link = Link(
        *(space, last + 1, time.time_ns() // 1_000, safe_text(name), standing, token_id),
        *(deed.action, safe_text(deed.subject), details_json(deed.details)),
        *(int(deed.reported), revision, previous),
    )
    link = finished(link)
    chain.add(link)
    return Anchor(link.number, link.hash)
