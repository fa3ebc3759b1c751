"""Says which origins the stored query history stands for."""

from collections.abc import Collection

from msgspec import structs

from lineal.model.facts import Definition
from lineal.model.names import OriginId
from lineal.model.queries import QUERIES_SOURCE, Basis, QueryShape, Tally
from lineal.model.served import SERVED_SOURCES
from lineal.sources.history.definitions import shape_definitions
from lineal.store.query_log import QueryLog


def shape_changes(log: QueryLog, stored: Collection[OriginId]) -> dict[OriginId, Definition | None]:
    """None retires an origin, of those that are `stored` for shapes."""
    shapes, callers, tallies = log.shapes(), log.callers(), log.tallies()
    # What Lineal itself ran came with its touches.
    callers = {n: caller for n, caller in callers.items() if caller.source not in SERVED_SOURCES}
    audits = {number for number, caller in callers.items() if caller.basis is Basis.AUDITED}
    joined = _join_audits(log, shapes, [tally for tally in tallies if tally.caller_id in audits])
    changes: dict[OriginId, Definition | None] = dict.fromkeys(stored)
    for definition in shape_definitions(shapes, tallies, callers, joined):
        changes[OriginId(QUERIES_SOURCE, definition.key)] = definition
    return changes


def _join_audits(log: QueryLog, shapes: dict[int, QueryShape], audits: list[Tally]) -> set[int]:
    """Hands what an audit states to the shape of the same query, which knows its session too."""
    joined = set()
    for audit, logged in sorted(log.audited_shapes({tally.last for tally in audits})):
        if audit in shapes and logged in shapes:
            stated = shapes[logged].stated or shapes[audit].stated
            shapes[logged] = structs.replace(shapes[logged], stated=stated)
            joined.add(audit)
    return joined
