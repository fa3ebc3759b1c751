"""Brings the copy's datasets, columns, edges and jobs up to a revision."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass

from lineal.graph.overview import dependencies_of
from lineal.graph.public.file import CopyFile
from lineal.model.names import DatasetKey
from lineal.model.queries import digest_number
from lineal.store import schema
from lineal.store.public_graph import PublicGraph
from lineal.store.rows import Row, to_json
from lineal.store.schema import Versioned

_DATASETS_AT_ONCE = 200


@dataclass(frozen=True)
class GraphPart:
    """A table whose rows are replaced for one dataset at a time, which `owner` names."""

    table: str
    owner: str
    stored: Versioned
    rows: Callable[[PublicGraph, Collection[DatasetKey]], Iterable[Row]]

    def __call__(self, file: CopyFile, graph: PublicGraph) -> None:
        then, learnt = file.state(self.table) or (0, None)
        is_ours = then > 0 and learnt == graph.changes.learnt_at(then)
        if is_ours and then == graph.revision:
            return
        changed = graph.changed(then, self.stored) if is_ours else []
        is_whole = not is_ours or len(changed) * 2 > graph.count("datasets")
        with file.emptied(self.table) if is_whole else nullcontext():
            if not is_whole:
                file.delete(self.table, self.owner, (key.uuid for key in changed))
            keys = graph.every_key() if is_whole else graph.own_keys(changed)
            for start in range(0, len(keys), _DATASETS_AT_ONCE):
                file.insert(self.table, self.rows(graph, keys[start : start + _DATASETS_AT_ONCE]))
        file.remember(self.table, (graph.revision, graph.changes.learnt_at(graph.revision)))


def _dataset_rows(graph: PublicGraph, keys: Collection[DatasetKey]) -> Iterator[Row]:
    for key, each in graph.datasets(keys).items():
        yield (
            *(key.uuid, each.name, key.namespace, each.kind, each.platform or None),
            *(each.description or None, to_json(each.owners), to_json(each.tags), each.partial),
            *(bool(each.attributes.get("dropped")), None, None),
        )


def _dataset_edge_rows(graph: PublicGraph, keys: Collection[DatasetKey]) -> Iterator[Row]:
    edges = graph.dataset_edges("target", keys)
    named = graph.names({key for edge in edges for key in (edge.source, edge.target)})
    names = {key.uuid: name for key, name in named.items()}
    for each in dependencies_of(edges):
        ends = each.source, names[each.source], each.target, names[each.target]
        yield *ends, str(each.effect), to_json(each.learnt), to_json(each.jobs)


datasets = GraphPart("datasets", "id", schema.datasets, _dataset_rows)
columns = GraphPart("columns", "dataset_id", schema.columns, PublicGraph.column_rows)
dataset_edges = GraphPart("dataset_edges", "target_id", schema.dataset_edges, _dataset_edge_rows)
column_edges = GraphPart(
    "column_edges", "target_id", schema.column_edges, PublicGraph.column_edge_rows
)
touches = GraphPart("query_datasets", "dataset_id", schema.touches, PublicGraph.touch_rows)


def served_touches(file: CopyFile, graph: PublicGraph) -> None:
    """They come without a revision. It follows `touches`."""
    held, counts = dict(file.state("served") or ()), graph.served_counts()
    changed = graph.own_keys([key for key, count in counts.items() if held.get(key.uuid) != count])
    if changed:
        file.delete(touches.table, touches.owner, (key.uuid for key in changed))
        file.insert(touches.table, graph.touch_rows(changed))
        file.remember("served", [(key.uuid, count) for key, count in counts.items()])


def sizes(file: CopyFile, graph: PublicGraph) -> None:
    """They change without a revision. It follows `datasets`, whose new rows have none."""
    found = sorted(graph.queries.sizes(), key=lambda size: size.dataset)
    if file.state("sizes") == (state := [file.state("datasets"), digest_number(found)]):
        return
    meant = graph.goes_by([size.dataset for size in found])
    # A dataset's own figure outranks those of its other names.
    found.sort(key=lambda size: meant.get(size.dataset) == size.dataset)
    wanted = {meant[size.dataset].uuid: size[1:] for size in found if size.dataset in meant}
    held = file.execute("SELECT id, row_count, byte_count FROM datasets").fetchall()
    new = [(*wanted.get(uuid, (None, None)), uuid) for uuid, *_ in held]
    changed = (row for row, old in zip(new, held, strict=True) if row[:2] != old[1:])
    file.each("UPDATE datasets SET row_count = ?, byte_count = ? WHERE id = ?", changed)
    file.remember("sizes", state)


def jobs(file: CopyFile, graph: PublicGraph) -> None:
    state = [graph.changes.learnt_at(graph.revision), *graph.changes.events_mark()]
    if file.state("jobs") == state:
        return
    from lineal.graph.jobs import jobs as every_job

    found = every_job(graph).jobs
    rows = (
        (
            *(job.id, job.name, job.namespace, job.kind, str(job.state), job.parent_id),
            *(job.schedule, job.description, to_json(job.owners)),
            job.last_run and job.last_run.run_id,
        )
        for job in found
    )
    file.replace("jobs", rows)
    uses = (
        (job.id, job.name, uuid, name, role)
        for job in found
        for role, ids, names in (
            ("read", job.input_ids, job.inputs),
            ("write", job.output_ids, job.outputs),
        )
        for uuid, name in zip(ids, names, strict=True)
    )
    file.replace("job_datasets", uses)
    file.remember("jobs", state)
