"""The Python door to a store."""

from __future__ import annotations

import copy
import getpass
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from lineal import access, graph
from lineal.api.calls.audit import AuditCalls
from lineal.api.calls.audit_log import AuditLogCalls
from lineal.api.calls.causes import CauseCalls
from lineal.api.calls.contracts import ContractCalls
from lineal.api.calls.curation import CurationCalls
from lineal.api.calls.erasure import ErasureCalls
from lineal.api.calls.exposure import ExposureCalls
from lineal.api.calls.history import HistoryCalls
from lineal.api.calls.incidents import IncidentCalls
from lineal.api.calls.models import ModelCalls
from lineal.api.calls.profiles import ProfileCalls
from lineal.api.calls.rerun import RerunCalls
from lineal.api.calls.review import ReviewCalls
from lineal.api.calls.rollback import RollbackCalls
from lineal.api.calls.rows import RowCalls
from lineal.api.calls.sharing import SharingCalls
from lineal.api.calls.slas import SlaCalls
from lineal.api.calls.tags import TagCalls
from lineal.api.calls.trust import TrustCalls
from lineal.api.calls.upkeep import UpkeepCalls
from lineal.api.calls.views import ViewCalls
from lineal.api.questions import Operation, Task
from lineal.model.errors import LinealError
from lineal.model.names import DEFAULT_SPACE

if TYPE_CHECKING:
    from lineal.api.local import LocalDoor
    from lineal.api.past import PastDoor
    from lineal.api.recorded import Name
    from lineal.api.recording import Recording
    from lineal.api.remote import RemoteDoor
    from lineal.api.scans import ScanReport
    from lineal.graph.times import When


