"""Earlier definitions, rollbacks and undos for a terminal."""

import difflib
from collections.abc import Iterable, Iterator

from rich.console import RenderableType
from rich.text import Text

from lineal.changes.records import Diff
from lineal.changes.rollback_records import DefinitionVersions, Rollback, Undo
from lineal.model.phrases import counted
from lineal.render import diffs
from lineal.render.pieces import BLANK, heading, moment, more, more_in_json, name, table, text

_DIFF_STYLES = {"+": "green", "-": "red", "@": "cyan"}
_MOST_ORIGINS = 30


def version_lines(found: DefinitionVersions) -> Iterator[RenderableType]:
    yield text(name(found.name), f"  {counted(found.total, 'definition')}")
    for version in found.versions:
        where = ", ".join(version.files) or version.source
        yield BLANK
        yield text(
            (f"Revision {version.revision}", "bold"),
            f"  {moment(version.learnt)}  {version.actor}  {where}",
            ("  current", "green") if version.current else None,
        )
        yield from _code(version.text) if version.text else [text(("  removed", "red"))]
    yield from more(found.total - len(found.versions))


def rollback_lines(plan: Rollback) -> Iterator[RenderableType]:
    where = ", ".join(plan.files) or plan.source
    yield text("Rollback of ", name(plan.name), f" to revision {plan.to}", (f"  {where}", "dim"))
    yield from _impact(plan.impact, plan.breaking)
    yield from heading("Definition")
    lines = difflib.unified_diff((plan.before or "").splitlines(), plan.after.splitlines(), n=3)
    for line in list(lines)[2:]:
        yield text((f"  {line.expandtabs(4)}", _DIFF_STYLES.get(line[0], "")))
    if plan.ddl:
        yield from heading("DDL")
        yield from _code(plan.ddl)
    yield from _notes(plan.notes)


def rollback_outcome(plan: Rollback, told: Iterable[str] = ()) -> Iterator[RenderableType]:
    """`told` are the notes that its preview has shown."""
    yield BLANK
    if plan.applied:
        which = "Revision" if plan.kind == "virtual" else "The scan is revision"
        scanned = f" {which} {plan.new_revision}." if plan.new_revision else ""
        yield text((f"Restored {plan.name}.", "bold green"), scanned)
        yield from (text((note, "yellow")) for note in plan.notes if note not in told)
    elif plan.obstacle:
        yield text(("Lineal cannot apply this. ", "bold"), plan.obstacle)
    else:
        patch = " --format patch prints the patch." if plan.patch else ""
        yield text(_next_step(["--force"] if plan.breaking else []), patch)


def undo_lines(plan: Undo) -> Iterator[RenderableType]:
    yield text((f"Undo of revision {plan.undone}", "bold"), f"  {plan.actor}: {plan.summary}")
    yield from _impact(plan.impact, plan.breaking)
    yield from heading("In the store", len(plan.origins))
    origins = sorted(plan.origins, key=lambda origin: origin.changed_in is None)[:_MOST_ORIGINS]
    lost = "changed again in revision {}, which would be lost"
    yield table(
        ("", "", "", ""),
        (
            (o.action, o.source, o.key, lost.format(o.changed_in) if o.changed_in else "")
            for o in origins
        ),
    )
    yield from more_in_json(len(plan.origins) - _MOST_ORIGINS)
    yield from _notes(plan.notes)


def undo_outcome(plan: Undo) -> Iterator[RenderableType]:
    yield BLANK
    if plan.applied:
        yield text(
            (f"Undid revision {plan.undone}.", "bold green"), f" Revision {plan.new_revision}."
        )
    else:
        needed = {"--force": plan.breaking, "--overwrite": plan.conflicts}
        yield text(_next_step([flag for flag in needed if needed[flag]]))


def _next_step(flags: list[str]) -> str:
    return f"Nothing was changed. To do it, add {' '.join(['--apply', *flags])}."


def _impact(diff: Diff, breaking: bool) -> Iterator[RenderableType]:
    yield BLANK
    if breaking:
        yield text(("BREAKING: going back would itself make something fail.", "bold red"))
    yield text(("Impact: ", "bold"), diffs.summary(diff))
    yield from diffs.change_lines(diff.changes)
    yield from diffs.affected_lines(diff)
    yield from _notes([*diff.notes, *(problem.message for problem in diff.problems[:5])])


def _code(code: str) -> Iterator[Text]:
    return (text(f"  {line.expandtabs(4)}") for line in code.splitlines())


def _notes(notes: list[str]) -> Iterator[Text]:
    if notes:
        yield BLANK
    yield from (text((note, "yellow")) for note in notes)
