"""Compares the steps of runs. A step is known by the names of the jobs that lead down to it."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median

from lineal.graph.run_details import MAX_STEPS
from lineal.model.runs import Run, RunKind, RunState
from lineal.monitoring.runs.jobs import as_of, end_of, seconds_of
from lineal.monitoring.runs.records import StepChange
from lineal.store.snapshot import Snapshot

Path = tuple[str, ...]
Steps = dict[Path, list[Run]]
_DEEPEST = 20
# A step is named if it grew by this share of its own time, and of what the run around it grew.
_OF_ITSELF, _OF_THE_WHOLE = 0.1, 0.25


def steps_of(snapshot: Snapshot, runs: Sequence[Run], now: int) -> dict[str, Steps]:
    """For each run, in order of time. The run itself has the empty path."""
    found: dict[str, Steps] = {run.id: {(): [run]} for run in runs}
    counts = dict.fromkeys(found, 0)
    level: dict[str, tuple[str, Path]] = {run.id: (run.id, ()) for run in runs}
    for _ in range(_DEEPEST):
        children = sorted(snapshot.log.children(level), key=lambda each: (each.at, each.id))
        names = snapshot.log.job_names({child.job_id for child in children})
        parents, level = level, {}
        for child in children:
            top, above = parents[child.parent_id or ""]
            if child.id not in found and child.at <= now and counts[top] < MAX_STEPS:
                counts[top] += 1
                level[child.id] = top, (path := (*above, names[child.job_id][1]))
                found[top].setdefault(path, []).append(as_of(child, now))
        if not level:
            break
    return found


def time_taken(runs: Sequence[Run], now: int) -> float | None:
    """One that is still going counts so far."""
    going = [(now - run.at) / 1e6 for run in runs if run.state == RunState.RUNNING]
    known = [each for each in map(seconds_of, runs) if each is not None] + going
    return sum(known) if known else None


def changes(own: Steps, earlier: Sequence[Steps], now: int) -> list[StepChange]:
    """As a tree, the run itself first. A step counts as usual if half the earlier runs had it."""
    had: dict[Path, list[list[Run]]] = defaultdict(list)
    for steps in earlier:
        for path, runs in steps.items():
            had[path].append(runs)
    below: dict[Path, list[Path]] = defaultdict(list)
    for path in {**own, **{p: r for p, r in had.items() if 2 * len(r) >= len(earlier)}}:
        below[path[:-1]] += [path] if path else []
    # A step that never reported its end did not outlast its run.
    top = own[()][0]
    until = now if top.state == RunState.RUNNING else end_of(top)
    found, stack = {}, list[Path]([()])
    while stack:
        path = stack.pop()
        found[path] = _change(path, own.get(path, []), had.get(path, []), until)
        stack += reversed(below[path])
    _mark_slowed(found, below, ())
    return list(found.values())


def _change(path: Path, runs: list[Run], earlier: list[list[Run]], now: int) -> StepChange:
    times = [time_taken([r for r in each if r.ended is not None], now) for each in earlier]
    known, counts = [t for t in times if t is not None], [*filter(None, map(_rows, earlier))]
    taken, before = time_taken(runs, now), median(known) if known else None
    is_new = not earlier and bool(path)
    change = None if taken is None or (before is None and not is_new) else taken - (before or 0)
    last = runs[-1] if runs and runs[-1].kind != RunKind.STUB else None
    return StepChange(
        job=path[-1] if path else "",
        depth=len(path),
        run_id=last.id if last else None,
        state=last.state if last else None,
        duration=taken,
        before=before,
        change=change,
        rows_out=_rows(runs),
        rows_before=round(median(counts)) if counts else None,
    )


def _rows(runs: list[Run]) -> int | None:
    counts = [run.rows_out for run in runs if run.rows_out is not None]
    return sum(counts) if counts else None


def _mark_slowed(found: dict[Path, StepChange], below: dict[Path, list[Path]], path: Path) -> None:
    least = _OF_THE_WHOLE * max(found[path].change or 0, 0)
    grown = [
        (change, each)
        for each in below[path]
        if (change := found[each].change or 0) > max(least, _OF_ITSELF * (found[each].before or 0))
    ]
    if grown:
        found[worst := max(grown)[1]].slowed = True
        _mark_slowed(found, below, worst)


def slowed_step(steps: Sequence[StepChange]) -> StepChange | None:
    return next((each for each in reversed(steps) if each.slowed), None)


def lasting(seconds: float) -> str:
    """More exact than `span`, so that two durations that differ read differently."""
    if seconds < 59.5:
        return f"{seconds:.2g} s" if 0.01 < seconds < 9.9 else f"{seconds:.0f} s"
    whole = round(seconds)
    parts = (whole // 86_400, "d"), (whole // 3_600 % 24, "h"), (whole // 60 % 60, "min")
    first = next(index for index, (count, _) in enumerate(parts) if count or index == 2)
    shown = (*parts, (whole % 60, "s"))[first : first + 2]
    return " ".join(f"{count} {unit}" for count, unit in shown if count)


def step_sentence(step: StepChange) -> str:
    taken = lasting(step.duration or 0)
    if step.before is None:
        return f"The step {step.job} is new, and took {taken}."
    return f"The step {step.job} slowed from {lasting(step.before)} to {taken}."
