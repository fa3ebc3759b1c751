"""Resolves a shape's text, and puts the result under the names that its tables have today."""

import re
from collections.abc import Callable

from msgspec import structs

from lineal.model.datasets import Authority, Column, Dataset, Derivation, Standing
from lineal.model.edges import ColumnEdge, Coverage, DatasetEdge, Learnt, Subtype, Via
from lineal.model.facts import Facts
from lineal.model.jobs import ANY_COLUMN, Use
from lineal.model.names import DatasetKey
from lineal.model.problems import Code, Problem
from lineal.model.queries import QueryShape, Stated
from lineal.schemas.view import SchemaView
from lineal.sources.history.meant_tables import MeantTables
from lineal.sources.history.shaping import settings_of
from lineal.sql.inputs import Text
from lineal.sql.naming import UNKNOWN_MARK
from lineal.sql.resolve import resolve_logged

# Stands for the rows that a query returns.
RESULT = DatasetKey("(result)", "result")
_PLACEHOLDER = re.compile(r"'(?:[^']|'')*'|\?(?![|&]|\s*')")
_DYNAMIC = re.compile(r"\bexecute\b", re.IGNORECASE)
_TO_CLIENT = re.compile(
    r"copy\s*(?:\((.*)\)|([^(]+?)\s*(?:\(([^()]*)\))?)\s*\bto\s+stdout\b.*", re.I | re.DOTALL
)
_TRUNCATED_HINT = "Raise the system's limit on logged text, or scan the code that ran it."


def parsed_facts(shape: QueryShape, file: str, tables: MeantTables) -> Facts:
    facts = Facts()
    if shape.truncated:
        message = "The system cut this query's text short, so its columns are not known."
        facts.problems.append(Problem(Code.TRUNCATED_SQL, message, _TRUNCATED_HINT, file, 1))
    elif shape.text:
        facts = _resolved(shape, file, tables, _with_unknown_strings)
        if facts.failures:
            # Some clauses take a number but no placeholder.
            retried = _resolved(shape, file, tables, _with_numbers)
            facts = retried if retried.failures < facts.failures else facts
    if shape.truncated and not shape.stated:
        facts = _only_tables(_resolved(shape, file, tables, _without_last_word), facts.problems)
    facts = _translated(facts, tables)
    is_whole = shape.text and not (shape.truncated or facts.failures)
    return (
        _with_stated(facts, shape.stated, file, tables) if shape.stated and not is_whole else facts
    )


def _resolved(
    shape: QueryShape, file: str, tables: MeantTables, written: Callable[[str], str]
) -> Facts:
    prelude = [Text(f"{file}, earlier", written(text)) for text in shape.prelude]
    texts = [*prelude, Text(file, written(_as_query(shape.text)))]
    return resolve_logged(texts, settings_of(shape), SchemaView(tables.answer), RESULT)


def _as_query(text: str) -> str:
    """COPY TO STDOUT, as pg_dump and psql's \\copy send it, returns rows as a query does."""
    if (found := _TO_CLIENT.fullmatch(text)) is None:
        return text
    query, table, columns = found.groups()
    return query or f"SELECT {columns or '*'} FROM {table}"


def _with_unknown_strings(text: str) -> str:
    """Dynamic SQL may have made a name of one."""
    return text.replace("'?'", f"'{UNKNOWN_MARK}'") if _DYNAMIC.search(text) else text


def _with_numbers(text: str) -> str:
    return _PLACEHOLDER.sub(lambda found: "1" if found[0] == "?" else found[0], text)


def _without_last_word(text: str) -> str:
    """It may be half a name."""
    return text.rsplit(None, 1)[0] if text else text


def _only_tables(facts: Facts, problems: list[Problem]) -> Facts:
    targets = {edge.target for edge in facts.dataset_edges}
    datasets = [
        Dataset(d.key, d.name, d.kind, platform=d.platform, partial=d.key in targets)
        for d in facts.datasets
    ]
    edges = [edge._replace(coverage=Coverage.UNKNOWN) for edge in facts.dataset_edges]
    about = next(iter(targets), None)
    return Facts(datasets, edges, problems=[each._replace(dataset=about) for each in problems])


