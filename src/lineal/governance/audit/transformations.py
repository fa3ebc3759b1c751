"""How each dataset on a figure's path is made, with the evidence."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache

from lineal.governance.audit.records import AuditTransformation
from lineal.governance.trust.origins import Ancestry
from lineal.graph.records import StepRecord
from lineal.graph.walk import Edge
from lineal.model.datasets import Column, Dataset
from lineal.model.edges import ColumnEdge, Effect, Learnt, Subtype
from lineal.model.facts import EVENTS_SOURCE
from lineal.model.names import DatasetKey, OriginId
from lineal.model.phrases import dotted
from lineal.model.queries import QUERIES_SOURCE
from lineal.sql.redaction import redacted

_NAME = r'(?:[\w*]+|"[^"]*"|`[^`]*`|\[[^\]]*\])'
_ONLY_A_NAME = re.compile(rf"(?:{_NAME}(?:\.{_NAME})*(?:\s+(?:as\s+)?{_NAME})?)?", re.IGNORECASE)
_OPERATOR = re.compile(r"[-+*/%]|\b(?:and|or|not)\b", re.IGNORECASE)
_PLACEHOLDER = re.compile(r"\W*(n/?a|none|null|tb[acd]|to.?do|fixme|unknown|)\W*", re.IGNORECASE)
_KINDS = list(Subtype)


def strength(effect: str) -> int:
    return -list(Effect).index(Effect(effect))


def noted(subject: Dataset | Column, *keys: str) -> str | None:
    """What curation says under one of these keys, else dbt's `meta`."""
    meta = subject.attributes.get("meta")
    places = subject.attributes, meta if isinstance(meta, dict) else {}
    values = (place.get(key) for key in keys for place in places)
    return next((v.strip() for v in values if isinstance(v, str) and v.strip()), None)


def purpose_of(subject: Dataset | Column) -> str | None:
    said = noted(subject, "reason"), noted(subject, "purpose"), subject.description.strip()
    return next((each for each in said if each and not _PLACEHOLDER.fullmatch(each)), None)


class Transformations:
    def __init__(self, ancestry: Ancestry) -> None:
        self._ancestry = ancestry
        self._is_curation = cache(self._read_by_curation)
        self._edges: dict[DatasetKey, dict[Edge, Effect]] = {
            key: {m.edge: m.end.effect for m in sorted(moves, key=lambda m: strength(m.end.effect))}
            for key, moves in ancestry.moves.items()
        }
        if ancestry.found.column is None:
            for edge in ancestry.snapshot.column_edges("target", ancestry.spots):
                if edge.subtype is not Subtype.MENTION:
                    effect = ancestry.spots[edge.target][0].effect
                    self._edges[edge.target][edge] = effect if edge.target_column else Effect.ROWS

    def of(self, key: DatasetKey) -> list[AuditTransformation]:
        """One for each expression, with all that it reads. Values come before rows."""
        found: dict[object, AuditTransformation] = {}
        for edge in sorted(_telling(self._edges[key]), key=_order):
            new = self._record(edge)
            said = new.inputs[0] if new.kind == Subtype.IDENTITY else new.expression or ""
            same = new.column, new.kind, new.stated, _meaning(said)
            _absorb(found.setdefault(same, new), new)
        return sorted(found.values(), key=lambda each: -strength(each.effect))

    def _record(self, edge: Edge) -> AuditTransformation:
        namer = self._ancestry.namer
        told = namer.edge(edge, steps=True)
        column = isinstance(edge, ColumnEdge) and namer.column_fact(edge.target, edge.target_column)
        steps = [
            StepRecord(step.name, redacted(step.expression), step.line)
            for step in told.steps or ()
            if not _ONLY_A_NAME.fullmatch(step.expression.rstrip("; "))
        ]
        is_logged = edge.origin is not None and edge.origin.source == QUERIES_SOURCE
        return AuditTransformation(
            *(told.target_column, told.subtype, self._edges[edge.target][edge]),
            expression=told.expression and redacted(told.expression),
            inputs=[dotted(told.source, told.source_column)],
            file=told.file,
            line=told.line,
            learnt="logged" if is_logged else told.learnt,
            job=told.job,
            purpose=told.reason or (purpose_of(column) if column else None),
            stated=edge.learnt is Learnt.MANUAL
            or (edge.learnt is Learnt.DECLARED and self._is_curation(edge.origin)),
            steps=steps,
        )

    def _read_by_curation(self, origin: OriginId | None) -> bool:
        found = self._ancestry.snapshot.definitions(*origin) if origin else []
        return any(definition.reader == "curation" for definition in found)


def _telling(edges: Iterable[Edge]) -> Iterator[Edge]:
    """Table lineage adds nothing to its own origin's columns, nor an event to code."""
    by_source = defaultdict(list)
    for edge in edges:
        by_source[edge.source].append(edge)
    for own in by_source.values():
        traced = [edge for edge in own if isinstance(edge, ColumnEdge)]
        written = {edge[:5] for edge in traced if edge.expression}
        origins = {edge.origin for edge in traced}
        for edge in own:
            if isinstance(edge, ColumnEdge):
                if edge.expression or edge.learnt is not Learnt.REPORTED or edge[:5] not in written:
                    yield edge
            elif edge.origin not in origins and not (traced and _is_reported(edge)):
                yield edge


def _is_reported(edge: Edge) -> bool:
    return edge.origin is not None and edge.origin.source == EVENTS_SOURCE


def _order(edge: Edge) -> tuple[object, ...]:
    """An author's file comes before a database's or a log's copy of it."""
    is_copy = not edge.file or "#" in edge.file or _is_reported(edge)
    if isinstance(edge, ColumnEdge):
        kind = 0 if edge.target_column else _KINDS.index(edge.subtype)
        return kind, is_copy, edge.file, edge.line, edge.column, edge[:5]
    return len(_KINDS), is_copy, edge.file, edge.line, 0, edge[:2]


def _meaning(expression: str) -> str:
    """A database gives a view back with other spacing, case and brackets."""
    ignored = r'[\s";`]' if len(_OPERATOR.findall(expression)) > 1 else r'[\s";`()]'
    parts = expression.split("'")
    parts[::2] = [re.sub(ignored, "", part.lower()) for part in parts[::2]]
    return "'".join(parts)


def _absorb(kept: AuditTransformation, new: AuditTransformation) -> None:
    kept.inputs += [name for name in new.inputs if name not in kept.inputs]
    kept.effect = max(kept.effect, new.effect, key=strength)
    kept.purpose = kept.purpose or new.purpose
    known = {_meaning(step.expression) for step in kept.steps}
    kept.steps += [step for step in new.steps if _meaning(step.expression) not in known]
    place = new.file or new.job
    if place and place != (kept.file or kept.job) and place not in kept.also:
        kept.also.append(place)
