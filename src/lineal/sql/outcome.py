"""The facts of a script, once it has run to its end."""

from collections import defaultdict
from collections.abc import Iterator

from lineal.model.datasets import Authority, Column, Dataset, Derivation, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Effect, Learnt
from lineal.model.facts import Facts
from lineal.model.jobs import Job, Use
from lineal.model.names import DatasetKey
from lineal.model.problems import Problem
from lineal.sql.flow import GUESSED, Leaf, Path, describe
from lineal.sql.ledger import JobRecord, Ledger, Write
from lineal.sql.tables import Table

_EFFECTS = list(Effect)
_COVERAGES = [Coverage.UNKNOWN, Coverage.TRACED, Coverage.NO_COLUMNS]


def facts_of(ledger: Ledger, tables: list[Table], platform: str) -> Facts:
    ledger.writes = [write for write in ledger.writes if write.target not in ledger.forgotten]
    kept = _surviving(ledger, tables)
    writes = [write for write in ledger.writes if write.target in kept]
    by_key: dict[DatasetKey, list[Table]] = defaultdict(list)
    for table in tables:
        if table in kept and table not in ledger.forgotten:
            by_key[table.key].append(table)
    for table in kept & ledger.forgotten:
        by_key.setdefault(table.key, [table])
    place = ledger.evidence.place
    facts = Facts(routines=list(ledger.routines.values()))
    facts.datasets = [_dataset(versions, ledger, platform) for versions in by_key.values()]
    facts.dataset_edges = _dataset_edges(writes, ledger)
    facts.column_edges = list(dict.fromkeys(e for write in writes for e in _column_edges(write)))
    facts.problems = list(
        dict.fromkeys(
            Problem(f.code, f.message, f.hint, *place(f.at)[:3], f.table.key if f.table else None)
            for f in ledger.findings
            if f.table is None or (f.table in kept and f.table not in ledger.forgotten)
        )
    )
    for job in ledger.jobs.values():
        uses = list(_uses(job, kept, ledger))
        facts.uses += uses
        # A script that only writes is told by its edges.
        if job.kind != "script" or job.calls or any(not use.writes for use in uses):
            facts.jobs.append(Job(job.name, job.kind, *place(job.at)[:2], tuple(job.calls)))
    return facts


def _surviving(ledger: Ledger, tables: list[Table]) -> set[Table]:
    """A dropped table stays only where its data went on into one that remains."""
    sources: dict[Table, list[Table]] = defaultdict(list)
    for write in ledger.writes:
        sources[write.target] += write.sources
    needed = {table for write in ledger.writes for table in (write.target, *write.sources)}
    for job in ledger.jobs.values():
        needed.update(job.reads.tables, job.writes)
    queue = [t for t in tables if not t.dropped and (t in needed or _is_described(t))]
    kept = set(queue)
    for table in queue:
        fresh = [source for source in dict.fromkeys(sources[table]) if source not in kept]
        kept.update(fresh)
        queue += fresh
    return kept


def _is_described(table: Table) -> bool:
    if table.authority or table.alterations or table.description:
        return True
    return any(leaf.description for leaf in (*table.columns, *table.learned.values()))


def _dataset(versions: list[Table], ledger: Ledger, platform: str) -> Dataset:
    table = max(reversed(versions), key=lambda version: (not version.dropped, version.authority))
    defined = table.authority > Authority.REFERENCE
    columns: dict[str, Column] = {}
    for leaf in table.columns:
        if defined or leaf.derivation is not Derivation.SOURCE or leaf.description:
            columns.setdefault(
                leaf.key, _column(leaf, leaf.standing if defined else Standing.ECHOED)
            )
    for version in versions:
        for leaf in version.learned.values():
            columns.setdefault(leaf.key, _column(leaf, leaf.standing))
        for leaf in version.columns if version is not table else ():
            columns.setdefault(leaf.key, _column(leaf, Standing.ECHOED))
    place = ledger.evidence.place(table.at)
    return Dataset(
        key=table.key,
        name=table.name,
        kind=table.kind,
        authority=table.authority,
        platform="" if table.kind == "file" else platform,
        columns=tuple(columns.values()),
        open=table.open or not defined,
        passes=tuple(dict.fromkeys(passed.key for passed in table.passes)),
        derived=table.derived and defined,
        alterations=tuple(table.alterations),
        partial=any(version.partial for version in versions),
        description=table.description,
        attributes=table.attributes | ({"dropped": True} if table.dropped and defined else {}),
        file=place.file,
        line=place.line,
    )


def _column(leaf: Leaf, standing: Standing) -> Column:
    return Column(leaf.key, leaf.name, leaf.type, standing, leaf.derivation, leaf.description)


def _dataset_edges(writes: list[Write], ledger: Ledger) -> list[DatasetEdge]:
    edges: dict[tuple[DatasetKey, DatasetKey, str], DatasetEdge] = {}
    for write in writes:
        learnt = Learnt.INFERRED if write.guessed else Learnt.PARSED
        for source, dependency in write.sources.items():
            if source.key == write.target.key:
                continue
            file, line, *_ = ledger.evidence.place(dependency.at)
            effect, coverage = dependency.effect, dependency.coverage
            edge = DatasetEdge(
                source.key, write.target.key, effect, coverage, learnt, file, line, write.job
            )
            first = edges.setdefault((edge.source, edge.target, edge.job), edge)
            if first is not edge:
                edges[edge.source, edge.target, edge.job] = first._replace(
                    effect=min(first.effect, effect, key=_EFFECTS.index),
                    coverage=min(first.coverage, coverage, key=_COVERAGES.index),
                )
    return list(edges.values())


def _column_edges(write: Write) -> Iterator[ColumnEdge]:
    target = write.target.key
    for flow in write.flows:
        if flow.target.dropped:
            continue
        subtype, reveals, via = describe(flow.role)
        file, line, column, expression = flow.place
        yield ColumnEdge(
            flow.source.table.key,
            flow.source.key,
            target,
            flow.target.key,
            subtype,
            _dotted(flow.source_path) if flow.source_path else "",
            _dotted(flow.target_path) if flow.target_path else "",
            reveals,
            via,
            Learnt.INFERRED if flow.role & GUESSED or write.guessed else Learnt.PARSED,
            expression,
            file,
            line,
            column,
            flow.steps,
            write.job,
        )


def _dotted(path: Path) -> str:
    fields, mark, keys = ".".join(path).partition("$")
    return fields + mark + keys.replace(".$", ".")


def _uses(job: JobRecord, kept: set[Table], ledger: Ledger) -> Iterator[Use]:
    touched = [
        *((table, "", False, at) for table, at in job.reads.tables.items()),
        *((leaf.table, leaf.key, False, at) for leaf, at in job.reads.named.items()),
        *((table, "", True, at) for table, at in job.writes.items()),
        *((leaf.table, leaf.key, True, at) for leaf, at in job.sets.items() if not leaf.dropped),
    ]
    seen = set()
    for table, column, writes, at in touched:
        if table in kept and (table.key, column, writes) not in seen:
            seen.add((table.key, column, writes))
            yield Use("job", job.name, table.key, column, writes, *ledger.evidence.place(at)[:2])
