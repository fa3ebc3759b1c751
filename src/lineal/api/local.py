"""Performs operations on a store that this process opens itself."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any

from lineal import changes
from lineal.api.questions import EXPORTS, LogOperation, export_format
from lineal.model.errors import LinealError, StoreUnavailableError
from lineal.store.store import Store

if TYPE_CHECKING:
    from functools import partial

    from lineal.access.books import Books
    from lineal.access.callers import Caller
    from lineal.api.questions import Operation
    from lineal.api.scans import ScanReport
    from lineal.model.queries import QueryBatch
    from lineal.model.sources import Source
    from lineal.scan.collecting import Delivery, Keeper
    from lineal.scan.leases import Lease
    from lineal.scan.updating import Progress
    from lineal.scan.workers import Spread
    from lineal.store.scans import ScanRow
    from lineal.store.snapshot import Snapshot
    from lineal.store.writer import Writer

    # `collect`, with all but its keeper.
    Collect = partial[Delivery]


def answer(
    operation: Operation[..., Any], snapshot: Snapshot, /, as_of: str | None = None, **given: Any
) -> Any:
    if as_of is not None:
        from lineal.graph import revisions

        snapshot = revisions.as_of(snapshot, as_of)
    return operation.function(snapshot, **given)


def _keep_commits(writer: Writer, report: ScanReport, known: Mapping[str, Source]) -> None:
    """A source's first scan is told as a whole, and asks git nothing."""
    if report.revision and (again := known.keys() & report.sources):
        now = writer.snapshot().sources()
        if commits := changes.history_commits.last_commits(now[n] for n in again if n in now):
            changes.history_commits.keep_commits(writer, commits)


