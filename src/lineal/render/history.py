"""History, comparisons and drift as terminal text."""

from collections.abc import Sequence
from itertools import zip_longest
from textwrap import wrap

from rich.text import Text

from lineal.changes.drift import Drift
from lineal.changes.history_records import (
    Comparison,
    History,
    HistoryChange,
    HistoryEntry,
    SqlChange,
)
from lineal.model.phrases import counted, shortened, some_of
from lineal.model.severities import Severity
from lineal.render import diffs
from lineal.render.pieces import (
    BLANK,
    Lines,
    exact_moment,
    heading,
    more_in_json,
    name,
    place,
    table,
    text,
)

_MOST_CHANGES = 25
_SHORT_DIFF = 24
_LONGEST_LINE = 300
_SIDE_WIDTH = 76
_SIGN_STYLES = {"+": "green", "-": "red", "@": "dim"}


def history_lines(found: History, sql: bool | None = None) -> Lines:
    if not found.entries:
        yield text(f"No change{f' to {found.name}' if found.name else ''} was found.")
    for index, entry in enumerate(found.entries):
        yield from [BLANK][:index]
        yield from _entry(entry, sql)
    if found.next is not None:
        yield from (BLANK, text((f"For earlier ones, add --until {found.next}.", "dim")))


def _entry(entry: HistoryEntry, sql: bool | None) -> Lines:
    yield text(
        (f"Revision {entry.revision}", "bold"),
        f"  {exact_moment(entry.learnt)}  ",
        (entry.actor, "blue"),
        (f"  {entry.summary}", "dim"),
    )
    shown = entry.changes if sql else entry.changes[:_MOST_CHANGES]
    yield from map(_change, shown)
    if rest := len(entry.changes) - len(shown) + entry.omitted:
        compare = f"lineal history --from {entry.revision - 1} --to {entry.revision}"
        yield text((f"  … and {rest:,} more: see `{compare}`.", "dim"))
    if not entry.changes:
        yield text(("  No dataset or job changed.", "dim"))
    yield from _texts(entry.sql, sql)


def _change(change: HistoryChange) -> Text:
    subject = change.dataset or change.job or change.source
    is_graded = change.severity is not Severity.SAFE or change.detail is not None
    return text(
        (f"  {change.kind.replace('-', ' ')}  ", "italic"),
        subject and text(name(subject, change.column), ": "),
        change.message,
        f" It breaks {some_of(change.breaks, diffs.MOST_NAMED)}." if change.breaks else None,
        (f"  {change.severity}", diffs.SEVERITY_STYLES[change.severity]) if is_graded else None,
    )


def _texts(changes: Sequence[SqlChange], whole: bool | None) -> Lines:
    """Unless they are asked for `whole`, only texts that were edited, and only their start."""
    edited = [c for c in changes if whole or (whole is None and c.before and c.after)]
    for change in edited if whole else edited[:3]:
        commit = change.commit
        by = f"  {commit.id[:8]} by {commit.author}: {commit.subject}" if commit else ""
        yield text((f"  {change.name}", "bold"), (by, "blue"))
        lines = change.diff.splitlines()[2:]
        for line in lines if whole else lines[:_SHORT_DIFF]:
            shown = line if whole else shortened(line, _LONGEST_LINE)
            yield text((f"    {shown.expandtabs(4)}", _SIGN_STYLES.get(line[:1], "")))
        if not whole and len(lines) > _SHORT_DIFF:
            yield text((f"    … and {len(lines) - _SHORT_DIFF:,} more lines: add --sql.", "dim"))
    if not whole and len(edited) > 3:
        yield text((f"  … and {counted(len(edited) - 3, 'more text')}: add --sql.", "dim"))


def comparison_lines(found: Comparison, sql: bool | None = None) -> Lines:
    diff = found.diff
    yield text(
        (f"From revision {found.before} to {found.after}", "bold"), f": {diffs.summary(diff)}"
    )
    yield from diffs.change_lines(diff.changes)
    for title, links in (
        ("added", found.added_dependencies),
        ("removed", found.removed_dependencies),
    ):
        if links:
            yield from heading(f"Dependencies {title}", len(links))
            yield table(
                ["", ""], [(name(d.source), f"→ {d.target}") for d in links[:_MOST_CHANGES]]
            )
        yield from more_in_json(len(links) - _MOST_CHANGES)
    yield from diffs.affected_lines(diff)
    if lines := list(_texts(found.sql, sql)):
        yield from (*heading("SQL"), *lines)


def drift_lines(found: Drift, sql: bool = False) -> Lines:
    if not found.compared:
        yield text("Nothing to compare. Scan the code and its database, under the same names.")
        return
    total = counted(found.compared, "dataset")
    count = len(found.datasets)
    yield text(f"Drift in {count:,} of {total}." if count else f"No drift in {total}.")
    for each in found.datasets:
        yield from (BLANK, text(name(each.name), (f"  {place(each.file, each.line)}", "dim")))
        yield from (text(f"  {words}") for words in each.differences)
        if sql and each.code_sql and each.database_sql:
            sides = map(_folded, (each.code_sql, each.database_sql))
            yield table(["code", "database"], zip_longest(*sides))


def _folded(sql: str) -> list[str]:
    """Some catalogs give a view on one line."""
    return [part for line in sql.expandtabs(4).splitlines() for part in wrap(line, _SIDE_WIDTH)]
