"""The facts of a logged shape: what it touches and, if what it wrote has lasted, its edges."""

import re
from collections.abc import Iterator
from typing import TypeVar

import msgspec
from msgspec import structs

from lineal.model.datasets import Authority, Dataset, Derivation, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Learnt, Subtype
from lineal.model.facts import Definition, Facts
from lineal.model.jobs import ANY_COLUMN
from lineal.model.names import DatasetKey
from lineal.model.problems import READ_FAILURES, Code
from lineal.model.queries import QueryShape, Touch, TouchRole, Verb
from lineal.schemas.view import SchemaView
from lineal.sources.history.definitions import Logged, Trace
from lineal.sources.history.meant_tables import MeantTables
from lineal.sources.history.parsed_shapes import RESULT, parsed_facts
from lineal.sql.ordering import words_in

_Edge = TypeVar("_Edge", ColumnEdge, DatasetEdge)
_NOT_PARSED = (Verb.DROP, Verb.RENAME, Verb.SWAP, Verb.REFRESH)
_CHANGING_IN_PLACE = (Verb.UPDATE, Verb.DELETE, Verb.MERGE, Verb.ALTER, Verb.TRUNCATE)
_IMPOSSIBLE = (Code.UNKNOWN_COLUMN, Code.COLUMN_COUNT)
_HIDING_READS = READ_FAILURES | {Code.TRUNCATED_SQL}
_PLAIN_VIEW = re.compile(r"(?:create|alter)\s+(?:(?!materialized|table)\S+\s+){0,12}?view\s", re.I)
_RETURNING = re.compile(r"\breturning\b(.*)", re.I | re.DOTALL)
_COUNTED_REASON = "totals count this statement, but do not say whether it was committed"


def shape_facts(definition: Definition, schemas: SchemaView) -> Facts:
    logged = msgspec.convert(definition.content, Logged)
    shape, tables = logged.shape, MeantTables(logged, schemas)
    targets = [tables.meant(DatasetKey(shape.namespace, name)) for name in shape.act.targets]
    if shape.act.verb in _NOT_PARSED:
        return Facts(touches=[Touch(key, "", TouchRole.WRITE) for key in dict.fromkeys(targets)])
    file = f"query {definition.key[:8]}"
    facts = parsed_facts(shape, file, tables)
    if shape.act.verb is Verb.DEFINE:
        return Facts(routines=facts.routines if logged.trace is Trace.LASTING else [])
    if shape.unconfirmed and _cannot_have_run(facts, logged, tables):
        return Facts()
    if shape.unconfirmed and (
        unparsed := [p for p in facts.problems if p.code is Code.PARSE_ERROR]
    ):
        return Facts(problems=[problem._replace(dataset=None) for problem in unparsed])
    every = *_touches(facts, shape, targets), *_returned(shape, targets, tables)
    touches = [t for t in dict.fromkeys(every) if _is_table(t.dataset, tables)]
    if logged.trace is Trace.NONE:
        return Facts(touches=touches)
    if logged.trace is Trace.PASSING or not (
        shape.act.verb is Verb.CALL or _writes(facts, targets)
    ):
        read = {touch.dataset for touch in touches if touch.role is TouchRole.READ}
        there = {key for key in read if not tables.is_gone(key) and not tables.is_absent(key)}
        claims = [_as_used(d, schemas) for d in facts.datasets if d.key in there]
        problems = [p._replace(dataset=None) for p in facts.problems if p.code in _HIDING_READS]
        return Facts(claims, problems=problems, touches=touches)
    return _lasting(facts, logged, tables, touches)


def _writes(facts: Facts, targets: list[DatasetKey]) -> bool:
    edges = (edge for edge in facts.dataset_edges if edge.target != RESULT)
    return bool(targets) or any(edges) or any(use.writes for use in facts.uses)


def _is_table(key: DatasetKey, tables: MeantTables) -> bool:
    """A name that was built from a literal has lost it."""
    return key != RESULT and "?" not in key.name and not tables.is_system(key)


def _cannot_have_run(facts: Facts, logged: Logged, tables: MeantTables) -> bool:
    if logged.shape.act.verb in (Verb.CALL, Verb.ALTER):
        return False
    used = [d.key for d in facts.datasets if not d.authority and _is_table(d.key, tables)]
    absent = any(tables.is_absent(key) and not tables.is_gone(key) for key in used)
    return absent or any(problem.code in _IMPOSSIBLE for problem in facts.problems)


