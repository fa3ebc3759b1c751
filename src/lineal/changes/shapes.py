"""Columns that were added, dropped, renamed, retyped or moved."""

from lineal.changes.findings import Finding
from lineal.changes.pairs import Pair, Version
from lineal.changes.records import ChangeKind as Kind
from lineal.model.datasets import Column
from lineal.model.edges import Effect, Subtype, Via
from lineal.model.severities import Severity
from lineal.sql.logic.families import same_type
from lineal.sql.logic.study import THE_REST


def compare_shapes(pair: Pair) -> None:
    old, new = pair.old, pair.new
    dropped = {key for key, _ in new.altered("drop")} - {key for key, _ in old.altered("drop")}
    known = {**new.columns, **old.columns}
    known = {key: Column(key, key) for key in dropped} | known
    had = [key for key in known if old.has(key) or (key in dropped and not new.has(key))]
    had = [key for key in had if key in old.columns or not pair.is_only_in(new, key)]
    lost = {key: known[key] for key in had if not _still_has(pair, key)}
    fresh = {key: c for key, c in new.columns.items() if new.has(key) and key not in had}
    pair.kept = {key: key for key in known if key not in lost and key not in fresh}
    for key, column in lost.items():
        _note_lost(pair, column, fresh.pop(_new_name(pair, key, fresh), None))
    _note_renamed_unseen(pair)
    for column in fresh.values():
        _note_added(pair, column)
    _compare_order(pair)
    _compare_types(pair)


def _still_has(pair: Pair, column: str) -> bool:
    """A live catalog keeps a column in the graph after its star has lost it."""
    new = pair.new
    if pair.is_only_in(pair.old, column):
        return False
    if not (new.has(column) and pair.shapes_above):
        return new.has(column)
    return _star_source(pair, new, column) is None


def _star_source(pair: Pair, version: Version, column: str) -> Finding | None:
    side = version.side
    for edge in side.edges_into(version.key) if pair.shapes_above else ():
        is_passed = edge.via is Via.STAR or (version is pair.old and not pair.is_edited)
        cause = pair.findings.gone.get((side.key_of(edge.source), edge.source_column))
        is_copy = edge.target_column == column and edge.subtype is Subtype.IDENTITY
        if cause and is_copy and is_passed:
            return cause
    return None


def _new_name(pair: Pair, key: str, fresh: dict[str, Column]) -> str:
    """A renamed column has the same values or, in a table, the same place and type."""
    old, new = pair.old, pair.new
    stated = {was: column.key for was, column in new.altered("rename") if column}
    if key in stated or key not in old.columns:
        return stated.get(key, "")
    place = list(old.columns).index(key)
    there = [each for each in list(new.columns)[place : place + 1] if each in fresh]
    # What reads the column itself has the same values only once the rename is known.
    reads_itself = any(logic.reads_own(key) for logic in old.making.logics if not logic.is_query)
    if not reads_itself and (values := old.making.values(key)):
        return next((each for each in (*there, *fresh) if new.making.values(each) == values), "")
    is_table = not (old.making.is_query or old.dataset.open)
    alike = (each for each in there if same_type(fresh[each].type, old.columns[key].type))
    return next(alike, "") if is_table and len(old.columns) == len(new.columns) else ""


def _note_lost(pair: Pair, column: Column, successor: Column | None) -> None:
    findings, place = pair.findings, (pair.key, column.key)
    cause = _star_source(pair, pair.old, column.key)
    if cause is None and not pair.is_touched and pair.shapes_above:
        cause = pair.shapes_above[0]
    if cause is not None:
        cause.effects[place] = Effect.DROPPED
    elif successor is None:
        texts = _definition(pair.old, column), None
        cause = pair.report(column, Severity.SAFE, Kind.COLUMN_DROPPED, "Column dropped.", texts)
    else:
        message, names = f"Column renamed to {successor.name}.", (column.name, successor.name)
        cause = pair.report(column, Severity.SAFE, Kind.COLUMN_RENAMED, message, names)
    if successor is not None:
        pair.kept[successor.key] = column.key
        pair.new.side.renames[pair.key, successor.key] = pair.old.key, column.key
    findings.gone[place] = cause
    findings.reshaped[pair.key].append(cause)


def _note_renamed_unseen(pair: Pair) -> None:
    """ALTER TABLE on a table that nothing declares."""
    earlier = {key for key, _ in pair.old.altered("rename")}
    for key, column in pair.new.altered("rename"):
        if key not in earlier and (pair.key, key) not in pair.findings.gone:
            pair.kept.pop(key, None)
            _note_lost(pair, pair.old.columns.get(key) or Column(key, key), column)


def _note_added(pair: Pair, column: Column) -> None:
    causes = [] if _is_named(pair, column) else _additions_above(pair, column)
    if not causes:
        texts = None, _definition(pair.new, column)
        causes = [pair.report(column, Severity.SAFE, Kind.COLUMN_ADDED, "Column added.", texts)]
    pair.findings.reshaped[pair.key] += causes


def _is_named(pair: Pair, column: Column) -> bool:
    if not (pair.shapes_above and pair.is_edited):
        return pair.is_edited
    edges = [e for e in pair.new.side.edges_into(pair.key) if e.target_column == column.key]
    return not edges or any(edge.via is not Via.STAR for edge in edges)


def _additions_above(pair: Pair, column: Column) -> list[Finding]:
    namesakes = [each for each in pair.shapes_above if each.place[1] == column.key]
    return namesakes or ([] if pair.is_edited else pair.shapes_above)


def _definition(version: Version, column: Column) -> str | None:
    parts = version.making.parts(column.key)
    telling = [part.text for part in parts if not part.text.replace(".", "_").isidentifier()]
    return next(iter(telling), None) or (None if parts else column.type or None)


def _compare_order(pair: Pair) -> None:
    old, new = pair.old, pair.new
    after = [pair.kept[k] for k in new.columns if k in pair.kept and new.is_declared(k)]
    after = [key for key in after if old.is_declared(key)]
    if old.making.has(THE_REST) and not new.making.has(THE_REST) and pair.is_edited:
        message = "It no longer hands on every column of a table whose columns are not known."
        cause = pair.report(None, Severity.SAFE, Kind.COLUMN_DROPPED, message)
        pair.findings.reshaped[pair.key].append(cause)
    if after == [key for key in old.columns if key in set(after)]:
        return
    causes = [] if pair.is_edited else pair.shapes_above
    message = "Its columns are in another order."
    causes = causes or [pair.report(None, Severity.SAFE, Kind.COLUMNS_REORDERED, message)]
    pair.findings.reshaped[pair.key] += causes


def _compare_types(pair: Pair) -> None:
    """Those of a query follow from its expressions, and a catalog's may be out of date."""
    if pair.new.making.is_query or pair.old.making.is_query:
        return
    for key, was in pair.kept.items():
        old, new = pair.old.columns.get(was), pair.new.columns.get(key)
        if old and new and old.type and new.type and not same_type(old.type, new.type):
            message, types = f"Column retyped from {old.type} to {new.type}.", (old.type, new.type)
            cause = pair.report(new, Severity.CHANGES_VALUES, Kind.COLUMN_RETYPED, message, types)
            pair.findings.retyped[pair.key].append(cause)
