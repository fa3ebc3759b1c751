"""A diff for a terminal, and the wording that its comment shares."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from rich.console import RenderableType
from rich.text import Text

from lineal.changes.records import Change, Diff
from lineal.model.phrases import counted, shortened, some_of
from lineal.model.severities import Severity
from lineal.render import pieces
from lineal.render.pieces import BLANK, effect, heading, more_in_json, name, place, table, text
from lineal.render.tags import violation_lines

SEVERITY_STYLES = {
    Severity.BREAKING: "bold red",
    Severity.CHANGES_ROWS: "yellow",
    Severity.CHANGES_VALUES: "magenta",
    Severity.SAFE: "green",
}
CUT_SHORT = "The impact was cut short: more lies downstream."
_MOST_CHANGES, _MOST_ROWS, _LONGEST_SQL = 100, 20, 400
MOST_NAMED = 8
_EFFECTS = ("breaks", "dropped", "stale", "rows", "values", "unknown", "mention")

Item = TypeVar("Item")


def diff_lines(diff: Diff) -> Iterator[RenderableType]:
    verdict = ("Passed", "bold green") if diff.passed else ("Failed", "bold red")
    yield text(verdict, f": {summary(diff)}", diff.base and (f"  against {diff.base}", "dim"))
    yield from change_lines(diff.changes)
    yield from _assertions(diff)
    yield from violation_lines("Tag rules", diff.tag_violations, _MOST_CHANGES)
    yield from affected_lines(diff)
    yield from pieces.problem_lines(diff.problems[:_MOST_ROWS])
    yield from more_in_json(len(diff.problems) - _MOST_ROWS)
    if diff.notes:
        yield BLANK
        yield from (text((note, "yellow")) for note in diff.notes)
    if diff.selector:
        yield from heading("Rebuild what is affected")
        yield text(f"  {dbt_command(diff.selector)}")


def summary(diff: Diff) -> str:
    grades = Counter(change.severity for change in diff.changes)
    parts = [f"{grades[each]:,} {each}" for each in reversed(Severity) if grades[each]]
    if waived := sum(change.waived is not None for change in diff.changes):
        parts.append(f"{waived:,} waived")
    words = (
        f"{counted(len(diff.changes), 'change')} ({', '.join(parts)})" if parts else "no changes"
    )
    if diff.assertions:
        words += f", {counted(len(diff.assertions), 'failed assertion')}"
    if broken := sum(each.fails for each in diff.tag_violations):
        words += f", {counted(broken, 'violation')} of tag rules"
    return words


def dbt_command(selector: str) -> str:
    return f"dbt build --select {shlex.quote(selector)}"


def worst_first(changes: Sequence[Change]) -> list[Change]:
    return sorted(changes, key=lambda change: (not change.fails, -change.severity.rank))


def needs_attention(change: Change) -> bool:
    return change.fails or change.severity != Severity.SAFE


def downstream(diff: Diff) -> list[tuple[str, str, list[str]]]:
    """Each affected dataset, with the worst effect on it and its affected columns, worst first."""
    effects: dict[str, str] = {}
    columns: dict[str, dict[str, None]] = defaultdict(dict)
    for node in sorted(diff.impact, key=lambda node: _EFFECTS.index(node.effect)):
        effects.setdefault(node.name, node.effect)
        if node.column:
            columns[node.name][node.column] = None
    return [(dataset, str(worst), list(columns[dataset])) for dataset, worst in effects.items()]


def change_lines(changes: Sequence[Change]) -> Iterator[RenderableType]:
    """What needs attention, by dataset, then the safe changes on a line each."""
    notable = worst_first([change for change in changes if needs_attention(change)])
    by_dataset = defaultdict(list)
    for change in notable[:_MOST_CHANGES]:
        by_dataset[change.dataset].append(change)
    for dataset, its in by_dataset.items():
        yield from (BLANK, name(dataset))
        for change in its:
            yield from _change(change)
    yield from more_in_json(len(notable) - _MOST_CHANGES)
    safe = [change for change in changes if not needs_attention(change)]
    yield from _section("Safe", safe, lambda c: (name(c.dataset, c.column), c.message))


def affected_lines(diff: Diff) -> Iterator[RenderableType]:
    yield from _section(
        "Downstream",
        downstream(diff),
        lambda d: (name(d[0]), text(effect(d[1])), some_of(d[2], MOST_NAMED)),
    )
    if diff.truncated:
        yield text((f"  {CUT_SHORT}", "yellow"))
    yield from _section("Jobs", diff.jobs, lambda job: (job.name, text((job.file or "", "dim"))))
    yield from _section(
        "Tests", diff.tests, lambda t: (t.name, name(t.dataset, t.column), text(effect(t.effect)))
    )
    yield from _section(
        "Dashboards",
        diff.dashboards,
        lambda d: (
            name(d.name),
            d.kind,
            text(effect(d.effect)),
            some_of(d.owners, MOST_NAMED),
            d.url,
        ),
    )
    yield from _section(
        "Owners to tell", diff.people, lambda p: (p.name, some_of(p.owns, MOST_NAMED))
    )
    for title, readers in ("People who read it", diff.readers), ("Tools that read it", diff.tools):
        yield from _section(
            title,
            readers,
            lambda r: (r.name, some_of(r.teams, MOST_NAMED), f"queries: {r.queries:,}"),
        )


def _change(change: Change) -> Iterator[Text]:
    where = place(change.file, change.line)
    yield text(
        (f"  {change.severity}", SEVERITY_STYLES[change.severity]),
        change.column and (f"  {change.column}", "bold"),
        f"  {change.message}",
        where and (f"  {where}", "dim"),
        ("  fails the check", "red") if change.fails else None,
    )
    for sign, sql, style in ("-", change.before, "red"), ("+", change.after, "green"):
        if sql:
            yield text((f"    {sign} {shortened(' '.join(sql.split()), _LONGEST_SQL)}", style))
    for casualty in change.breaks[:_MOST_ROWS]:
        where = place(casualty.file, casualty.line)
        yield text(
            (f"    breaks {casualty.kind} ", "red"),
            name(casualty.name),
            f": {casualty.reason}",
            where and (f"  {where}", "dim"),
        )
    yield from more_in_json(len(change.breaks) - _MOST_ROWS)
    if change.waived is not None:
        yield text((f"    waived: {change.waived}", "italic"))


def _assertions(diff: Diff) -> Iterator[Text]:
    if diff.assertions:
        yield from heading("Failed assertions", len(diff.assertions))
    for failed in diff.assertions[:_MOST_CHANGES]:
        yield text((f"  {failed.message}", "red"))
        if failed.path:
            yield text((f"    {' → '.join(failed.path)}", "cyan"))
        if failed.reason:
            yield text((f"    why: {failed.reason}", "italic"))
    yield from more_in_json(len(diff.assertions) - _MOST_CHANGES)


def _section(
    title: str, items: Sequence[Item], row: Callable[[Item], Sequence[str | Text | None]]
) -> Iterator[RenderableType]:
    if items:
        yield from heading(title, len(items))
        rows = [row(item) for item in items[:_MOST_ROWS]]
        yield table([""] * len(rows[0]), rows)
        yield from more_in_json(len(items) - _MOST_ROWS)
