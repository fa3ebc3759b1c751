"""Edges that a catalog states itself: dependencies, partitions and foreign tables."""

from collections.abc import Iterable

from msgspec import structs

from lineal.model.datasets import Column, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Learnt, Subtype, Via
from lineal.model.facts import Facts
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.problems import Code
from lineal.sources.databases.facts.resolving import Subject
from lineal.sources.databases.objects import (
    FOREIGN,
    PARTITION,
    Dependency,
    Instance,
    Name,
    Relation,
    Remote,
)

_DEPENDS = "the system lists this dependency"


def add_dependencies(facts: Facts, view: Relation, subject: Subject, is_parsed: bool) -> None:
    """Adds what the system knows and the view's text did not show."""
    missed = [
        name
        for dependency in view.depends_on
        if subject.instance.key(dependency.table) != subject.key
        for name in _add_dependency(facts, dependency, subject, is_parsed)
    ]
    if missed and is_parsed:
        names = some_of(missed)
        message = (
            f"The system says that {subject.name} reads {names}, but its text did not show it."
        )
        hint = "The dependency was added without its target columns; `lineal link` can give them."
        facts.problems.append(subject.problem(Code.MISSED_DEPENDENCY, message, hint))


def _add_dependency(
    facts: Facts, dependency: Dependency, subject: Subject, is_parsed: bool
) -> list[str]:
    source, name = subject.full_name(dependency.table)
    edge = next((each for each in facts.dataset_edges if each.source == source), None)
    if edge is None:
        _refer(facts, dependency.table, (), subject)
        facts.dataset_edges.append(_reported(source, subject.key, subject, _DEPENDS))
        return [name]
    found = {each.source_column for each in facts.column_edges if each.source == source}
    missed = [c for c in dependency.columns if is_parsed and subject.column_key(c) not in found]
    _refer(facts, dependency.table, missed, subject)
    facts.column_edges += [
        ColumnEdge(
            *(source, subject.column_key(column), subject.key, "", Subtype.OTHER),
            learnt=Learnt.REPORTED,
            file=subject.file,
            reason=_DEPENDS,
        )
        for column in missed
    ]
    return [f"{name}.{column}" for column in missed]


def add_parent(facts: Facts, child: Relation, parent: Name, subject: Subject) -> None:
    """A parent shows its children's rows. A child may have columns of its own besides."""
    target = subject.instance.key(parent)
    shape = subject.schemas.shape(target)
    shared = {column.key for column in shape.columns} if shape else set()
    keys = [key for column in child.columns if (key := subject.column_key(column.name)) in shared]
    _refer(facts, parent, (), subject)
    edge = _reported(subject.key, target, subject, PARTITION)
    _add_copy(facts, edge, [(key, key) for key in keys], Via.STAR)


def add_remote(facts: Facts, table: Relation, remote: Remote, subject: Subject) -> None:
    instance = Instance(remote.namespace, remote.dialect)
    there = Subject(instance, remote.table, subject.file, subject.schemas)
    if there.key == subject.key:
        return
    _refer(facts, remote.table, remote.columns, there)
    pairs = [
        (there.column_key(name), subject.column_key(column.name))
        for name, column in zip(remote.columns, table.columns, strict=True)
    ]
    edge = _reported(there.key, subject.key, subject, FOREIGN)
    _add_copy(facts, edge, pairs, Via.NAME)


def _reported(source: DatasetKey, target: DatasetKey, subject: Subject, why: str) -> DatasetEdge:
    return DatasetEdge(source, target, learnt=Learnt.REPORTED, file=subject.file, reason=why)


def _add_copy(facts: Facts, edge: DatasetEdge, columns: list[tuple[str, str]], via: Via) -> None:
    facts.dataset_edges.append(edge._replace(coverage=Coverage.TRACED) if columns else edge)
    facts.column_edges += [
        ColumnEdge(
            *(edge.source, source_column, edge.target, target_column, Subtype.IDENTITY),
            via=via,
            learnt=edge.learnt,
            file=edge.file,
            reason=edge.reason,
        )
        for source_column, target_column in columns
    ]


def _refer(facts: Facts, table: Name, columns: Iterable[str], subject: Subject) -> None:
    """Each end of an edge needs a claim."""
    new = subject.reference(table)
    at = next((i for i, each in enumerate(facts.datasets) if each.key == new.key), None)
    claim = new if at is None else facts.datasets.pop(at)
    known = {column.key for column in claim.columns}
    used = (Column(subject.column_key(name), name, standing=Standing.USED) for name in columns)
    added = (column for column in used if column.key not in known)
    facts.datasets.append(structs.replace(claim, columns=(*claim.columns, *added)))
