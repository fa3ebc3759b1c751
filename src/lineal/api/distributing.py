"""A scan whose resolving is done by a Dask cluster."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lineal.api.local import LocalDoor
from lineal.model.errors import LinealError
from lineal.scan.dask_cluster import connected

if TYPE_CHECKING:
    from lineal.api.local import Collect
    from lineal.api.scans import ScanReport
    from lineal.scan.updating import Progress


def scan_on_cluster(
    door: object, collect: Collect, scheduler: str, jobs: int | None, progress: Progress | None
) -> ScanReport:
    if not isinstance(door, LocalDoor):
        message = "A server resolves scans itself, and contacts no scheduler that a request names."
        hint = "Leave out --scheduler, or give the server's folder or postgresql:// URL as --store."
        raise LinealError(message, hint)
    if jobs is not None:
        message = "--jobs counts local processes, and --scheduler uses none."
        raise LinealError(message, "Give one of the two.")
    with connected(scheduler) as cluster:
        return door.scan(collect, cluster, progress)
