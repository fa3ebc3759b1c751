"""Tags for a terminal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from rich.text import Text

from lineal.model.phrases import counted
from lineal.render.pieces import (
    BLANK,
    Lines,
    evidence,
    heading,
    more_in_json,
    name,
    place,
    table,
    text,
)

if TYPE_CHECKING:
    from lineal.governance.gaps import Gap
    from lineal.governance.tags import records
    from lineal.governance.tags.checking import TagCheck
    from lineal.graph.tags.carrying import Carried
    from lineal.model.tags import TagViolation

_DEEPEST_INDENT, _MOST_GAPS, _MOST_VIOLATIONS = 72, 10, 200


def tagged_lines(result: records.Tagged) -> Lines:
    nodes = result.nodes
    if not nodes:
        close = result.similar and f" Did you mean {', '.join(result.similar)}?"
        yield text(f"Nothing carries {result.tag}.", close or " `lineal tags` lists the tags.")
    else:
        columns = [node for node in nodes if node.column]
        datasets = counted(len({node.id for node in nodes}), "dataset")
        masked = sum(node.masked for node in columns)
        totals = f"{counted(len(columns), 'column')} in {datasets}, {masked:,} masked"
        yield from (text((result.tag, "bold"), f" is on {totals}"), BLANK)
        yield from _trees(result)
    yield from _possible(result)
    yield from _stops(result.stopped)
    yield from _gaps([gap for gap in result.gaps if gap.kind != "no-column-lineage"])


def _trees(result: records.Tagged) -> Iterator[Text]:
    """Each under the place that it has the tag from."""
    children: dict[int | None, list[int]] = defaultdict(list)
    for index, node in enumerate(result.nodes):
        children[node.parent].append(index)
    stack = [(index, "", "") for index in reversed(children[None])]
    while stack:
        index, branch, indent = stack.pop()
        node, below = result.nodes[index], children[index]
        how = None if node.via is None else evidence(result.edges[node.via])
        yield text((branch, "dim"), _label(node, result.tag), how and "  ", how)
        for child in reversed(below):
            own, onward = ("└─ ", "   ") if child == below[-1] else ("├─ ", "│  ")
            stack.append((child, indent + own, (indent + onward)[:_DEEPEST_INDENT]))


def _label(node: records.TaggedNode, asked: str) -> Text:
    return text(
        name(node.name, node.column),
        (f" [{node.kind}]", "magenta") if node.kind not in ("table", "view") else None,
        (f"  #{node.tag}", "magenta") if node.tag != asked and not node.inherited else None,
        ("  masked", "green") if node.masked else None,
        node.reason and (f"  overridden: {node.reason}", "italic"),
    )


def _possible(result: records.Tagged) -> Lines:
    every, firsts = [*result.nodes, *result.possible], dict[str, "records.TaggedNode"]()
    for node in result.possible:
        firsts.setdefault(node.id, node)
    if firsts:
        yield from heading("Without column lineage, it may also be in", len(firsts))
    for node in firsts.values():
        parent = None if node.parent is None else every[node.parent]
        source = text(("  from ", "dim"), name(parent.name)) if parent else None
        yield text("  ", name(node.name), (f" [{node.kind}]", "magenta"), source)


def _stops(stopped: Sequence[records.Stop]) -> Lines:
    if stopped:
        yield from heading("Stopped", len(stopped))
    for stop in stopped:
        yield text("  ", name(stop.name, stop.column), f"  {stop.tag}: {stop.reason}")


def _gaps(gaps: Sequence[Gap]) -> Lines:
    if gaps:
        yield from heading("Gaps that could hide more", len(gaps))
    for gap in gaps[:_MOST_GAPS]:
        where = place(gap.file, gap.line)
        yield text("  ", where and (f"{where}  ", "bold"), (gap.kind, "yellow"), f"  {gap.message}")
    yield from more_in_json(len(gaps) - _MOST_GAPS)


def all_tags_lines(result: records.AllTags) -> Lines:
    if not result.tags:
        yield text("Nothing is tagged. `lineal tags --suggest` looks for personal data.")
        return
    rows = [
        (
            text((each.tag, "bold")),
            *(f"{count:,}" for count in (each.stated, each.datasets, each.columns, each.masked)),
            f"{each.possible:,}" if each.possible else "",
            "" if each.travels else "a label, which is not inherited",
        )
        for each in sorted(result.tags, key=lambda each: not each.travels)
    ]
    yield table(["tag", "stated", "datasets", "columns", "masked", "may reach", ""], rows)


def carried_words(carried: Carried) -> str:
    notes = [
        "" if carried.certain else "possibly",
        "masked" * carried.masked,
        f"in {', '.join(carried.fields)}" * bool(carried.fields),
        f"from {carried.origin}" * carried.inherited,
    ]
    remark = " ".join(filter(None, notes))
    return f"{carried.tag} ({remark})" if remark else carried.tag


def tags_of_lines(result: records.TagsOf) -> Lines:
    rows = [
        (
            text((each.column, "bold") if each.column else ("(the dataset)", "dim")),
            tag.tag,
            f"{'' if tag.certain else 'possibly '}{'masked' if tag.masked else 'clear'}",
            ", ".join(tag.fields),
            tag.origin if tag.inherited else "stated here",
            tag.reason,
        )
        for each in result.columns
        for tag in each.tags
    ]
    yield text(name(result.name), None if rows else " has no tags there.")
    if rows:
        yield table(["column", "tag", "state", "fields", "from", "overridden because"], rows)
    yield from _stops(result.stopped)


def suggestion_lines(result: records.TagSuggestions) -> Lines:
    if not result.suggestions:
        yield text("No untagged column looks like personal data, by its name and type.")
        return
    count = counted(len(result.suggestions), "column")
    yield from (text(f"{count} may hold personal data. Nothing has been tagged."), BLANK)
    for each in result.suggestions:
        yield text(name(each.name, each.column), each.type and f"  {each.type}", f"  {each.reason}")
        yield text((f"  {each.command}", "dim"))
    yield from (BLANK, text("To dismiss one, add --stop --reason ... to its command."))


def check_lines(result: TagCheck) -> Lines:
    if not result.rules:
        yield text("There are no rules. Put `tag_rules` in lineal.yml, and run `lineal scan`.")
        return
    verdict = ("Passed", "bold green") if result.passed else ("Failed", "bold red")
    failing = counted(sum(each.fails for each in result.violations), "violation")
    yield text(verdict, f": {failing} of {counted(len(result.rules), 'rule')}")
    yield from violation_lines("Violations", result.violations, _MOST_VIOLATIONS)
    if result.notes:
        yield from (BLANK, *(text((note, "yellow")) for note in result.notes))
    yield from _gaps(result.gaps)


def violation_lines(title: str, violations: Sequence[TagViolation], most: int) -> Lines:
    failing = [each for each in violations if each.fails]
    doubted = [each for each in violations if not each.fails]
    for words, own in (title, failing), ("Not ruled out, for want of column lineage", doubted):
        if own:
            yield from heading(words, len(own))
        for each in own[:most]:
            where, style = place(each.file, each.line), "red" if each.fails else "yellow"
            yield text(
                "  ",
                name(each.name, each.column),
                (f"  {each.message}", style),
                where and (f"  {where}", "dim"),
            )
            if each.path[1:]:
                yield text((f"    {' → '.join(each.path)}", "cyan"))
        yield from more_in_json(len(own) - most)
