"""Tools that find and describe data. A docstring is what an agent reads of a tool."""

import re
from collections import defaultdict
from contextlib import suppress
from typing import Annotated, Literal

from pydantic import Field

from lineal.api.client import Lineal
from lineal.graph.records import ColumnRecord
from lineal.graph.search import Hit
from lineal.graph.show import Details
from lineal.graph.tags.carrying import Carried
from lineal.mcp.bounds import Draft, Json
from lineal.mcp.parts import Limit, Name, Offset, brief, fields, formula, gap_rows, rows
from lineal.model.datasets import Dataset
from lineal.model.errors import NameLookupError
from lineal.model.marks import marks_of
from lineal.model.names import DatasetKey
from lineal.model.phrases import dotted, shortened
from lineal.model.virtual import NAMESPACE

_NOTES = ("purpose", "classification", "update_frequency", "handling", "reason", "formula", "url")
_FURTHER = "`trace` and `impact` list all that is upstream and downstream."
_LONGEST_SQL = 4_000
_WORDS_TRIED, _MOST_HITS = 8, 2_000
_WORD = re.compile(r"\w{3,}")
_FILLER = re.compile(
    "the|and|for|per|our|all|are|was|were|has|have|does|did|will|can|with|from|that|this|each"
    "|wh(at|ich|o|en|ere)|how|many|much|show|find|list|data|tables?|columns?"
)


def search(
    lineal: Lineal,
    query: Annotated[str, Field(description="A few words, or part of a name.", max_length=500)],
    only: Annotated[
        Literal["datasets", "columns"] | None, Field(description="Default: all.")
    ] = None,
    limit: Limit = 20,
    offset: Offset = 0,
) -> Draft:
    """Find tables, columns, dashboards and jobs by name, description or tag. Start here.

    Best matches come first. Prefer one that is marked certified or authoritative, avoid a
    deprecated one, and check your choice with `trust`.
    """
    found = lineal.search(query, limit=0 if only else offset + _MOST_HITS)
    exact = _of_kind(found.results, only)
    hits = exact or _of_kind(_with_some_words(lineal, query), only)
    results = [
        fields(hit, "name column kind marks tags") | {"description": brief(hit.description)}
        for hit in hits
    ]
    ids = defaultdict(set)
    for hit in hits:
        ids[hit.name].add(hit.id)
    for hit, row in zip(hits, results, strict=True):
        row["id"] = hit.id if len(ids[hit.name]) > 1 else None
    body: Json = {"results": results}
    if found.total > len(found.results):
        body["match"] = f"Only the best {len(found.results):,} are counted. More match."
    if not exact:
        body["match"] = "Nothing has every word. These have some." if hits else "Nothing matches."
        body["did_you_mean"] = found.suggestions
    return Draft(body, "results", limit, offset, "More words, or `only`, narrow the search.")


def _of_kind(hits: list[Hit], only: str | None) -> list[Hit]:
    if only is None:
        return hits
    return [hit for hit in hits if hit.kind != "job" and bool(hit.column) == (only == "columns")]


def _with_some_words(lineal: Lineal, query: str) -> list[Hit]:
    """Agents ask in questions. A dataset counts its columns' words too, and its name's twice."""
    words = [word for word in _WORD.findall(query.lower()) if not _FILLER.fullmatch(word)]
    stems = list(dict.fromkeys(word.removesuffix("s") for word in words))[:_WORDS_TRIED]
    hits: dict[tuple[str, str | None], Hit] = {}
    weights: dict[tuple[str, str | None], dict[str, int]] = defaultdict(dict)
    for stem in stems if len(query.split()) > 1 else ():
        for hit in lineal.search(stem, limit=_MOST_HITS).results:
            hits[hit.id, hit.column] = hit
            for column in (hit.column, None):
                name = column or hit.name.rpartition(".")[2]
                weights[hit.id, column][stem] = 2 if stem in name.lower() else 1

    def rank(hit: Hit) -> tuple[object, ...]:
        weight = sum(weights[hit.id, hit.column].values())
        is_endorsed = not {"certified", "authoritative"}.isdisjoint(hit.marks)
        return -weight, "deprecated" in hit.marks, not is_endorsed, bool(hit.column)

    return sorted(hits.values(), key=rank)


