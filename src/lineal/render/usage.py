"""Usage and query history as terminal text."""

from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from rich.console import RenderableType
from rich.filesize import decimal
from rich.text import Text

from lineal.graph.query_history import Queries, QueryRecord
from lineal.graph.readership import Share, UserShare
from lineal.graph.unused_fields import Unshown
from lineal.graph.usage import Companion, Rhythm, Usage
from lineal.graph.usage_overview import UsageOverview
from lineal.model.phrases import counted, shortened
from lineal.render.pieces import BLANK, Lines, heading, moment, more, name, pruned, table, text

_BLOCKS = " ▁▂▃▄▅▆▇█"
_BAR_WIDTH = 16
_LONGEST_SQL = 110
_SHOWN = 15
_NO_HISTORY = "No query history has been scanned. Scan a log or a live system: see docs/usage.md."
_OUTCOME_STYLES = {"failed": "red", "rolled-back": "yellow", "open": "yellow"}


def _queries(count: int) -> str:
    return counted(count, "query", "queries")


def _size(rows: int | None, size: int | None) -> str:
    parts = None if rows is None else counted(rows, "row"), None if size is None else decimal(size)
    return ", ".join(filter(None, parts))


def _sql(sql: str) -> str:
    return shortened(" ".join(sql.split()) or "(no text)", _LONGEST_SQL)


