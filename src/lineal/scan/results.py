"""Records how each source's scan went."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from lineal.model.errors import LinealError
from lineal.model.phrases import counted
from lineal.model.queries import QUERIES_SOURCE
from lineal.model.sources import Source, SourceSettings
from lineal.scan.collecting import Delivery
from lineal.scan.reading import WHOLE_SOURCE
from lineal.scan.schedules import listed, now, store_now
from lineal.scan.sites import split_targets
from lineal.sources.config import absolute, working_project
from lineal.store.scans import ScanRow, Scans
from lineal.store.snapshot import Snapshot

_LONGEST_ERROR = 1_000


def _if_any(count: int, noun: str) -> str:
    return counted(count, noun) if count else ""


def _queries(count: int) -> str:
    return "1 new query" if count == 1 else f"{count:,} new queries"


def record_scan(
    snapshot: Snapshot,
    delivery: Delivery,
    problems: Counter[str | None],
    queries: Mapping[str, int],
    started: int,
) -> None:
    """`problems` and the new `queries` are counted by source."""
    names = {*delivery.definitions, *delivery.events, *(each.name for each in delivery.sources)}
    if delivery.has_history and len(names) == 1:
        # Those of a scan from afar came ahead of it, and only their total is known here.
        queries = dict.fromkeys(names, delivery.new_queries)
    results = {QUERIES_SOURCE: ("", _queries(delivery.new_queries))} if delivery.has_history else {}
    for name in names:
        own = delivery.definitions.get(name, [])
        if failure := next((each.content for each in own if each.key == WHOLE_SOURCE), None):
            results[name] = f"{failure['message']} {failure['hint']}", ""
            continue
        parts = (
            _if_any(snapshot.named_by([name]), "dataset"),
            _if_any(len(delivery.events.get(name, ())), "event"),
            _queries(queries[name]) if name in queries else "",
            _if_any(problems[name], "problem"),
        )
        results[name] = "", ", ".join(filter(None, parts))
    _save(snapshot, results, started)


def record_failure(snapshot: Snapshot, sources: Collection[str], error: str, started: int) -> None:
    """Only for sources that the space knows, or each mistyped name would stay in it."""
    known = snapshot.sources().keys() | Scans(snapshot).rows().keys()
    _save(snapshot, {name: (error, "") for name in sources if name in known}, started)


def _save(snapshot: Snapshot, results: dict[str, tuple[str, str]], started: int) -> None:
    """`started` is by this machine's clock, and is stored by the store's."""
    scans, ended = Scans(snapshot), store_now(snapshot)
    started = min(started + ended - now(), ended)
    rows = scans.rows()
    scans.save(
        [
            rows.get(name, ScanRow(name))._replace(
                started=started, ended=ended, error=storable(error), summary=summary
            )
            for name, (error, summary) in results.items()
        ]
    )


def storable(error: str) -> str:
    return error[:_LONGEST_ERROR].replace("\0", " ").encode(errors="replace").decode().strip()


def record_schedules(snapshot: Snapshot, sources: Collection[str]) -> None:
    """Shows what lineal.yml asks for, until a server takes these sources over."""
    scans = Scans(snapshot)
    rows = [row for name, row in scans.rows().items() if name in sources and row.project is None]
    wanted = listed(working_project(), only_scheduled=True) if rows else {}
    changed = []
    for row in rows:
        if (entry := wanted.get(row.source)) or row.schedule:
            own = (entry.schedule, entry.timezone, str(entry.fault or "")) if entry else [""] * 3
            changed.append(row._replace(schedule=own[0], timezone=own[1], fault=own[2]))
    scans.save(changed)


def sources_meant(targets: Sequence[str | Path], stored: Mapping[str, Source]) -> list[str]:
    """Those of the stored sources that a scan which failed was to read."""
    try:
        sites, places = split_targets(targets, stored, SourceSettings())
        roots = [absolute(Path(each).expanduser()) for each in places or ()]
        roots = [working_project().root] if places == [] else roots
    except LinealError:
        return []
    inside = (
        name
        for name, source in stored.items()
        if any(Path(source.location).is_relative_to(root) for root in roots)
    )
    return [name for name in (*(site.source.name for site in sites), *inside) if name in stored]
