"""A rerun's plan, its progress and its outcome."""

from collections import Counter
from collections.abc import Iterator

from rich.text import Text

from lineal.changes.rerun.records import Rerun, RerunStep, StepState
from lineal.model.phrases import counted, some_of
from lineal.render.pieces import BLANK, heading, name, text

_STYLES = {
    StepState.SUCCEEDED: "green",
    StepState.FAILED: "bold red",
    StepState.UNCOVERED: "red",
    StepState.ABORTED: "red",
    StepState.SKIPPED: "yellow",
}
_WRITES_SHOWN = 3


def progress_line(step: RerunStep) -> str:
    return text(f"{_state(step)[0]:<10} {step.job.name}", _took(step)).plain


def rerun_lines(rerun: Rerun) -> Iterator[Text]:
    title = "Rerun of " if rerun.applied else "Plan for "
    yield text((title, "bold"), name(rerun.name), f": {counted(len(rerun.steps), 'step')}")
    yield from (BLANK,) if rerun.steps else ()
    commands = {batch.jobs[-1]: batch for batch in rerun.batches if not rerun.applied}
    for number, step in enumerate(rerun.steps, 1):
        yield from _step_lines(number, step, rerun.applied)
        if batch := commands.get(step.job.id):
            count = f" ({len(batch.jobs)} steps)" if len(batch.jobs) > 1 else ""
            yield text((f"       {batch.runner}{count}: ", "blue"), (batch.command, "dim"))
    cycles = [f"{', '.join(each)} form a cycle. Each runs once." for each in rerun.cycles]
    by_hand = [f"No known job writes {each}. Refresh it by hand." for each in rerun.by_hand]
    if notes := [*cycles, *by_hand, *rerun.notes]:
        yield from heading("Notes")
        yield from (text(f"  {note}") for note in notes)
    yield BLANK
    yield _verdict(rerun)


def _step_lines(number: int, step: RerunStep, applied: bool) -> Iterator[Text]:
    writes = some_of(step.writes, _WRITES_SHOWN)
    yield text(
        (f"{number:>4}.  ", "dim"),
        (step.job.name, "bold"),
        (f"  {step.job.kind}", "dim"),
        writes and text("  → ", name(writes)),
        text("  ", _state(step)) if applied or step.state is not StepState.PLANNED else None,
        _took(step),
    )
    if step.includes:
        yield text((f"       runs {', '.join(step.includes)}", "dim"))
    for line in (step.reason or "").splitlines():
        yield text((f"       {line}", _STYLES.get(step.state, "dim")))


def _state(step: RerunStep) -> tuple[str, str]:
    words = "no runner" if step.state is StepState.UNCOVERED else step.state.replace("-", " ")
    return words, _STYLES.get(step.state, "dim")


def _took(step: RerunStep) -> tuple[str, str] | None:
    return None if step.duration is None else (f"  {step.duration:,.1f} s", "dim")


def _verdict(rerun: Rerun) -> Text:
    if not rerun.steps:
        return text("No known job makes it or lies below it.")
    if rerun.applied:
        counts = Counter(_state(step)[0] for step in rerun.steps)
        summary = ", ".join(f"{count:,} {words}" for words, count in counts.items())
        verdict = ("Done", "green") if rerun.ok else ("Failed", "bold red")
        return text(verdict, f": {summary}. See `lineal runs {(rerun.run_id or '')[-12:]}`.")
    if rerun.ok:
        return text("Nothing has run. Add --apply to run it.")
    advice = "Add `runners:` to lineal.yml, or leave a step out with --skip."
    return text(("Some steps cannot run. ", "yellow"), advice)
