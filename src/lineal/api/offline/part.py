"""Takes out of the answers whatever tells of datasets that the selectors did not choose."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from lineal.graph.document import Graph
from lineal.graph.health import Degree, Health
from lineal.graph.jobs import JobDetails, JobSummary
from lineal.graph.overview import Overview
from lineal.graph.problems import ColumnCoverage, Problems
from lineal.graph.run_details import RunDataset, RunDetails
from lineal.graph.runs import RunRecord
from lineal.graph.show import Details
from lineal.model.jobs import job_id
from lineal.model.names import leaf_of

if TYPE_CHECKING:
    from lineal.api.offline.answers import Answers

_TOP = 10


class Part:
    """Code, facets and error texts can name anything, so a part has none of them."""

    def __init__(self, graph: Graph, whole: Overview, jobs: list[JobSummary]) -> None:
        self._names = {node.id: node.name for node in graph.nodes}
        self._named = set(self._names.values())
        self._fed_from_outside = {
            each.target for each in whole.dependencies if each.source not in self._names
        }
        inside = {leaf_of(name) for name in self._named}
        self._outside = {leaf_of(each.name) for each in whole.datasets} - inside - {""}
        leaves = sorted({*inside, *self._outside} - {""}, key=len, reverse=True)
        self._leaves = re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, leaves))})(?![^\W_])")
        self._job_ids = self._chosen(jobs)
        self.jobs = [self._job(each) for each in jobs if each.id in self._job_ids]
        self._job_names = {each.name for each in self.jobs}

    def narrow(self, answers: Answers) -> None:
        self._narrow_graph(answers.graph)
        self._narrow_overview(answers.overview)
        answers.problems = _problems(answers.graph)
        answers.health = self._health(answers.health, answers.overview)
        answers.activity.jobs = [
            replace(
                each, run=_run(each.run), moved=[m for m in each.moved if m.dataset in self._names]
            )
            for each in answers.activity.jobs
            if each.job in self._job_ids
        ]
        answers.marks.datasets = [
            replace(each, marks=replace(each.marks, replacement=None, reasons={}))
            for each in answers.marks.datasets
            if each.id in self._names
        ]
        answers.shown = [self._shown(each) for each in answers.shown]
        for each in (one for own in answers.readers.values() for one in own):
            each.jobs = [job for job in each.jobs if job.name in self._job_names]
            each.tests = [test for test in each.tests if self._is_discreet(test.name)]
        answers.job_details = [self._job_details(each) for each in answers.job_details]
        answers.runs = [self._run_details(each) for each in answers.runs]

    def _is_discreet(self, name: str) -> bool:
        """Tests and jobs are often named after the datasets that they touch."""
        return self._outside.isdisjoint(self._leaves.findall(name.lower()))

    def _chosen(self, jobs: list[JobSummary]) -> set[str]:
        """Those that write in the part or only read in it, and the pipelines above them."""
        by_id = {each.id: each for each in jobs}
        chosen: set[str] = set()
        for each in jobs:
            is_inside = not self._names.keys().isdisjoint(each.output_ids or each.input_ids)
            job = each if is_inside else None
            while job and job.id not in chosen and self._is_discreet(job.name):
                chosen.add(job.id)
                job = by_id.get(job.parent_id or "")
        return chosen

    def _job(self, job: JobSummary) -> JobSummary:
        inputs, outputs = (
            [each for each in ids if each in self._names] for ids in (job.input_ids, job.output_ids)
        )
        has_parent = job.parent_id in self._job_ids
        return replace(
            job,
            last_run=job.last_run and _run(job.last_run),
            parent=job.parent if has_parent else None,
            parent_id=job.parent_id if has_parent else None,
            description=job.description if self._is_discreet(job.description or "") else None,
            inputs=[self._names[each] for each in inputs],
            outputs=[self._names[each] for each in outputs],
            input_ids=inputs,
            output_ids=outputs,
        )

    def _narrow_graph(self, graph: Graph) -> None:
        """Where a dataset reads from outside, its expressions and problems tell of what."""
        bordering = {self._names.get(each) for each in self._fed_from_outside}
        graph.problems = [p for p in graph.problems if p.dataset and p.dataset not in bordering]
        for node in graph.nodes:
            node.attributes.pop("exposures", None)
            node.attributes.pop("replacement", None)
        for edge in graph.edges:
            if edge.target_id in self._fed_from_outside:
                edge.expression = edge.steps = None
            edge.job = edge.job if edge.job in self._job_names else None
        for table in graph.tables:
            table.job = table.job if table.job in self._job_names else None
        graph.jobs = [
            replace(
                job,
                inputs=[name for name in job.inputs if name in self._named],
                outputs=[name for name in job.outputs if name in self._named],
                calls=[name for name in job.calls if name in self._job_names],
                parent=job.parent if job.parent in self._job_names else None,
            )
            for job in graph.jobs
            if job_id(job.namespace, job.name) in self._job_ids
        ]

    def _narrow_overview(self, overview: Overview) -> None:
        overview.datasets = [each for each in overview.datasets if each.id in self._names]
        overview.dependencies = [
            replace(each, jobs=[name for name in each.jobs if name in self._job_names])
            for each in overview.dependencies
            if each.source in self._names and each.target in self._names
        ]
        kinds = {each.kind for each in overview.datasets}
        overview.icons = {kind: icon for kind, icon in overview.icons.items() if kind in kinds}

    def _health(self, whole: Health, part: Overview) -> Health:
        def largest(ends: Iterable[str]) -> list[Degree]:
            return [Degree(self._names[end], n) for end, n in Counter(ends).most_common(_TOP)]

        return Health(
            *(len(part.datasets), len(part.dependencies)),
            fan_in=largest(each.target for each in part.dependencies),
            fan_out=largest(each.source for each in part.dependencies),
            long_chains=[each for each in whole.long_chains if self._named.issuperset(each)],
            orphans=[name for name in whole.orphans if name in self._named],
            cycles=[each for each in whole.cycles if self._named.issuperset(each)],
        )

    def _shown(self, details: Details) -> Details:
        return replace(
            details,
            rejected=[r for r in details.rejected if {r.source, r.target} <= self._named],
            tests=[name for name in details.tests if self._is_discreet(name)],
            jobs=[name for name in details.jobs if name in self._job_names],
            runs=[_run(each) for each in details.runs if self._holds(each)],
            tags=[
                replace(own, tags=[replace(each, origin="", reason=None) for each in own.tags])
                for own in details.tags
            ],
        )

    def _holds(self, run: RunRecord) -> bool:
        return job_id(run.namespace, run.job) in self._job_ids

    def _job_details(self, details: JobDetails) -> JobDetails:
        children = [self._job(each) for each in details.children if each.id in self._job_ids]
        runs = [_run(each) for each in details.runs]
        return JobDetails(
            self._job(details.job), children, runs, details.lineage_run_id, None, None, {}
        )

    def _run_details(self, details: RunDetails) -> RunDetails:
        def kept(datasets: list[RunDataset]) -> list[RunDataset]:
            return [replace(each, facets={}) for each in datasets if each.dataset in self._names]

        inputs, outputs, parent = kept(details.inputs), kept(details.outputs), details.parent
        names = {each.name for each in (*inputs, *outputs)}
        return RunDetails(
            run=_run(details.run),
            parent=_run(parent) if parent and self._holds(parent) else None,
            records=details.records,
            steps=[replace(s, run=_run(s.run)) for s in details.steps if self._holds(s.run)],
            inputs=inputs,
            outputs=outputs,
            edges=[each for each in details.edges if {each.source, each.target} <= names],
            checks=[c for c in details.checks if c.dataset in names and self._is_discreet(c.name)],
            windows=details.windows,
            streaming=details.streaming,
            sql=None,
            error=None,
            stack_trace=None,
            schedule=details.schedule,
            scheduled_for=details.scheduled_for,
            waits_for=[name for name in details.waits_for if name in self._job_names],
            external_query=None,
            tags=details.tags,
            facets={},
            job_facets={},
            warnings=[],
        )


def _run(run: RunRecord) -> RunRecord:
    return replace(run, error=None)


def _problems(graph: Graph) -> Problems:
    counts = Counter(column.lineage for node in graph.nodes for column in node.columns)
    known, unresolved = counts["derived"] + counts["constant"], counts["unresolved"]
    partial = [node.name for node in graph.nodes if node.partial]
    coverage = ColumnCoverage(
        *(counts["source"], counts["derived"], counts["constant"], unresolved),
        complete=known / (known + unresolved) if unresolved else 1.0,
        partial_datasets=len(partial),
    )
    return Problems(graph.problems, coverage, partial, [n.name for n in graph.nodes if n.stale])