def _bar(count: int, most: int) -> Text:
    return text(
        f"{count:>{len(f'{most:,}')},} ", ("■" * -(-count * _BAR_WIDTH // max(most, 1)), "blue")
    )


def _milliseconds(value: float | None) -> str:
    return "" if value is None else f"{value:,.1f} ms" if value < 1000 else f"{value / 1000:,.1f} s"


def usage_lines(result: Usage) -> Lines:
    size = _size(result.rows, result.bytes)
    yield text("Usage of ", name(result.name, result.column), size and (f"  {size}", "dim"))
    if result.history_from is None:
        yield text(_NO_HISTORY)
        return
    failed = f", and {result.failed:,} that failed" if result.failed else ""
    yield text(
        f"Read by {_queries(result.queries)}{failed}. ",
        _period(result.history_from, result.history_to),
    )
    yield from pruned("Queries", result.pruned_before, " They count only without --since.")
    yield from _users("Users", result.users)
    yield from _shares("Teams", result.teams)
    yield from _shares("Tools", result.tools)
    yield from _shares("Sources", result.sources if len(result.sources) > 1 else [])
    if result.top_queries:
        yield from heading("Top queries")
        rows = [
            (
                f"{top.queries:,}",
                _milliseconds(top.mean_ms),
                ", ".join(top.users[:3]),
                _sql(top.text),
            )
            for top in result.top_queries
        ]
        yield table(["queries", "mean", "by", ""], rows)
    yield from _busy_hours(result.busy)
    yield from _companions("Joined with", result.joined_with)
    yield from _companions("Also read through these views", result.through)
    if result.queries and result.columns:
        yield from heading("Columns", len(result.columns))
        read = [each for each in result.columns if each.queries]
        yield table(["", ""], [(c.name, _bar(c.queries, read[0].queries)) for c in read[:_SHOWN]])
        if unread := [each.name for each in result.columns if not each.queries]:
            yield text(("  In no logged query: ", "dim"), ", ".join(unread))
    yield from _users("Writers", result.writers)
    if result.manual_changes:
        yield from heading("Manual changes, newest first")
        yield _query_table(result.manual_changes)


def _period(start: datetime | None, end: datetime | None) -> tuple[str, str]:
    return f"History covers {moment(start)} to {moment(end)}.", "dim"


def _users(title: str, users: Sequence[UserShare]) -> Lines:
    if users:
        yield from heading(title, len(users))
        rows = [
            (
                u.name,
                _bar(u.queries, users[0].queries),
                ", ".join(u.teams),
                ", ".join(u.tools),
                moment(u.last),
                ", ".join(u.through),
            )
            for u in users
        ]
        through = "through" if any(u.through for u in users) else ""
        yield table(["", "queries", "team", "tools", "last", through], rows)


def _shares(title: str, shares: Sequence[Share]) -> Lines:
    if shares:
        yield from heading(title, len(shares))
        yield table(
            ["", ""], [(each.name, _bar(each.queries, shares[0].queries)) for each in shares]
        )


def _companions(title: str, companions: Sequence[Companion]) -> Lines:
    if companions:
        yield from heading(title, len(companions))
        rows = [
            (name(each.name), _queries(each.queries), f"on {', '.join(each.on)}" if each.on else "")
            for each in companions
        ]
        yield table(["", "", ""], rows)


def _busy_hours(busy: Rhythm) -> Lines:
    if most := max(busy.hours):
        yield from heading(f"Busy hours ({busy.timezone})")
        heights = (-(-count * (len(_BLOCKS) - 1) // most) for count in busy.hours)
        peak = f"  most at {busy.hours.index(most):02}:00"
        yield text(
            "  ", ("".join(_BLOCKS[height] * 2 for height in heights), "blue"), (peak, "dim")
        )
        yield text(("  " + "".join(f"{hour:<12}" for hour in range(0, 24, 6)), "dim"))


def overview_lines(result: UsageOverview) -> Lines:
    if result.history_from is None or result.history_to is None:
        yield text(_NO_HISTORY)
        return
    yield text(_period(result.history_from, result.history_to))
    yield from heading("Relied on most")
    counts: list[Sequence[str | Text]] = [
        (
            name(d.name),
            *(f"{n:,}" for n in (d.users, d.queries, d.serves, d.feeds)),
            moment(d.last_read),
        )
        for d in result.important
    ]
    yield table(["", "users", "queries", "people served", "feeds", "last read"], counts)
    yield from heading(
        f"Unread for {result.days:,} days, feeding nothing read", result.unused_count
    )
    rows = [
        (
            name(d.name),
            d.kind,
            _size(d.rows, d.bytes),
            moment(d.last_read) or "never",
            moment(d.last_written),
            ", ".join(d.owners),
        )
        for d in result.unused
    ]
    yield table(["", "", "size", "last read", "last written", "owner"], rows)
    yield from more(result.unused_count - len(rows))
    yield from _cautions(result, result.history_from, result.history_to)


def _cautions(result: UsageOverview, start: datetime, end: datetime) -> Lines:
    now, notes = datetime.now(UTC), []
    if result.unused_bytes:
        notes.append(f"Deleting them all would free {decimal(result.unused_bytes)}.")
    if result.unused and ((now - start).days < result.days or now - end > timedelta(days=1)):
        notes.append("The history does not cover all of those days: check before you delete.")
    if result.unwatched:
        notes.append(
            f"Tables and views in systems with no history are left out: {result.unwatched:,}."
        )
    yield from [BLANK][: len(notes)]
    yield from (text((note, "dim")) for note in notes)


def unused_lines(result: Unshown) -> Lines:
    if not result.visuals:
        yield text("No visual has been scanned. Scan a workbook, report or export: see docs/bi.md.")
    elif not result.datasets:
        yield text("Every field is used by a visual.")
    for title, in_tool in (("Fields that no visual uses", True), ("Columns behind them", False)):
        own = [each for each in result.datasets if bool(each.tool) == in_tool and result.visuals]
        yield from heading(title, sum(len(each.unused) for each in own)) if own else ()
        for each in own:
            doubt = ("  doubtful: lineage below it is incomplete", "yellow")
            count = (f"  {len(each.unused):,} of {each.fields:,}", "dim")
            yield text("  ", name(each.name), count, doubt if each.doubtful else None)
            yield text(f"    {', '.join(each.unused)}")


def queries_lines(result: Queries) -> Lines:
    yield from pruned("Queries", result.pruned_before)
    if not result.queries:
        yield text("No logged query fits.")
        return
    yield _query_table(result.queries)
    if result.more:
        yield text(("… and more: raise --limit.", "dim"))


def _query_table(records: Sequence[QueryRecord]) -> RenderableType:
    rows = [
        (
            *(moment(each.time), each.user, each.application, _remark(each)),
            *(_milliseconds(each.duration_ms), "" if each.rows is None else f"{each.rows:,}"),
            _sql(each.text),
        )
        for each in records
    ]
    return table(["time", "user", "tool", "", "took", "rows", ""], rows)


def _remark(record: QueryRecord) -> Text:
    if record.outcome in _OUTCOME_STYLES:
        return text((record.outcome, _OUTCOME_STYLES[record.outcome]))
    if record.manual:
        return text(("manual change", "magenta"))
    return text((record.job or (f"{record.calls:,} calls" if record.calls > 1 else ""), "dim"))
