"""Facts to table rows and back. Rows hold plain values, so that old and new compare."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import msgspec

from lineal.model.datasets import Column, Dataset, Derivation, NodeType, Standing
from lineal.model.edges import (
    ColumnEdge,
    Coverage,
    DatasetEdge,
    Effect,
    Learnt,
    Rejection,
    Reveals,
    Step,
    Subtype,
    Via,
)
from lineal.model.facts import Facts
from lineal.model.jobs import Job, Use
from lineal.model.names import DatasetKey, OriginId
from lineal.model.problems import Code, Problem
from lineal.model.queries import Touch, TouchRole
from lineal.store import schema
from lineal.store.schema import Versioned

Row = tuple[Any, ...]
NO_DATASET = 0

_encoder = msgspec.json.Encoder(order="deterministic")
_datasets = msgspec.json.Decoder(Dataset)
_steps = msgspec.json.Decoder(tuple[Step, ...])
# Calling an enum takes several times as long as a lookup.
_STANDINGS = {each.value: each for each in Standing}
_DERIVATIONS = {each.value: each for each in Derivation}
_SUBTYPES = {each.value: each for each in Subtype}
_REVEALS = {each.value: each for each in Reveals}
_VIAS = {each.value: each for each in Via}
_LEARNT = {each.value: each for each in Learnt}
_texts = msgspec.json.Decoder(tuple[str, ...])
_details = msgspec.json.Decoder(tuple[str, tuple[str, ...], dict[str, Any]])


def to_json(value: Any) -> str:
    return _encoder.encode(value).decode()


def fact_rows(
    facts: Facts, origin: int, name_id: Callable[[DatasetKey], int]
) -> Iterator[tuple[Versioned, list[Row]]]:
    yield schema.claims, [(origin, name_id(d.key), to_json(d)) for d in facts.datasets]
    yield (
        schema.dataset_edges,
        [
            (origin, name_id(e.source), name_id(e.target), *map(str, e[2:5]), *e[5:9])
            for e in facts.dataset_edges
        ],
    )
    yield schema.column_edges, [_column_edge_row(e, origin, name_id) for e in facts.column_edges]
    yield (
        schema.rejections,
        [
            (
                origin,
                name_id(r.source),
                r.source_column,
                name_id(r.target),
                r.target_column,
                r.reason,
            )
            for r in facts.rejections
        ],
    )
    yield (
        schema.problems,
        [
            (
                origin,
                str(p.code),
                _printable(p.message),
                *p[2:6],
                name_id(p.dataset) if p.dataset else NO_DATASET,
            )
            for p in facts.problems
        ],
    )
    yield (
        schema.jobs,
        [(origin, *j[:4], to_json(j.calls), *j[5:7], to_json(j.owners)) for j in facts.jobs],
    )
    yield schema.namespace_rules, [(origin, *rule) for rule in facts.namespace_rules]
    yield schema.uses, [(origin, u.user, u.name, name_id(u.dataset), *u[3:7]) for u in facts.uses]
    yield (
        schema.touches,
        [(origin, name_id(t.dataset), t.column, str(t.role), t.detail) for t in facts.touches],
    )
    yield schema.node_types, [(origin, t.name, t.icon, t.description) for t in facts.node_types]


def _printable(text: str) -> str:
    """PostgreSQL's text cannot hold NUL."""
    return text.replace("\0", " ")


def _column_edge_row(edge: ColumnEdge, origin: int, name_id: Callable[[DatasetKey], int]) -> Row:
    return (
        *(origin, name_id(edge.source), edge.source_column, name_id(edge.target)),
        *(edge.target_column, str(edge.subtype), edge.source_path, edge.target_path),
        *(str(edge.reveals), str(edge.via), str(edge.learnt), _printable(edge.expression)),
        *(edge.file, edge.line, edge.column, to_json(edge.steps) if edge.steps else ""),
        *(edge.job, edge.reason),
    )


def curated_words(attributes: dict[str, Any]) -> list[str]:
    return [str(attributes.get(name, "")) for name in ("purpose", "classification")]


def column_row(name_id: int, position: int, column: Column, missing: bool) -> Row:
    details = (column.description, column.tags, column.attributes)
    words = " ".join((column.description, *column.tags, *curated_words(column.attributes))).strip()
    return (
        *(name_id, position, column.key, column.name, column.type, str(column.standing)),
        *(str(column.derivation), missing, to_json(details) if any(details) else ""),
        *(column.name.lower(), _printable(words.lower())),
    )


def column_of(row: Sequence[Any]) -> Column:
    _, _, key, name, kind, standing, derivation, _, details = row[:9]
    rest = _details.decode(details) if details else ("", (), {})
    return Column(key, name, kind, _STANDINGS[standing], _DERIVATIONS[derivation], *rest)


def dataset_of(body: str) -> Dataset:
    return _datasets.decode(body)


class Decoder:
    """Turns rows into facts, given the names and origins that their ids stand for."""

    def __init__(
        self, key: Callable[[int], DatasetKey], origin: Callable[[int], OriginId | None]
    ) -> None:
        self._key = key
        self._origin = origin

    def column_edge(self, row: Sequence[Any]) -> ColumnEdge:
        origin, source, source_column, target, target_column, subtype, source_path = row[:7]
        target_path, reveals, via, learnt, expression, file, line, position, steps = row[7:16]
        return ColumnEdge(
            self._key(source),
            source_column,
            self._key(target),
            target_column,
            _SUBTYPES[subtype],
            source_path,
            target_path,
            _REVEALS[reveals],
            _VIAS[via],
            _LEARNT[learnt],
            expression,
            file,
            line,
            position,
            _steps.decode(steps) if steps else (),
            row[16],
            row[17],
            self._origin(origin),
        )

    def dataset_edge(self, row: Sequence[Any]) -> DatasetEdge:
        origin, source, target, effect, coverage, learnt, file, line, job, reason = row
        return DatasetEdge(
            self._key(source),
            self._key(target),
            Effect(effect),
            Coverage(coverage),
            Learnt(learnt),
            file,
            line,
            job,
            reason,
            self._origin(origin),
        )

    def rejection(self, row: Sequence[Any]) -> Rejection:
        _, source, source_column, target, target_column, reason = row
        return Rejection(self._key(source), source_column, self._key(target), target_column, reason)

    def problem(self, row: Sequence[Any]) -> Problem:
        origin, code, message, hint, file, line, position, name = row
        dataset = None if name == NO_DATASET else self._key(name)
        return Problem(
            Code(code), message, hint, file, line, position, dataset, self._origin(origin)
        )

    def job(self, row: Sequence[Any]) -> Job:
        origin, name, kind, file, line, calls, namespace, parent, owners = row
        return Job(
            *(name, kind, file, line, _texts.decode(calls)),
            *(namespace, parent, _texts.decode(owners), self._origin(origin)),
        )

    def use(self, row: Sequence[Any]) -> Use:
        origin, user, name, dataset, column, writes, file, line = row
        return Use(user, name, self._key(dataset), column, writes, file, line, self._origin(origin))

    def touch(self, row: Sequence[Any]) -> Touch:
        origin, dataset, column, role, detail = row
        return Touch(self._key(dataset), column, TouchRole(role), detail, self._origin(origin))

    def node_type(self, row: Sequence[Any]) -> NodeType:
        return NodeType(*row[1:])