class LocalDoor:
    """`caller` is who signed in, where a server acts for them."""

    is_remote = False

    def __init__(
        self,
        location: str,
        space: str,
        actor: str,
        on_wait: Callable[[], None] = lambda: None,
        caller: Caller | None = None,
    ) -> None:
        self._store = Store(location, space)
        self._location = location
        self._space = space
        self._actor = actor
        self._on_wait = on_wait
        self._caller = caller

    @property
    def standing(self) -> tuple[Store, str, Caller | None]:
        """For a `StoreTask`: the store, its space, and who asks."""
        return self._store, self._space, self._caller

    def close(self) -> None:
        self._store.close()
        if "_books" in vars(self):
            self._books.tables.close()

    @cached_property
    def _books(self) -> Books:
        """Loaded on first use, so that a question costs nothing more."""
        from lineal.access.books import Books
        from lineal.access.deeds import Actor
        from lineal.store.audit_log import AuditTables

        actor = self._caller.actor if self._caller else Actor(self._actor)
        tables = AuditTables(self._location)
        return Books(tables, self._store, self._space, actor, self._caller is not None)

    def call(self, operation: Operation[..., Any], arguments: Mapping[str, Any]) -> Any:
        if isinstance(operation, LogOperation):
            present = {name: value for name, value in arguments.items() if name != "as_of"}
            return operation.function(self._books, **present)
        if operation.role == "admin":
            return self._administer(operation, arguments)
        if operation.role != "viewer":
            return self._edit(operation, arguments)
        with self._store.read_all_known() as snapshot:
            result = answer(operation, snapshot, **arguments)
        if operation.name in EXPORTS:
            self.record_export(operation, {**arguments, "format": export_format.get() or None})
        return result

    def record_export(self, operation: Operation[..., Any], arguments: Mapping[str, Any]) -> None:
        from lineal.api.audited import export_deed

        self._books.record_export(export_deed(operation, arguments))

    def record_report(self, what: str, subject: str, format: str, digest: str) -> None:
        """Of one that a server made itself, and so is no client's word."""
        from lineal.access.exports import file_deed

        self._books.record_export(file_deed(what, subject, format, digest))

    def _edit(self, operation: Operation[..., Any], arguments: Mapping[str, Any]) -> Any:
        from lineal.access.deeds import Deed
        from lineal.api.audited import change_deed, has_effect
        from lineal.graph.editor import Editor
        from lineal.store.audit_log import watch_writes

        with self._books.changing(Deed(operation.name), self._on_wait) as change:
            has_written = watch_writes(change.writer.snapshot())
            result = operation.function(Editor(change.writer, self._actor), **arguments)
            change.deed = change_deed(operation, arguments, result)
            change.has_effect = has_effect(operation.name, self._books.actor, result, has_written)
            return result

    def _administer(self, operation: Operation[..., Any], arguments: Mapping[str, Any]) -> Any:
        from lineal.access.admin import Admin, access_by_space
        from lineal.access.callers import Caller
        from lineal.api.audited import change_deed
        from lineal.store.people import People

        with closing(People(self._location)) as people, people.write() as directory:
            admin = Admin(directory, self._space, self._caller or Caller(self._actor))
            before = access_by_space(directory)
            result = operation.function(admin, **arguments)
            after, deed = access_by_space(directory), change_deed(operation, arguments, result)
            for space in sorted(before.keys() | after.keys()):
                if before.get(space) != after.get(space):
                    own = space == self._space
                    told = deed if own else deed._replace(details={"from_another_space": True})
                    self._books._replace(space=space).record(told)
            return result

    def keep_queries(self, source: str, batch: QueryBatch) -> int:
        """For a scan from afar, whose delivery follows."""
        with self._store.write(self._on_wait) as writer:
            added = writer.queries.add(source, batch)
            writer.queries.finish()
            return added

    def scan(self, collect: Collect, jobs: Spread, progress: Progress | None) -> ScanReport:
        from lineal.scan import results, schedules

        known: dict[str, Source] = {}
        try:
            with self._scanning() as writer:
                started, known = schedules.now(), writer.snapshot().sources()
                report = self._scanned(writer, collect, started, jobs, progress)
                _keep_commits(writer, report, known)
                results.record_schedules(writer.snapshot(), report.sources)
                report.revision = writer.note_sources(self._actor, "change of schedule")
                return report
        except LinealError as error:
            if known and not isinstance(error, StoreUnavailableError):
                meant = results.sources_meant(collect.keywords["paths"], known)
                self.note_failure(meant, str(error), started)
            raise

    def take_delivery(self, delivery: Delivery, jobs: int | None, started: int) -> ScanReport:
        """The second half of a scan from afar."""
        with self._scanning() as writer:
            report = self._scanned(writer, lambda _: delivery, started, jobs, None)
            if report.revision and delivery.commits:
                changes.history_commits.keep_commits(writer, delivery.commits)
            return report

    def scan_leased(self, collect: Collect, lease: Lease) -> ScanRow:
        """The scan and the end of its task are one transaction, so it is done once."""
        from lineal.scan import leases, schedules
        from lineal.store.scans import Scans

        with self._scanning() as writer:
            scans = Scans(writer.snapshot())
            leases.held(scans, lease)
            known = writer.snapshot().sources()
            _keep_commits(
                writer, self._scanned(writer, collect, schedules.now(), None, None), known
            )
            return leases.finish(scans, lease, schedules.store_now(writer.snapshot()))

    def note_failure(self, sources: Sequence[str], error: str, started: int) -> None:
        from lineal.scan.results import record_failure

        if sources:
            with self._store.write(self._on_wait) as writer:
                record_failure(writer.snapshot(), sources, error, started)

    @contextmanager
    def _scanning(self) -> Iterator[Writer]:
        """Unlike `Books.changing`, it does not load the audit log unless something changed."""
        with ExitStack() as committing, self._store.write(self._on_wait) as writer:
            before = writer.snapshot().revision
            yield writer
            if (after := writer.snapshot()).revision > before:
                from lineal.access.deeds import Deed

                committing.enter_context(self._books.ahead(Deed("scan"), before, after))

    def _scanned(
        self,
        writer: Writer,
        collect: Callable[[Keeper], Delivery],
        started: int,
        jobs: Spread,
        progress: Progress | None,
    ) -> ScanReport:
        from lineal.api.scans import scan_report
        from lineal.scan.collecting import Keeper
        from lineal.scan.results import record_scan
        from lineal.scan.scanning import deliver, holdings
        from lineal.scan.updating import Update

        queries: dict[str, int] = {}

        def keep(source: str, batch: QueryBatch) -> int:
            added = writer.queries.add(source, batch)
            queries[source] = queries.get(source, 0) + added
            return added

        delivery = collect(Keeper(holdings(writer.snapshot()), writer.definition, keep))
        scanned = deliver(writer, Update(writer, jobs, progress), delivery, self._actor)
        snapshot = writer.snapshot()
        report = scan_report(snapshot, delivery, scanned)
        problems = Counter(problem.source for problem in report.problems)
        record_scan(snapshot, delivery, problems, queries, started)
        return report
