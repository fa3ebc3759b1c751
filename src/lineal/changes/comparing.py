"""Any two states of a space, side by side."""

from collections.abc import Iterable

from lineal.changes.grading import diff_between
from lineal.changes.history import texts
from lineal.changes.history_records import Comparison, MarkedDataset, MarkedDependency
from lineal.changes.history_step import Step
from lineal.graph.revisions import revision_given
from lineal.model.datasets import Dataset
from lineal.store.snapshot import Snapshot


def compare(snapshot: Snapshot, before: int | str, after: int | str | None = None) -> Comparison:
    """What differs between two revisions or times, graded. `after` is by default now."""
    first = revision_given(snapshot, before)
    last = snapshot.revision if after is None else revision_given(snapshot, after)
    step = Step(snapshot.at(first), snapshot if after is None else snapshot.at(last))
    diff = diff_between(step.before, step.after, f"revision {first}")
    names = {change.dataset for change in diff.changes}
    return Comparison(
        *(first, last, diff, _marked(step.added), _marked(step.removed)),
        changed=_marked(d for key, d in step.new.items() if d.name in names and key in step.old),
        added_dependencies=_only_in(step, step.after, step.before),
        removed_dependencies=_only_in(step, step.before, step.after),
        sql=texts(step, list(step.origins)),
    )


def _marked(datasets: Iterable[Dataset]) -> list[MarkedDataset]:
    ordered = sorted(datasets, key=lambda each: each.name)
    return [MarkedDataset(each.key.uuid, each.name, each.kind) for each in ordered]


def _only_in(step: Step, here: Snapshot, there: Snapshot) -> list[MarkedDependency]:
    """An end that has been merged since is still the same end."""
    keys = step.keys | {each.target for side in (here, there) for each in side.rejections()}
    own = {edge[:2] for edge in here.dataset_edges("target", keys)}
    others = {edge[:2] for edge in there.dataset_edges("target", keys)}
    named = here.datasets({end for pair in own for end in pair})
    seen_there, seen_here = there.goes_by(named), here.goes_by({e for p in others for e in p})
    own -= {(seen_here.get(source), seen_here.get(target)) for source, target in others}
    return [
        MarkedDependency(named[source].name, named[target].name, source.uuid, target.uuid)
        for source, target in sorted(own)
        if (seen_there.get(source), seen_there.get(target)) not in others
    ]
