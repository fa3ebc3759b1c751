"""Runs a plan, one batch after another."""

from collections.abc import Mapping

from lineal.changes.rerun.journal import Journal
from lineal.changes.rerun.planning import skip_if_blocked
from lineal.changes.rerun.records import Rerun, RerunStep, StepState
from lineal.changes.rerun.runners.base import Runner
from lineal.model.errors import LinealError

_UNFINISHED = (StepState.PLANNED, StepState.RUNNING)


def apply(rerun: Rerun, runners: Mapping[str, Runner], journal: Journal) -> None:
    """Whatever interrupts it, every run that it has opened gets an end."""
    by_id = {step.job.id: step for step in rerun.steps}
    is_aborted = True
    try:
        for step in rerun.steps:
            if step.state in (StepState.UNCOVERED, StepState.SKIPPED):
                journal.end(step, step.state, step.reason or "")
        for batch in rerun.batches:
            steps = [by_id[each] for each in batch.jobs]
            for step in steps:
                if skip_if_blocked(step, by_id):
                    journal.end(step, step.state, step.reason or "")
            _run(runners[batch.runner], [s for s in steps if s.state in _UNFINISHED], journal)
        is_aborted = False
    finally:
        for step in rerun.steps:
            if step.state in _UNFINISHED:
                journal.end(step, StepState.ABORTED, "The rerun was stopped.")
        journal.close(is_aborted=is_aborted)


def _run(runner: Runner, steps: list[RerunStep], journal: Journal) -> None:
    try:
        if steps:
            runner.run(steps, journal)
    except LinealError as error:
        for step in steps:
            if step.state in _UNFINISHED:
                journal.end(step, StepState.FAILED, str(error))