def _translated(facts: Facts, tables: MeantTables) -> Facts:
    meant = tables.meant

    def learnt(edge: ColumnEdge | DatasetEdge, is_star: bool = False) -> Learnt:
        """The columns that a star stood for when it ran are in no log."""
        is_guess = is_star or not tables.guessed.isdisjoint(
            (meant(edge.source), meant(edge.target))
        )
        return Learnt.INFERRED if is_guess else edge.learnt

    facts.datasets = [_observed(claim, tables) for claim in facts.datasets]
    facts.dataset_edges = [
        e._replace(source=meant(e.source), target=meant(e.target), learnt=learnt(e))
        for e in facts.dataset_edges
    ]
    facts.column_edges = [
        e._replace(
            source=meant(e.source),
            source_column=tables.column(e.source, e.source_column),
            target=meant(e.target),
            target_column=tables.column(e.target, e.target_column),
            learnt=learnt(e, e.via is not Via.NAME),
        )
        for e in facts.column_edges
    ]
    facts.uses = [
        use._replace(dataset=meant(use.dataset), column=tables.column(use.dataset, use.column))
        for use in facts.uses
    ]
    facts.problems = [p._replace(dataset=p.dataset and meant(p.dataset)) for p in facts.problems]
    return facts


def _observed(claim: Dataset, tables: MeantTables) -> Dataset:
    key = tables.meant(claim.key)
    return structs.replace(
        claim,
        key=key,
        name=tables.stated_names.get(key) or (claim.name if key == claim.key else key.name),
        authority=min(claim.authority, Authority.OBSERVED),
        passes=tuple(map(tables.meant, claim.passes)),
    )


def _with_stated(facts: Facts, stated: Stated, file: str, tables: MeantTables) -> Facts:
    """In place of what the text gave, which is not whole."""
    columns: dict[DatasetKey, dict[str, Column]] = {}

    def place(table: tuple[str, ...], name: str, is_made: bool = False) -> tuple[DatasetKey, str]:
        key, column = tables.meant(tables.stated_key(table)), tables.column_key(name)
        own = columns.setdefault(key, {})
        if name and (is_made or column not in own):
            derivation = Derivation.DERIVED if is_made else Derivation.SOURCE
            own[column] = Column(column, name, "", Standing.USED, derivation)
        return key, column

    uses = [
        Use("job", "", *place(access.table, name), writes)
        for accesses, writes in ((stated.reads, False), (stated.writes, True))
        for access in accesses
        for name in ("", *access.columns)
    ]
    uses += [
        Use("job", "", place(a.table, "")[0], ANY_COLUMN) for a in stated.reads if not a.columns
    ]
    edges = [
        ColumnEdge(
            *place(edge.source, edge.source_column),
            *place(edge.target, edge.target_column, is_made=True),
            Subtype.UNKNOWN,
            learnt=Learnt.REPORTED,
            file=file,
        )
        for edge in stated.edges
    ]
    read = dict.fromkeys([*(u.dataset for u in uses if not u.writes), *(e.source for e in edges)])
    written = dict.fromkeys([*(u.dataset for u in uses if u.writes), *(e.target for e in edges)])
    traced = {(edge.source, edge.target) for edge in edges}
    pairs = [(source, target) for source in read for target in written if source != target]
    links = [
        DatasetEdge(
            *pair,
            coverage=Coverage.TRACED if pair in traced else Coverage.UNKNOWN,
            learnt=Learnt.REPORTED,
            file=file,
        )
        for pair in pairs
        if pair in traced or len(written) == 1 or not traced
    ]
    datasets = [
        Dataset(
            key,
            tables.stated_names.get(key, key.name),
            platform=tables.platform,
            columns=tuple(own.values()),
        )
        for key, own in columns.items()
    ]
    about = next(iter(written), None)
    problems = [p._replace(dataset=about) for p in facts.problems if about and not edges]
    return Facts(datasets, links, edges, problems, uses=uses)
