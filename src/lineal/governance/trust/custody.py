"""The chain of custody: each dataset on the way, and who makes it from what."""

from collections import defaultdict

from lineal.governance.trust.inquiry import Inquiry
from lineal.governance.trust.records import CustodyHop
from lineal.graph.runs import RunRecord, run_records
from lineal.model.marks import marks_of
from lineal.model.names import DatasetKey


def chain_of(inquiry: Inquiry) -> list[CustodyHop]:
    custody, writers = inquiry.custody, defaultdict(set)
    for use in inquiry.snapshot.uses(custody.datasets):
        if use.user == "job" and use.writes:
            writers[use.dataset].add(use.name)
    runs, hops = _last_runs(inquiry), []
    for key, dataset in custody.datasets.items():
        moves, spots = custody.moves[key], custody.spots[key]
        inputs = sorted({m.end.dataset for m in moves} - {key}, key=lambda k: (k.name, k.namespace))
        reported = map(inquiry.jobs.name, inquiry.jobs.touching([key]))
        hop = CustodyHop(
            *(dataset.name, custody.columns(spots), dataset.kind, custody.depth(key)),
            effect=spots[0].effect,
            marks=marks_of(dataset),
            owners=list(dataset.owners),
            inputs=[*map(custody.namer.dataset, inputs)],
            jobs=sorted({*writers[key], *reported, *(m.edge.job for m in moves if m.edge.job)}),
            learnt=sorted({move.edge.learnt for move in moves}),
            last_run=runs.get(key),
            id=key.uuid,
            input_ids=[each.uuid for each in inputs],
        )
        hops.append(hop)
    return sorted(hops, key=lambda hop: (hop.depth, hop.name))


def _last_runs(inquiry: Inquiry) -> dict[DatasetKey, RunRecord]:
    last = {key: own[-1] for key in inquiry.custody.datasets if (own := inquiry.runs[key])}
    return dict(zip(last, run_records(inquiry.snapshot, list(last.values())), strict=True))
