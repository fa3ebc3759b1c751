"""Expressions and rows that changed."""

from collections.abc import Sequence, Set
from typing import NamedTuple

from lineal.changes.findings import Finding
from lineal.changes.pairs import Pair
from lineal.changes.records import ChangeKind as Kind
from lineal.changes.texts import changed_attribute, texts_of, unseen_change
from lineal.model.datasets import Column
from lineal.model.names import OriginId
from lineal.model.problems import Code
from lineal.model.severities import Severity
from lineal.sql.logic.study import THE_REST, Part

_SHOWN_PARTS = 4
_OF_ROWS = {
    "join": "a join",
    "filter": "a filter",
    "grouping": "the grouping",
    "union": "a union",
    "limit": "the limit or its order",
    "source": "what it reads",
    "expression": "a value that picks its rows",
}


class _Difference(NamedTuple):
    old: list[Part]
    new: list[Part]

    @property
    def texts(self) -> tuple[str | None, str | None]:
        return _joined(self.old), _joined(self.new)

    @property
    def line(self) -> int:
        return self.new[0].line if self.new else 0


def compare_meaning(pair: Pair) -> None:
    old, new = pair.old.making, pair.new.making
    rows_differ = old.rows != new.rows
    if rows_differ:
        _note_rows(pair)
    for key, was in (*pair.kept.items(), (THE_REST, THE_REST)):
        before, after = old.formulas(was), new.formulas(key)
        if key == THE_REST and not (before and after):
            continue
        # A new branch or statement gives more rows, and is no change to every column.
        is_other = not (before <= after or after <= before) if rows_differ else before != after
        if is_other or (not rows_differ and old.values(was) != new.values(key)):
            _note_values(pair, pair.new.columns.get(key), was)
        elif pair.types_above and old.family(was) != new.family(key):
            pair.findings.retyped[pair.key] += pair.types_above
    if pair.is_touched and not rows_differ and (reason := _unseen(pair)):
        pair.report(None, Severity.CHANGES_ROWS, Kind.ROWS_CHANGED, reason)


def note_rewording(pair: Pair, changed: Set[OriginId]) -> None:
    before, after = pair.old.side, pair.new.side
    origins = changed & set(after.makers(pair.key))
    old, new = ([texts_of(s.definition(o)) for o in origins] for s in (before, after))
    is_alone = all(len(after.studied(origin).logic) <= 1 for origin in origins)
    if old != new and (is_alone or pair.old.making.words != pair.new.making.words):
        pair.report(None, Severity.SAFE, Kind.REFORMATTED, "Its text changed, and means the same.")


def _note_rows(pair: Pair) -> None:
    old, new = pair.old.making, pair.new.making
    found = _difference(old.parts(None), new.parts(None))
    if any(part.kind != "expression" for part in (*found.old, *found.new)):
        found = _Difference(*([p for p in side if p.kind != "expression"] for side in found))
    kinds = {part.kind for part in (*found.old, *found.new)}
    what = " and ".join([text for kind, text in _OF_ROWS.items() if kind in kinds][:3])
    if pair.key in pair.new.side.truncators and not old and not pair.new.sources:
        message = "Rows are now deleted from it."
    elif not (old and new):
        message = "It is now written." if new else "It is no longer written."
    else:
        message = f"Its rows change: {what} changed." if what else "Its rows change."
    grade = Severity.CHANGES_ROWS, Kind.ROWS_CHANGED
    _blame(pair, pair.report(None, *grade, message, found.texts, found.line))


def _note_values(pair: Pair, column: Column | None, was: str) -> None:
    key, old, new = column.key if column else THE_REST, pair.old.making, pair.new.making
    found = _difference(old.parts(was), new.parts(key))
    kind, message = Kind.EXPRESSION_CHANGED, "Its expression changed."
    if not (found.old or found.new):
        message = "It is computed from other columns or rows."
    kinds = old.family(was), new.family(key)
    if all(kinds) and kinds[0] != kinds[1]:
        kind, message = Kind.COLUMN_RETYPED, f"Column retyped from {kinds[0]} to {kinds[1]}."
    finding = pair.report(column, Severity.CHANGES_VALUES, kind, message, found.texts, found.line)
    if kinds[1] and kinds[0] != kinds[1]:
        pair.findings.retyped[pair.key].append(finding)
    _blame(pair, finding)


def _blame(pair: Pair, finding: Finding) -> None:
    """Under DISTINCT *, or where columns go by position, a new shape above is not safe."""
    if pair.is_edited or not pair.shapes_above:
        return
    change, finding.is_inherited = finding.change, True
    names = ", ".join(dict.fromkeys(each.change.dataset for each in pair.shapes_above))
    change.message = f"{change.message} That follows from the new columns of {names}."
    for cause in pair.shapes_above:
        cause.effects.update(finding.effects)
        if cause.raise_to(change.severity):
            cause.change.message += f" That changes {change.dataset}."


def _difference(old: Sequence[Part], new: Sequence[Part]) -> _Difference:
    """A part that only reads a changed one has the same text, and a reworded one the same print."""

    def only_in(one: Sequence[Part], other: Sequence[Part]) -> list[Part]:
        texts, prints = {part.text for part in other}, {part.print for part in other}
        return [part for part in one if part.text not in texts and part.print not in prints]

    return _Difference(only_in(old, new), only_in(new, old))


def _joined(parts: list[Part]) -> str | None:
    texts = list(dict.fromkeys(part.text for part in parts))
    more = [f"… and {len(texts) - _SHOWN_PARTS} more"] if len(texts) > _SHOWN_PARTS else []
    return "\n".join([*texts[:_SHOWN_PARTS], *more]) or None


def _unseen(pair: Pair) -> str:
    before, after = pair.old.side, pair.new.side
    for origin in after.makers(pair.key):
        old, new = before.definition(origin), after.definition(origin)
        problems = after.studied(origin).facts.problems
        is_rendered = all(each.code not in (Code.NOT_COMPILED, Code.TEMPLATE) for each in problems)
        if old and new and (reason := unseen_change(old, new, is_rendered)):
            return reason
    return changed_attribute(pair.old.dataset, pair.new.dataset)
