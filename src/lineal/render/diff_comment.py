"""A diff as a comment on a pull or merge request."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from lineal.changes.records import Casualty, Change, Diff, FailedAssertion
from lineal.graph.affected_readers import AffectedReader
from lineal.graph.records import ProblemRecord
from lineal.model.phrases import counted, dotted, some_of
from lineal.model.tags import TagViolation
from lineal.render import diffs
from lineal.render.formats import mermaid_text
from lineal.render.markdown import code, fenced_diff, folded, prose
from lineal.render.pieces import place

# GitHub takes 65,536 characters, and posting adds a marker.
MOST_BYTES = 60_000
_LIST_LENGTHS = (50, 15, 4, 1, 0)
_IN_SIGHT, _MOST_NODES, _LONGEST_LABEL, _LONGEST_COMMAND = 5, 12, 60, 4000
_ALL = "`lineal diff --format json` lists all"

Item = TypeVar("Item")


def to_markdown(diff: Diff) -> str:
    """Lists get shorter until the comment fits, so that no block is cut open."""
    for most in _LIST_LENGTHS:
        comment = "\n\n".join(filter(None, _blocks(diff, most))) + "\n"
        if len(comment.encode()) <= MOST_BYTES:
            break
    return comment


def _blocks(diff: Diff, most: int) -> Iterator[str]:
    few = min(most, _IN_SIGHT)
    changes = diffs.worst_first(diff.changes)
    notable = [change for change in changes if diffs.needs_attention(change)]
    safe = [change for change in changes if not diffs.needs_attention(change)]
    yield "### ✅ Lineal: passed" if diff.passed else "### ❌ Lineal: failed"
    against = f", against {code(diff.base)}" if diff.base else ""
    yield f"{diffs.summary(diff).capitalize()}{against}."
    yield from (_change(change, few) for change in notable[:few])
    yield folded(counted(len(notable[few:]), "more change"), _changes(notable[few:], most))
    yield _titled("Failed assertions", _bullets(diff.assertions, _assertion, most))
    yield _titled("Tag rules", _bullets(diff.tag_violations, _violation, most))
    yield _titled("Who is affected", "\n".join(_affected(diff, few)))
    yield _diagram(diff, notable)
    yield from _details(diff, safe, most)
    yield _titled("Notes", _bullets(diff.notes, prose, few))
    yield _rebuild(diff.selector) if diff.selector else ""


def _changes(changes: Sequence[Change], most: int) -> str:
    blocks = [_change(change, min(most, _IN_SIGHT)) for change in changes[:most]]
    return "\n\n".join([*blocks, *_rest(changes, most)])


def _change(change: Change, most: int) -> str:
    title = f"**{change.severity}**{' ❌' * change.fails} {_headline(change)}"
    sql = fenced_diff(change.before, change.after)
    waiver = "" if change.waived is None else f"Waived: {prose(change.waived)}"
    return "\n\n".join(filter(None, (title, sql, _bullets(change.breaks, _casualty, most), waiver)))


def _headline(change: Change) -> str:
    where = _place(change.file, change.line)
    return f"{_name(change.dataset, change.column)}: {prose(change.message)}{where}"


def _casualty(casualty: Casualty) -> str:
    where = _place(casualty.file, casualty.line)
    return f"Breaks {prose(casualty.kind)} {code(casualty.name)}: {prose(casualty.reason)}{where}"


def _assertion(failed: FailedAssertion) -> str:
    path = failed.path and f"Path: {code(' → '.join(failed.path))}"
    reason = failed.reason and f"Why: {prose(failed.reason)}"
    return "\n  - ".join([prose(failed.message), *(line for line in (path, reason) if line)])


def _violation(found: TagViolation) -> str:
    where = _name(found.name, found.column)
    path = found.path[1:] and f"Path: {code(' → '.join(found.path))}"
    entry = found.file and f"Enters in: {code(place(found.file, found.line))}"
    remark = "" if found.fails else " This does not fail the check."
    lines = (f"{where}: {prose(found.message)}{remark}", path, entry)
    return "\n  - ".join(line for line in lines if line)


def _problem(problem: ProblemRecord) -> str:
    where = _place(problem.file, problem.line)
    return f"{code(problem.code)}{where}: {prose(problem.message)} {prose(problem.hint)}"


def _reader(reader: AffectedReader) -> str:
    return f"{code(reader.name)} reads {_names(reader.datasets, 3)} (queries: {reader.queries:,})"


def _affected(diff: Diff, most: int) -> Iterator[str]:
    for title, names in (
        ("Datasets", [dataset for dataset, _, _ in diffs.downstream(diff)]),
        ("Dashboards", [dashboard.name for dashboard in diff.dashboards]),
        ("Owners", [person.name for person in diff.people]),
        ("Recent readers", [reader.name for reader in (*diff.readers, *diff.tools)]),
    ):
        if names:
            yield f"- {title}: {_names(names, most)}"
    if diff.truncated:
        yield f"- {diffs.CUT_SHORT}"


def _details(diff: Diff, safe: Sequence[Change], most: int) -> Iterator[str]:
    def section(title: str, items: Sequence[Item], line: Callable[[Item], str]) -> str:
        return folded(f"{title} ({len(items):,})", _bullets(items, line, most))

    yield section("Safe changes", safe, _headline)
    yield section(
        "Downstream",
        diffs.downstream(diff),
        lambda d: f"{code(d[0])} ({d[1]}) {_names(d[2], min(most, 8))}".rstrip(),
    )
    yield section("Dashboards", diff.dashboards, lambda d: f"{code(d.name)} ({prose(d.effect)})")
    yield section(
        "Tests",
        diff.tests,
        lambda t: f"{code(t.name)} on {_name(t.dataset, t.column)} ({t.effect})",
    )
    yield section("Jobs", diff.jobs, lambda job: f"{code(job.name)}{_place(job.file)}")
    yield section("Owners", diff.people, lambda p: f"{code(p.name)} owns {_names(p.owns, 3)}")
    yield section("Recent readers", [*diff.readers, *diff.tools], _reader)
    yield section("Problems that could hide more", diff.problems, _problem)


def _diagram(diff: Diff, notable: Sequence[Change]) -> str:
    """The datasets nearest to the worst changes."""
    ends = {dataset for flow in diff.flows for dataset in flow}
    changed = list(dict.fromkeys(c.dataset for c in notable if c.dataset in ends))
    shown = changed[: _MOST_NODES // 3]
    for dataset in shown:
        below = dict.fromkeys(t for s, t in diff.flows if s == dataset and t not in shown)
        shown += list(below)[: _MOST_NODES - len(shown)]
    ids = {dataset: f"n{number}" for number, dataset in enumerate(shown)}
    arrows = [f"{ids[s]} --> {ids[t]}" for s, t in diff.flows if s in ids and t in ids]
    if not arrows:
        return ""
    lines = [f"{ids[dataset]}[{_label(dataset)}]" for dataset in shown] + sorted(set(arrows))
    lines += [f"style {ids[d]} stroke:#d1242f,stroke-width:3px" for d in changed if d in ids]
    rest = len(ends) - len(shown)
    cut = f"\n\nThe diagram leaves out {counted(rest, 'dataset')}." if rest else ""
    return "```mermaid\n" + "\n  ".join(["flowchart LR", *lines]) + "\n```" + cut


def _label(dataset: str) -> str:
    is_long = len(dataset) > _LONGEST_LABEL
    return mermaid_text(f"...{dataset[-_LONGEST_LABEL:]}" if is_long else dataset)


def _rebuild(selector: str) -> str:
    command = diffs.dbt_command(selector)
    if len(command) > _LONGEST_COMMAND:
        return "The dbt command is too long to show here: `lineal diff` prints it."
    return f"Rebuild what is affected: {code(command, _LONGEST_COMMAND)}"


def _titled(title: str, body: str) -> str:
    return body and f"**{title}**\n\n{body}"


def _bullets(items: Sequence[Item], line: Callable[[Item], str], most: int) -> str:
    return "\n".join(f"- {each}" for each in (*map(line, items[:most]), *_rest(items, most)))


def _rest(items: Sequence[object], most: int) -> list[str]:
    return [f"… and {len(items) - most:,} more: {_ALL}."] if len(items) > most else []


def _names(names: Sequence[str], most: int) -> str:
    return some_of([*map(code, names[:most]), *names[most:]], most)


def _name(dataset: str, column: str | None) -> str:
    return code(dotted(dataset, column))


def _place(file: str | None, line: int | None = None) -> str:
    return f" ({code(place(file, line))})" if file else ""
