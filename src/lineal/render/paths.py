"""impact, trace and path for a terminal."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from lineal.graph.affected_readers import AffectedReader
from lineal.graph.reach import Impact, Reached, Route, Trace
from lineal.graph.records import EdgeRecord
from lineal.model.phrases import counted
from lineal.render import pieces
from lineal.render.pieces import BLANK, effect, heading, moment, name, table, text

# Past this, indenting further would leave no room for the text.
_DEEPEST_INDENT = 24
_SECTIONS = {
    "values": ("Values come from", "Values change in"),
    "unknown": ("Without column lineage, it may come from", "Without column lineage, it may reach"),
    "rows": ("Rows are decided by", "Rows change in"),
    "mention": ("Named without effect", "Named without effect in"),
    "dropped": ("", "Dropped with it, through a star"),
    "breaks": ("", "Breaks"),
    "stale": ("", "Left stale"),
}


def trace_lines(result: Trace) -> Iterator[RenderableType]:
    yield from _trees(result, "Trace of ", downstream=False)
    yield from _ending(result, "Nothing feeds it: it is a source, or a constant.")


def impact_lines(result: Impact) -> Iterator[RenderableType]:
    yield from _trees(result, "Impact of dropping " if result.drop else "Impact of changing ", True)
    yield from _ending(result, "Nothing is built from it.")
    if result.jobs:
        yield from heading("Jobs", len(result.jobs))
        yield table(["", ""], [(job.name, text((job.file or "", "dim"))) for job in result.jobs])
    if result.tests:
        yield from heading(
            "Tests that would fail" if result.drop else "Tests that may fail", len(result.tests)
        )
        for test in result.tests:
            yield text(
                f"  {test.name}  ",
                name(test.dataset, test.column),
                "  ",
                effect(test.effect),
                (f"  {test.file or ''}", "dim"),
            )
    if result.dashboards:
        yield from heading("Dashboards", len(result.dashboards))
        rows = [
            (name(d.name), d.kind, text(effect(d.effect)), ", ".join(d.owners), d.url)
            for d in result.dashboards
        ]
        yield table([""] * 5, rows)
    if result.people:
        yield from heading("Owners to tell", len(result.people))
        for person in result.people:
            yield text((f"  {person.name}", "bold"), (f"  {', '.join(person.owns)}", "dim"))
    for title, readers in (
        ("People who read it", result.readers),
        ("Tools that read it", result.tools),
    ):
        if readers:
            yield from heading(title, len(readers))
            yield table(["", "team", "queries", "last", "reads"], map(_reader_row, readers))


def _reader_row(reader: AffectedReader) -> tuple[str | Text, ...]:
    counts = f"{reader.queries:,}", moment(reader.last)
    reads = text((", ".join(reader.datasets), "dim"))
    return text((reader.name, "bold")), ", ".join(reader.teams), *counts, reads


def route_lines(route: Route) -> Iterator[RenderableType]:
    if not route.found:
        yield text("No path leads between ", name(route.source), " and ", name(route.target), ".")
        return
    how = f", in {counted(len(route.edges), 'hop')}"
    yield text(
        name(route.source),
        " reaches ",
        name(route.target),
        " by ",
        effect(route.effect or ""),
        how,
        " (the other way round)" if route.reversed else "",
    )
    yield BLANK
    yield name(route.edges[0].source, route.edges[0].source_column)
    for edge in route.edges:
        yield from (
            text(("  │ ", "dim"), line) for line in (pieces.evidence(edge), *pieces.steps(edge))
        )
        yield name(edge.target, edge.target_column)


def _ending(result: Trace, if_empty: str) -> Iterator[RenderableType]:
    if not result.nodes:
        yield from (BLANK, text(if_empty))
    if result.truncated:
        yield from (
            BLANK,
            text(("This answer was cut short. Raise --limit, or give a --depth.", "yellow")),
        )
    yield from pieces.problem_lines(result.problems)


def _trees(result: Trace, title: str, downstream: bool) -> Iterator[Text]:
    """A tree for each effect. A node whose parent has another effect starts a branch there."""
    nodes = result.nodes
    counts = Counter(str(node.effect) for node in nodes)
    totals = ", ".join(f"{counts[each]:,} {each}" for each in _SECTIONS if counts[each])
    yield text((title, "bold"), _label(result.start), totals and (f"  {totals}", "dim"))
    yield from _reason(result.start, None)
    children: dict[tuple[str, int | None], list[int]] = defaultdict(list)
    for index, node in enumerate(nodes):
        same = node.parent is not None and nodes[node.parent].effect == node.effect
        children[node.effect, node.parent if same else None].append(index)
    for kind, titles in _SECTIONS.items():
        if counts[kind]:
            yield BLANK
            yield text((titles[downstream], f"bold {pieces.EFFECT_STYLES[kind]}"))
        stack = [
            (index, "", index == children[kind, None][-1])
            for index in reversed(children[kind, None])
        ]
        while stack:
            index, indent, last = stack.pop()
            below, node = children[kind, index], nodes[index]
            inner = (
                indent + ("   " if last else "│  ") if len(indent) < 3 * _DEEPEST_INDENT else indent
            )
            yield text(
                (indent + ("└─ " if last else "├─ "), "dim"),
                _label(node),
                (f"  depth {node.depth}", "dim"),
            )
            parent = result.start if node.parent is None else nodes[node.parent]
            shown_parent = parent if node.parent is None or parent.effect == node.effect else None
            for line in _details(result, node, shown_parent, downstream):
                yield text((inner + ("│  " if below else "   "), "dim"), line)
            stack += [(child, inner, child == below[-1]) for child in reversed(below)]


def _label(node: Reached) -> Text:
    marks = [
        node.kind if node.kind not in ("table", "view") else "",
        "partial" * node.partial,
        "stale" * node.stale,
        "no longer exists" * node.dropped,
    ]
    remark = ", ".join(filter(None, marks))
    return text(name(node.name, node.column), remark and (f" [{remark}]", "magenta"))


def _reason(node: Reached, parent: Reached | None) -> Iterator[Text]:
    if node.reason and not (parent and (parent.name, parent.reason) == (node.name, node.reason)):
        yield text((f"why: {node.reason}", "italic"))


def _details(
    result: Trace, node: Reached, parent: Reached | None, downstream: bool
) -> Iterator[Text]:
    """Each edge, naming its other end unless that is the line above in the tree."""
    for edge in pieces.without_repeats([result.edges[index] for index in node.via]):
        other = _other_end(edge, downstream)
        is_parent = parent is not None and other == (parent.name, parent.column)
        link = (
            None
            if is_parent
            else text(("from " if downstream else "for ", "dim"), name(*other), "  ")
        )
        yield text(link, pieces.evidence(edge))
        yield from pieces.steps(edge)
    yield from _reason(node, parent)


def _other_end(edge: EdgeRecord, downstream: bool) -> tuple[str, str | None]:
    return (edge.source, edge.source_column) if downstream else (edge.target, edge.target_column)