def show(lineal: Lineal, name: Name, limit: Limit = 100, offset: Offset = 0) -> Draft:
    """Describe a dataset or one column: what you need to write a query on it.

    Gives the description, owners, marks (certified, deprecated with its replacement, tier), the
    columns with their types and tags, such as pii inherited from upstream, the direct inputs and
    readers, tests and the last run. For a column, the expressions that make it. For a virtual
    dataset, its SQL.
    """
    found = lineal.show(name)
    node, run = found.dataset, next(iter(found.runs), None)
    key = DatasetKey(node.namespace, node.name)
    marks = marks_of(Dataset(key, node.name, tags=(*node.tags,), attributes=node.attributes))
    tags = defaultdict(list)
    for each in lineal.tags_of(node.id).columns:
        tags[each.column] = [*map(_tag, each.tags)]
    body: Json = {
        **fields(node, "name kind namespace platform description owners"),
        **{"marks": marks.labels, "mark_reasons": marks.reasons, "replacement": marks.replacement},
        **{note: _text(node.attributes, note) for note in _NOTES},
        "dropped": bool(node.attributes.get("dropped")),
        "tags": tags[None],
        "last_run": run and fields(run, "job state time error"),
        "tests": found.tests,
        "gaps": gap_rows(found.problems),
    }
    if column := found.column:
        body["column"] = _column(column, tags[column.name]) | {"description": column.description}
        body["column"] |= {note: _text(column.attributes, note) for note in _NOTES}
        return Draft(body | _column_neighbours(found), "upstream", limit, offset, _FURTHER)
    if node.namespace == NAMESPACE:
        body["virtual_sql"] = _virtual_sql(lineal, node.id)
    body["columns"] = [_column(each, tags[each.name]) for each in node.columns]
    body["upstream"] = list(dict.fromkeys(edge.source for edge in found.upstream))
    body["downstream"] = list(dict.fromkeys(edge.target for edge in found.downstream))
    return Draft(body, "columns", limit, offset, _FURTHER)


def _virtual_sql(lineal: Lineal, id: str) -> str | None:
    """A dropped one stays in the graph while another reads it."""
    with suppress(NameLookupError):
        return shortened(lineal.view(id).sql, _LONGEST_SQL)
    return None


def _text(attributes: dict[str, object], name: str) -> str:
    return str(attributes.get(name) or "")


def _column(column: ColumnRecord, tags: list[str]) -> Json:
    return fields(column, "name type") | {
        "description": brief(column.description),
        "tags": tags,
        "unresolved": column.lineage == "unresolved",
    }


def _tag(tag: Carried) -> str:
    how = ["possibly"] * (not tag.certain) + ["masked"] * tag.masked
    how += [f"inherited from {tag.origin}"] * tag.inherited
    return f"{tag.tag} ({', '.join(how)})" if how else tag.tag


def _column_neighbours(found: Details) -> Json:
    inputs = {(e.source, e.source_column, e.subtype, formula(e)): None for e in found.upstream}
    readers = (dotted(edge.target, edge.target_column) for edge in found.downstream)
    return {
        "upstream": [dict(zip(("name", "column", "how", "sql"), e, strict=True)) for e in inputs],
        "downstream": list(dict.fromkeys(readers)),
    }


def tagged(
    lineal: Lineal,
    tag: Annotated[str, Field(description="Such as pii.", min_length=1, max_length=200)],
    limit: Limit = 50,
    offset: Offset = 0,
) -> Draft:
    """List the columns and datasets that carry a tag such as pii, stated or inherited.

    `masked` ones hold only a hash of it. `possible` ones lie below missing column lineage.
    """
    found = lineal.tagged(tag)
    nodes = [
        fields(node, "name column inherited masked") | {"from": node.inherited and node.origin}
        for node in sorted(found.nodes, key=lambda node: node.depth)
    ]
    body = {"tag": found.tag, "nodes": nodes, "possible": rows(found.possible, "name column")}
    body |= {"similar_tags": found.similar, "gaps": gap_rows(found.gaps)}
    return Draft(body, "nodes", limit, offset, "`show` has the tags of one dataset.")
