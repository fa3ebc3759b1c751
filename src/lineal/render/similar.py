"""Pipelines that resemble a given one."""

from collections.abc import Iterator

from rich.console import RenderableType

from lineal.changes.similar.records import Similar, SimilarMatch
from lineal.model.phrases import some_of
from lineal.render.pieces import BLANK, name, problem_lines, text

_NAMED = 6


def similar_lines(found: Similar) -> Iterator[RenderableType]:
    if found.matches:
        yield text((f"{found.compared.capitalize()} like ", "bold"), name(found.name))
    else:
        yield text(f"No {found.compared} are like ", name(found.name), ".")
    for match in found.matches:
        yield BLANK
        score = (f"{match.score:>4.0%}  ", "bold")
        yield text(score, name(match.name), match.file and (f"  {match.file}", "dim"))
        yield from (text(f"      {reason}") for reason in match.reasons)
        if match.lacks:
            yield text((f"      Lacks {some_of(match.lacks, _NAMED)}.", "yellow"))
        yield text((f"      {_readers(match)}", "dim"))
    yield from problem_lines(found.problems)


def _readers(match: SimilarMatch) -> str:
    if not match.read_by:
        return "Nothing reads it."
    further = match.downstream - len(match.read_by)
    return f"Read by {some_of(match.read_by, _NAMED)}" + (
        f"; {further:,} further down." if further else "."
    )
