"""Asks a store for all that the file holds. web/src/api/offline/data.ts reads it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from lineal.api.client import Lineal
from lineal.api.offline.part import Part
from lineal.governance.trust.records import MarkedDatasets
from lineal.graph.activity import Activity
from lineal.graph.code import LINES_AROUND, Code
from lineal.graph.consequences import AffectedJob, AffectedTest
from lineal.graph.document import Graph, NodeRecord
from lineal.graph.health import Health
from lineal.graph.jobs import JobDetails, JobSummary
from lineal.graph.overview import Overview
from lineal.graph.problems import Problems
from lineal.graph.run_details import RunDetails
from lineal.graph.show import Details
from lineal.model.errors import NameLookupError

NEWEST_RUNS = 300
NEWEST_TOP_RUNS = 100


@dataclass(slots=True)
class Readers:
    """What reads a column or, with none, any part of the dataset."""

    column: str | None
    jobs: list[AffectedJob]
    tests: list[AffectedTest]


@dataclass(slots=True)
class Excerpts:
    origin: str
    file: str
    parts: list[Code]


@dataclass(slots=True)
class Answers:
    graph: Graph
    overview: Overview
    jobs: list[JobSummary]
    activity: Activity
    problems: Problems
    health: Health
    marks: MarkedDatasets
    shown: list[Details]
    readers: dict[str, list[Readers]]
    job_details: list[JobDetails]
    runs: list[RunDetails]
    code: list[Excerpts]


def gather(lineal: Lineal, select: str | Sequence[str], exclude: str | Sequence[str]) -> Answers:
    graph = lineal.export(select, exclude=exclude, steps=True)
    overview, jobs = lineal.overview(), lineal.jobs().jobs
    part = Part(graph, overview, jobs) if len(graph.nodes) < len(overview.datasets) else None
    jobs = part.jobs if part else jobs
    details = [lineal.job(each.id) for each in jobs if each.namespace]
    answers = Answers(
        *(graph, overview, jobs, lineal.activity(), lineal.problems(), lineal.health()),
        marks=lineal.marks(),
        shown=[_shown(lineal, node) for node in graph.nodes],
        readers={node.id: list(_readers(lineal, node)) for node in graph.nodes},
        job_details=details,
        runs=[lineal.run(each) for each in _run_ids(lineal, details, part is None)],
        code=[] if part else list(_code(lineal, graph)),
    )
    if part:
        part.narrow(answers)
    return answers


def _shown(lineal: Lineal, node: NodeRecord) -> Details:
    """Without what the graph has already."""
    details = lineal.show(node.id)
    bare = replace(node, columns=[], upstream=[], downstream=[], attributes={})
    return replace(details, dataset=bare, upstream=[], downstream=[], problems=[])


def _readers(lineal: Lineal, node: NodeRecord) -> Iterator[Readers]:
    whole = lineal.impact(node.id, depth=0)
    yield Readers(None, whole.jobs, whole.tests)
    for column in node.columns if whole.jobs or whole.tests else ():
        with suppress(NameLookupError):
            own = lineal.impact(f"{node.id}.{column.name}", depth=0)
            if own.jobs or own.tests:
                yield Readers(column.name, own.jobs, own.tests)


def _run_ids(lineal: Lineal, jobs: list[JobDetails], is_whole: bool) -> list[str]:
    if is_whole:
        newest = lineal.runs(limit=NEWEST_RUNS).runs
        newest += lineal.runs(limit=NEWEST_TOP_RUNS, top_level=True).runs
    else:
        timed = [(run.time.timestamp(), run) for job in jobs for run in job.runs if run.time]
        newest = [run for _, run in sorted(timed, key=lambda pair: -pair[0])[:NEWEST_RUNS]]
    last = [each.job.last_run for each in jobs if each.job.last_run]
    return list(dict.fromkeys(run.run_id for run in (*newest, *last)))


def _code(lineal: Lineal, graph: Graph) -> Iterator[Excerpts]:
    places = [(e.origin, e.file, e.line) for e in graph.edges]
    places += [(t.origin, t.file, t.line) for t in graph.tables]
    lines: dict[tuple[str, str], set[int]] = defaultdict(set)
    for origin, file, line in places:
        if origin:
            lines[origin, file or ""].add(line or 1)
    for (origin, file), wanted in lines.items():
        parts, reach = [], 0
        for line in sorted(wanted):
            if line > reach:
                with suppress(NameLookupError):
                    parts.append(lineal.code(origin, file=file, line=line))
                reach = line + LINES_AROUND * 9 // 10
        yield Excerpts(origin, file, parts)
