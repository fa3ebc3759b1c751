"""Gives each affected job a runner, and puts the steps in order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from graphlib import TopologicalSorter
from hashlib import blake2b
from heapq import heappop, heappush
from itertools import groupby

import msgspec
import networkx as nx

from lineal.changes.rerun.records import (
    UNKNOWN_JOB,
    Rerun,
    RerunBatch,
    RerunJobs,
    RerunStep,
    StepState,
)
from lineal.changes.rerun.runners.base import Runner, SkipRunner
from lineal.model.errors import LinealError
from lineal.model.names import has_suffix

STOPS_OTHERS = (StepState.UNCOVERED, StepState.SKIPPED, StepState.FAILED, StepState.ABORTED)


def planned(found: RerunJobs, runners: Sequence[Runner], skip: Sequence[str]) -> Rerun:
    for pattern in skip:
        if not any(_is_meant(step, pattern) for step in found.steps):
            hint = "Give a job, file or dataset as the plan prints it."
            raise LinealError(f"No step of this rerun is named {pattern}.", hint)
    assigned = {step.job.id: _assigned(step, runners, skip) for step in found.steps}
    steps, cycles = _ordered(_merged(assigned))
    by_id = {step.job.id: step for step in steps}
    for step in steps:
        skip_if_blocked(step, by_id)
    batches = list(_batches(steps, {runner.name: runner for runner in runners}))
    ok = not any(step.state in STOPS_OTHERS for step in steps)
    digest = blake2b(msgspec.json.encode([steps, batches]), digest_size=8).hexdigest()
    return Rerun(found.name, ok, digest, steps, batches, cycles, found.by_hand, found.notes)


def skip_if_blocked(step: RerunStep, by_id: dict[str, RerunStep]) -> bool:
    """A step that is left out still hands on a failure from above it."""
    waiting, seen = list(step.after), set(step.after)
    for above in (by_id[each] for each in waiting if step.state is StepState.PLANNED):
        if above.state is StepState.LEFT_OUT:
            waiting += [each for each in above.after if each not in seen]
            seen.update(above.after)
        elif above.state in STOPS_OTHERS:
            fate = "has no runner" if above.state is StepState.UNCOVERED else "did not succeed"
            own = f"It lies below {above.job.name}, which {fate}."
            step.reason = above.reason if above.state is StepState.SKIPPED else own
            step.state = StepState.SKIPPED
            return True
    return False


def _is_meant(step: RerunStep, pattern: str) -> bool:
    names = (step.job.id, step.job.name, step.job.file or "", *step.writes)
    return any(
        fnmatchcase(name, pattern) or has_suffix(name, pattern) or name.endswith(f"/{pattern}")
        for name in names
    )


def _assigned(step: RerunStep, runners: Sequence[Runner], skip: Sequence[str]) -> RerunStep:
    """The first runner for its own job, else the first for one that stands in for it."""
    if any(_is_meant(step, pattern) for pattern in skip):
        return replace(step, state=StepState.LEFT_OUT, reason="Left out on request.")
    reason = "No known job writes it." if step.job.kind == UNKNOWN_JOB else ""
    for place, job in enumerate([step.job, *step.stand_ins]):
        for runner in (each for each in runners if each.takes(job)):
            if isinstance(runner, SkipRunner):
                if place == 0:
                    return replace(step, state=StepState.LEFT_OUT, reason=runner.reason)
            elif objection := runner.objection(job):
                reason = reason or objection
            elif job.kind != UNKNOWN_JOB:
                rest, command = step.stand_ins[place:], runner.command([job])
                return replace(step, job=job, stand_ins=rest, runner=runner.name, command=command)
    reason = reason or "No runner in lineal.yml covers it."
    return replace(step, state=StepState.UNCOVERED, reason=reason)


def _merged(assigned: dict[str, RerunStep]) -> dict[str, RerunStep]:
    """One step for each job. A job that another step runs anyway becomes a part of that."""
    own = {step.job.id: step for step in reversed(assigned.values())}
    into = {key: _outermost(step, own) for key, step in assigned.items()}
    merged: dict[str, RerunStep] = {}
    for key, step in assigned.items():
        whole = merged.setdefault(into[key], replace(own[into[key]], writes=[], after=[]))
        whole.includes = [*whole.includes, key] if key != into[key] else whole.includes
        whole.writes = sorted({*whole.writes, *step.writes})
        whole.after = sorted({*whole.after, *(into[each] for each in step.after)} - {into[key]})
    return merged


def _outermost(step: RerunStep, own: dict[str, RerunStep]) -> str:
    for job in reversed(step.stand_ins):
        outer = own.get(job.id)
        is_as_able = outer and (outer.runner or outer.state is step.state)
        # Procedures can call each other.
        if outer and is_as_able and step.job not in outer.stand_ins:
            return job.id
    return step.job.id


def _ordered(steps: dict[str, RerunStep]) -> tuple[list[RerunStep], list[list[str]]]:
    """A cycle is cut so that its nearest job comes first, and what follows waits for all of it."""
    places = {key: place for place, key in enumerate(steps)}
    graph: nx.DiGraph[str] = nx.DiGraph()
    graph.add_edges_from((key, each) for key, step in steps.items() for each in step.after)
    cycles = left = _cycles(graph)
    while left:
        for cycle in left:
            first = min(cycle, key=places.__getitem__)
            graph.remove_edges_from((first, each) for each in cycle)
        left = _cycles(graph)
    for cycle in cycles:
        inside = graph.subgraph(cycle)
        last = [key for key in cycle if not inside.in_degree(key)]
        below = {each for key in cycle for each in graph.predecessors(key)} - cycle
        graph.add_edges_from((each, key) for each in below for key in last)
    for key in graph:
        steps[key].after = sorted(graph[key])
    ordered = list(_runner_by_runner(list(steps.values())))
    return ordered, sorted([s.job.name for s in ordered if s.job.id in each] for each in cycles)


def _cycles(graph: "nx.DiGraph[str]") -> list[set[str]]:
    return [each for each in nx.strongly_connected_components(graph) if len(each) > 1]


def _runner_by_runner(steps: list[RerunStep]) -> Iterator[RerunStep]:
    """It stays with a runner while that has a step ready, so that dbt starts few times."""
    places = {step.job.id: place for place, step in enumerate(steps)}
    sorter = TopologicalSorter({places[s.job.id]: map(places.__getitem__, s.after) for s in steps})
    sorter.prepare()
    ready: dict[str | None, list[int]] = defaultdict(list)
    runner = None
    while sorter.is_active():
        for place in sorter.get_ready():
            heappush(ready[steps[place].runner], place)
        if not ready[runner]:
            runner = steps[min(queue[0] for queue in ready.values() if queue)].runner
        place = heappop(ready[runner])
        sorter.done(place)
        yield steps[place]


def _batches(steps: list[RerunStep], runners: dict[str, Runner]) -> Iterator[RerunBatch]:
    runnable = (step for step in steps if step.state is StepState.PLANNED)
    for name, adjacent in groupby(runnable, lambda step: step.runner or ""):
        for batch in runners[name].batches(list(adjacent)):
            jobs = [step.job for step in batch]
            yield RerunBatch(name, runners[name].command(jobs), [job.id for job in jobs])
