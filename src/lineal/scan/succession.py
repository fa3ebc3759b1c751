"""What a numbered file defines gives way to a later one that drops or replaces it."""

from msgspec import structs

from lineal.model.datasets import Authority, Dataset, Standing
from lineal.model.facts import Facts
from lineal.model.numbering import in_running_order, is_numbered, runs_before
from lineal.schemas.view import SchemaView, Successor


def yield_to_later(facts: Facts, schemas: SchemaView) -> Facts:
    for claim in list(facts.datasets):
        if (claim.authority is Authority.CODE or claim.alterations) and is_numbered(claim.file):
            later = [
                each for each in schemas.successors(claim.key) if runs_before(claim.file, each.file)
            ]
            if later and "dropped" not in claim.attributes:
                _follow(facts, claim, sorted(later, key=lambda each: in_running_order(each.file)))
    return facts


def _follow(facts: Facts, claim: Dataset, later: list[Successor]) -> None:
    fates = {each.fate for each in later}
    if later[-1].fate in ("dropped", "renamed"):
        _mark_dropped(facts, claim)
    # A renamed table still takes its columns from this definition.
    elif fates & {"dropped", "replaced"} and not fates & {"renamed", "restored"}:
        is_view = claim.kind == "view" or not claim.authority
        if (is_view or not later[-1].derived) and not _carries_data(facts, claim):
            _withdraw(facts, claim)


def _mark_dropped(facts: Facts, claim: Dataset) -> None:
    """Its edges stay, since data may have gone through it."""
    if claim.authority:
        dropped = structs.replace(claim, attributes=claim.attributes | {"dropped": True})
        facts.datasets = [dropped if each is claim else each for each in facts.datasets]
    if claim.kind == "view":
        facts.problems = [each for each in facts.problems if each.dataset != claim.key]


def _carries_data(facts: Facts, claim: Dataset) -> bool:
    """Whether this file fills it, or a table from it, as it would a work table."""
    views = {each.key for each in facts.datasets if each.kind == "view"}
    return any(claim.key in edge[:2] and edge.target not in views for edge in facts.dataset_edges)


def _withdraw(facts: Facts, claim: Dataset) -> None:
    """What else in the file names it now names its successor."""
    key = claim.key
    facts.dataset_edges = [edge for edge in facts.dataset_edges if edge.target != key]
    facts.column_edges = [edge for edge in facts.column_edges if edge.target != key]
    facts.problems = [problem for problem in facts.problems if problem.dataset != key]
    named = {edge.source_column for edge in facts.column_edges if edge.source == key}
    named.update(use.column for use in facts.uses if use.dataset == key)
    columns = [
        structs.replace(c, standing=Standing.ECHOED) for c in claim.columns if c.key in named
    ]
    mention = Dataset(key, claim.name, columns=tuple(columns))
    facts.datasets = [mention if each is claim else each for each in facts.datasets]
