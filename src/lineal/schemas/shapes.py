"""What the claims on one dataset say of its columns and its fate."""

from collections.abc import Mapping

from lineal.model.datasets import Authority, Dataset, declared_columns, defining
from lineal.model.names import DatasetKey, OriginId
from lineal.schemas.view import Live, Shape, ShapeColumn, Successor


def shape(key: DatasetKey, claims: list[Dataset]) -> Shape | None:
    best = defining(claims)
    if best is None:
        return None
    columns = tuple(ShapeColumn(c.key, c.name, c.type) for c in declared_columns(claims))
    return Shape(best.name if best.key.name == key.name else "", columns, best.open, best.derived)


def live(claims: list[Dataset]) -> Live | None:
    own = defining([claim for claim in claims if claim.authority is Authority.LIVE_CATALOG])
    if own is None:
        return None
    columns = tuple(ShapeColumn(c.key, c.name, c.type) for c in declared_columns([own]))
    changes = [change for claim in claims for change in claim.alterations]
    changes = [change for change in changes if change.action != "retype"]
    altered = {change.key for change in changes} | {c.column.key for c in changes if c.column}
    known = () if own.open else columns
    return Live(own.key, own.name, own.kind, known, own.feeds, tuple(sorted(altered)))


def successors(claims: Mapping[OriginId, Dataset], asker: OriginId) -> tuple[Successor, ...]:
    found = [
        Successor(claim.file, claim.fate, claim.derived)
        for origin, claim in claims.items()
        if origin != asker and origin.source == asker.source and (claim.fate or claim.authority)
    ]
    return tuple(sorted(found)) if any(each.fate for each in found) else ()