def _touches(facts: Facts, shape: QueryShape, targets: list[DatasetKey]) -> Iterator[Touch]:
    own = words_in(shape.text) if shape.prelude and shape.act.verb is not Verb.CALL else None
    changed = set(targets) if shape.act.verb in _CHANGING_IN_PLACE else set()
    for touch in () if _defines_view(shape) else reads_in(facts):
        # What a temporary table holds was read by the statement that filled it.
        if touch.dataset not in changed and (own is None or touch.dataset.leaf in own):
            yield touch
    yield from (Touch(key, "", TouchRole.WRITE) for key in targets)
    for link in facts.dataset_edges:
        yield Touch(link.target, "", TouchRole.WRITE, link.job)
    for edge in facts.column_edges:
        yield Touch(edge.target, edge.target_column, TouchRole.WRITE, edge.job)
    for use in facts.uses:
        if use.writes:
            yield Touch(use.dataset, use.column, TouchRole.WRITE)


def _returned(shape: QueryShape, targets: list[DatasetKey], tables: MeantTables) -> Iterator[Touch]:
    """A change that returns its rows has read them."""
    if shape.act.verb in _CHANGING_IN_PLACE and (found := _RETURNING.search(shape.text)):
        for key in targets:
            named = (word for word in sorted(words_in(found[1])) if tables.has_column(key, word))
            for column in ("", *([ANY_COLUMN] if "*" in found[1] else named)):
                yield Touch(key, column, TouchRole.READ)


def _defines_view(shape: QueryShape) -> bool:
    """That reads no row."""
    return shape.act.verb is not Verb.TEMPORARY and _PLAIN_VIEW.match(shape.text) is not None


def reads_in(facts: Facts) -> Iterator[Touch]:
    for link in facts.dataset_edges:
        yield Touch(link.source, "", TouchRole.READ)
        if link.coverage is Coverage.UNKNOWN:
            yield Touch(link.source, ANY_COLUMN, TouchRole.READ)
    for claim in facts.datasets:
        yield from (Touch(passed, ANY_COLUMN, TouchRole.READ) for passed in claim.passes)
    for edge in facts.column_edges:
        yield Touch(edge.source, "", TouchRole.READ)
        yield Touch(edge.source, edge.source_column, TouchRole.READ)
        if edge.subtype is Subtype.JOIN:
            yield Touch(edge.source, edge.source_column, TouchRole.JOIN, edge.expression)
    for use in facts.uses:
        if not use.writes:
            yield Touch(use.dataset, use.column, TouchRole.READ)


def _as_used(claim: Dataset, schemas: SchemaView) -> Dataset:
    """A column that an old query named, and that is gone now, is nobody's problem."""
    shape = schemas.shape(claim.key)
    used = [c for c in claim.columns if c.standing is Standing.USED]
    columns = [structs.replace(c, derivation=Derivation.SOURCE) for c in used]
    known = () if shape is not None and not shape.open else tuple(columns)
    return Dataset(claim.key, claim.name, claim.kind, platform=claim.platform, columns=known)


def _lasting(facts: Facts, logged: Logged, tables: MeantTables, touches: list[Touch]) -> Facts:
    def is_kept(key: DatasetKey) -> bool:
        return _is_table(key, tables) and not (logged.is_counted and tables.is_absent(key))

    def labelled(edge: _Edge) -> _Edge:
        edge = edge._replace(job=edge.job or logged.job)
        doubted = edge._replace(learnt=Learnt.INFERRED, reason=_COUNTED_REASON)
        return doubted if logged.is_counted else edge

    links = [e for e in facts.dataset_edges if is_kept(e.source) and is_kept(e.target)]
    edges = [
        labelled(edge)
        for edge in facts.column_edges
        if is_kept(edge.source)
        and is_kept(edge.target)
        and tables.has_column(edge.source, edge.source_column)
        and tables.has_column(edge.target, edge.target_column)
    ]
    claims = [_claim(claim, tables) for claim in facts.datasets if is_kept(claim.key)]
    problems = [
        problem
        for problem in facts.problems
        if (problem.dataset is None or is_kept(problem.dataset))
        and problem.code is not Code.UNKNOWN_COLUMN
    ]
    links = [labelled(edge) for edge in links if edge.source != edge.target]
    return Facts(_united(claims), links, list(dict.fromkeys(edges)), problems, touches=touches)


def _claim(claim: Dataset, tables: MeantTables) -> Dataset:
    """What looks constant is mostly a value that an application sent."""
    columns = tuple(
        structs.replace(c, derivation=Derivation.SOURCE)
        if c.derivation is Derivation.CONSTANT and not claim.derived
        else c
        for c in claim.columns
        if tables.has_column(claim.key, c.key)
    )
    dropped = {"dropped": True} if tables.is_gone(claim.key) else {}
    return structs.replace(claim, columns=columns, attributes=claim.attributes | dropped)


def _united(claims: list[Dataset]) -> list[Dataset]:
    """After a rename, two of a statement's names can be one table."""
    ranked = sorted(claims, key=lambda claim: claim.authority > Authority.REFERENCE)
    return list({claim.key: claim for claim in ranked}.values())