class Lineal(
    ReviewCalls,
    HistoryCalls,
    RollbackCalls,
    RerunCalls,
    ProfileCalls,
    CauseCalls,
    ContractCalls,
    SlaCalls,
    IncidentCalls,
    TagCalls,
    ErasureCalls,
    ExposureCalls,
    AuditCalls,
    AuditLogCalls,
    ModelCalls,
    TrustCalls,
    ViewCalls,
    CurationCalls,
    SharingCalls,
    RowCalls,
    UpkeepCalls,
):
    """One space of a store: a folder, a postgresql:// URL, or a Lineal server's http(s):// URL.

    The default is LINEAL_STORE, else `.lineal/` beside the nearest lineal.yml or in the working
    folder. A server may need a `token`, by default LINEAL_TOKEN. `on_wait` is called when a
    write to a folder or a database has to wait for another.
    """

    impact = Operation(lambda: graph.reach.impact)
    trace = Operation(lambda: graph.reach.trace)
    path = Operation(lambda: graph.reach.path)
    show = Operation(lambda: graph.show.show)
    search = Operation(lambda: graph.search.search)
    problems = Operation(lambda: graph.problems.problems)
    sources = Operation(lambda: graph.sources.sources)
    health = Operation(lambda: graph.health.health)
    export = Operation(lambda: graph.export.export)
    export_events = Operation(lambda: graph.export_events.export_events)
    event_name = Operation(lambda: graph.event_names.event_name)
    overview = Operation(lambda: graph.overview.overview)
    neighbourhood = Operation(lambda: graph.neighbourhood.neighbourhood)
    browse = Operation(lambda: graph.browsing.browse)
    code = Operation(lambda: graph.code.code)
    activity = Operation(lambda: graph.activity.activity)
    revisions = Operation(lambda: graph.revisions.revisions)
    merges = Operation(lambda: graph.merges.merges)
    runs = Operation(lambda: graph.runs.runs)
    run = Operation(lambda: graph.run_details.run)
    jobs = Operation(lambda: graph.jobs.jobs)
    job = Operation(lambda: graph.jobs.job)
    usage = Operation(lambda: graph.usage.usage)
    usage_overview = Operation(lambda: graph.usage_overview.usage_overview)
    queries = Operation(lambda: graph.query_history.queries)
    unused_fields = Operation(lambda: graph.unused_fields.unused_fields)
    query = Operation(lambda: graph.query.query, runs_sql=True)
    query_tables = Operation(lambda: graph.query.query_tables)
    set_aside = Operation(lambda: graph.ingest.set_aside)

    ingest = Operation(lambda: graph.ingest.ingest, "ingest")

    add = Operation(lambda: graph.edits.add, "editor")
    remove = Operation(lambda: graph.edits.remove, "editor")
    describe = Operation(lambda: graph.edits.describe, "editor")
    link = Operation(lambda: graph.edits.link, "editor")
    unlink = Operation(lambda: graph.edits.unlink, "editor")
    define_type = Operation(lambda: graph.edits.define_type, "editor")
    forget = Operation(lambda: graph.edits.forget, "editor")
    rescan = Operation(lambda: graph.sources.rescan, "editor")
    merge = Operation(lambda: graph.merges.merge, "editor")
    unmerge = Operation(lambda: graph.merges.unmerge, "editor")
    map_namespace = Operation(lambda: graph.merges.map_namespace, "editor")
    retire_job = Operation(lambda: graph.jobs.retire_job, "editor")

    create_token = Operation(lambda: access.admin.create_token, "admin")
    tokens = Operation(lambda: access.admin.tokens, "admin")
    revoke_token = Operation(lambda: access.admin.revoke_token, "admin")
    sessions = Operation(lambda: access.admin.sessions, "admin")
    end_session = Operation(lambda: access.admin.end_session, "admin")
    users = Operation(lambda: access.admin.users, "admin")
    set_user = Operation(lambda: access.admin.set_user, "admin")
    remove_user = Operation(lambda: access.admin.remove_user, "admin")

    def __init__(
        self,
        store: str | Path | None = None,
        *,
        space: str | None = None,
        token: str | None = None,
        on_wait: Callable[[], None] = lambda: None,
    ) -> None:
        location = store_location(store)
        self._folder = None if "://" in location else Path(location).expanduser().absolute()
        self._door: LocalDoor | RemoteDoor | PastDoor
        if is_server(location):
            from lineal.api.remote import RemoteDoor

            token = token or os.environ.get("LINEAL_TOKEN")
            self._door = RemoteDoor(location, space, token, own_name())
        else:
            from lineal.api.local import LocalDoor

            self._door = LocalDoor(location, space or DEFAULT_SPACE, own_name(), on_wait)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._door.close()

    def as_of(self, when: When) -> Self:
        """A read-only view of the space at a revision or a time, for as long as this is open."""
        from lineal.api.past import PastDoor, refuse

        view = copy.copy(self)
        view._door = PastDoor(self._door, when)
        changing = [name for name, each in operations().items() if not has_past(each)]
        vars(view).update(dict.fromkeys((*changing, "scan", "watch", "record"), refuse))
        return view

    def scan(
        self,
        *paths: str | Path,
        dialect: str | None = None,
        database: str = "",
        default_schema: str = "",
        variables: Mapping[str, Any] | None = None,
        history: bool | None = None,
        literals: bool | None = None,
        allow_removal: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Callable[[int, int], None] | None = None,
    ) -> ScanReport:
        """Reads files, folders, URLs and named sources; with none, those of lineal.yml.

        `history=False` leaves out a live system's queries. `literals=True` keeps their values.
        `scheduler` is the address of a Dask cluster, whose workers then do the resolving.
        `progress` is told how many origins have been resolved, and out of how many.
        """
        from lineal.api.flags import source_flags
        from lineal.scan.collecting import collect

        flags = source_flags(dialect, database, default_schema, variables, history, literals)
        read = partial(
            collect, paths=paths, flags=flags, allow_removal=allow_removal, store=self._folder
        )
        if scheduler is not None:
            from lineal.api.distributing import scan_on_cluster

            return scan_on_cluster(self._door, read, scheduler, jobs, progress)
        return self._door.scan(read, jobs, progress)

    def watch(self, *paths: str | Path, **options: Any) -> Iterator[ScanReport | LinealError]:
        """Scans, and again whenever local files change, without end. `options` are `scan`'s."""
        from lineal.api.watching import watch

        return watch(partial(self.scan, **options), paths, self._folder)

    def record(
        self,
        job: str,
        *,
        inputs: Name | Iterable[Name] = (),
        outputs: Name | Iterable[Name] = (),
        namespace: str = "python",
        strict: bool = False,
    ) -> Recording:
        """Records the code in a `with` block as a run of this job.

        An event that cannot be stored is logged or, with `strict`, raised.
        """
        from lineal.api.recording import Recording

        run = Recording(self, job, namespace, strict)
        for add, names in ((run.reads, inputs), (run.writes, outputs)):
            for name in [names] if isinstance(names, str | os.PathLike) else names:
                add(name)
        return run


def operations() -> dict[str, Operation[..., Any]]:
    members = (member for holder in Lineal.__mro__ for member in vars(holder).items())
    return {name: each for name, each in members if isinstance(each, Operation)}


def has_past(operation: Operation[..., Any]) -> bool:
    """`query` reads a copy of the store, which is kept of the present alone."""
    is_answer = operation.role == "viewer" and not isinstance(operation, Task)
    return is_answer and operation.name != "query"


def acting_for(door: LocalDoor, location: str, space: str) -> Lineal:
    """For a server, which opens its own store on behalf of a caller."""
    lineal = Lineal(location, space=space)
    lineal.close()
    lineal._door = door
    lineal._is_served = True
    return lineal


def store_location(store: str | Path | None) -> str:
    if given := store or os.environ.get("LINEAL_STORE"):
        return str(given)
    from lineal.sources.config import config_folder

    return str((config_folder(Path.cwd()) or Path.cwd()) / ".lineal")


def is_server(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def own_name() -> str:
    try:
        return os.environ.get("LINEAL_ACTOR") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
