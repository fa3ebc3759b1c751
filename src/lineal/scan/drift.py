"""A live catalog outranks other origins on a dataset's columns and a view's text."""

from collections.abc import Callable, Collection, Iterator
from functools import cache

from lineal.model.datasets import Authority, Dataset, Feed, Standing
from lineal.model.edges import ColumnEdge, DatasetEdge, Effect, Learnt, Subtype
from lineal.model.facts import Facts
from lineal.model.names import DatasetKey
from lineal.model.phrases import some_of
from lineal.model.problems import Code, Problem
from lineal.schemas.view import Live, SchemaView

_MOST_NAMES = 4
_HINT = "The database's version is shown. Deploy the code, or bring it up to date, and scan both."

_Edge = ColumnEdge | DatasetEdge
_NameOf = Callable[[DatasetKey], str]


def yield_to_live(facts: Facts, schemas: SchemaView) -> Facts:
    """Drops the edges into a live view that it does not have, and reports code that differs."""
    for claim in _rivals(facts):
        if (live := schemas.live(claim.key)) is None:
            continue
        differences = list(_column_differences(claim, live))
        if live.feeds is not None:
            differences += _settle_edges(facts, claim, live.feeds, schemas)
        is_code = claim.authority is Authority.CODE and "dropped" not in claim.attributes
        if is_code and differences:
            message = f"{live.name} differs from the database: {'; '.join(differences)}."
            place = claim.file, claim.line, 0
            facts.problems.append(Problem(Code.DRIFT, message, _HINT, *place, claim.key))
    return facts


def _rivals(facts: Facts) -> list[Dataset]:
    """The claims that say how a dataset is made. To insert through a view says nothing of it."""
    if any(claim.authority is Authority.LIVE_CATALOG for claim in facts.datasets):
        return []
    reported = {edge.target for edge in facts.dataset_edges if edge.learnt is Learnt.REPORTED}
    return [
        claim
        for claim in facts.datasets
        if (claim.authority is Authority.CODE or claim.derived or claim.key in reported)
        and not claim.curated
    ]


def _column_differences(claim: Dataset, live: Live) -> Iterator[str]:
    if not live.columns:
        return
    altered = {key.lower() for key in live.altered}
    own = {c.name.lower(): c.name for c in claim.columns if c.standing is Standing.DECLARED}
    real = {column.name.lower(): column.name for column in live.columns}
    if extra := [name for key, name in own.items() if key not in real and key not in altered]:
        yield f"only the code has the column {some_of(extra, _MOST_NAMES)}"
    missing = [name for key, name in real.items() if key not in own and key not in altered]
    if missing and not claim.open:
        yield f"only the database has the column {some_of(missing, _MOST_NAMES)}"


def _settle_edges(
    facts: Facts, claim: Dataset, feeds: Collection[Feed], schemas: SchemaView
) -> list[str]:
    """Gives the differences. In place of an ephemeral model, a live view reads what that reads."""
    name_of = cache(lambda key: (live.key if (live := schemas.live(key)) else key).name)
    real = {_folded(feed) for feed in feeds}
    edges: list[_Edge] = [*facts.dataset_edges, *facts.column_edges]
    into = [edge for edge in edges if edge.target == claim.key]
    pasted = set(filter(schemas.is_ephemeral, {edge.source for edge in into}))
    own = {e: _feed_of(e, name_of) for e in into if not (e.source in pasted or _is_declared(e))}
    wrong = {edge for edge, feed in own.items() if _folded(feed) not in real}
    _drop(facts, wrong)
    differences = []
    if extra := _described({own[edge] for edge in wrong}):
        differences.append(f"only in the code it reads {extra}")
    is_whole = not (claim.partial or claim.open or pasted)
    has = {_folded(_feed_of(edge, name_of)) for edge in into}
    if is_whole and (missing := _described({feed for feed in feeds if _folded(feed) not in has})):
        differences.append(f"only in the database it reads {missing}")
    return differences


def _is_declared(edge: _Edge) -> bool:
    """A dbt model can wait for another that it does not read."""
    only_waits = isinstance(edge, DatasetEdge) and edge.effect is Effect.MENTION
    return edge.learnt is Learnt.MANUAL or (edge.learnt is Learnt.DECLARED and only_waits)


def _feed_of(edge: _Edge, name_of: _NameOf) -> Feed:
    if isinstance(edge, DatasetEdge) or edge.subtype is Subtype.MENTION:
        return Feed(name_of(edge.source))
    return Feed(name_of(edge.source), edge.source_column, edge.target_column)


def _folded(feed: Feed) -> tuple[str, ...]:
    """Code in no dialect folds names that its database keeps."""
    return tuple(part.lower() for part in feed)


def _drop(facts: Facts, wrong: Collection[_Edge]) -> None:
    """With them go the tables that nothing else here names."""
    if not wrong:
        return
    facts.dataset_edges = [edge for edge in facts.dataset_edges if edge not in wrong]
    facts.column_edges = [edge for edge in facts.column_edges if edge not in wrong]
    edges: list[_Edge] = [*facts.dataset_edges, *facts.column_edges]
    named = {end for edge in edges for end in (edge.source, edge.target)}
    named.update(use.dataset for use in facts.uses)
    named.update(touch.dataset for touch in facts.touches)
    named.update(problem.dataset for problem in facts.problems if problem.dataset)
    unnamed = {edge.source for edge in wrong} - named
    facts.datasets = [
        claim
        for claim in facts.datasets
        if claim.key not in unnamed
        or claim.authority
        or claim.alterations
        or claim.ties
        or claim.fate
    ]


def _described(feeds: Collection[Feed]) -> str:
    """A whole table stands for its columns."""
    tables = {feed.source for feed in feeds if not feed.source_column}
    columns = {
        f"{feed.source}.{feed.source_column} for {feed.target_column or 'its rows'}"
        for feed in feeds
        if feed.source not in tables
    }
    return some_of([*sorted(tables), *sorted(columns)], _MOST_NAMES)
