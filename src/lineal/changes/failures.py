"""Finds statements that would fail now and did not before."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from lineal.changes.findings import Finding
from lineal.changes.pairs import Pair
from lineal.changes.records import Casualty
from lineal.changes.records import ChangeKind as Kind
from lineal.changes.sides import is_defined
from lineal.model.datasets import Dataset
from lineal.model.edges import Effect
from lineal.model.names import DatasetKey
from lineal.model.problems import Code, Problem
from lineal.model.severities import Severity
from lineal.sql.logic.faults import Fault

_NAMED_COLUMN = re.compile(r"Column (.+?) is (?:not in|in more than one table)|\S+\.(\S+) names no")
_PROBLEM_KINDS = {Code.UNKNOWN_COLUMN: "name", Code.COLUMN_COUNT: "count"}
_TYPO_LIKENESS = 0.8


def fault_of(problem: Problem) -> Fault | None:
    """Only where the tables' columns are known, so that the engine would refuse it too."""
    is_twin = problem.code is Code.AMBIGUOUS_COLUMN and "more than one table" in problem.message
    kind = "twin" if is_twin else _PROBLEM_KINDS.get(problem.code)
    message = problem.message.removesuffix(".").removesuffix("; all are linked")
    return (
        Fault(kind, message[0].lower() + message[1:] if message[0] in "CT" else message)
        if kind
        else None
    )


def named_column(problem: Problem) -> str:
    named = _NAMED_COLUMN.match(problem.message)
    return (named[1] or named[2]).lower() if named else ""


def new_problems(old: Sequence[Problem], new: Sequence[Problem]) -> Iterator[tuple[Problem, Fault]]:
    known = Counter((problem.code, named_column(problem)) for problem in old)
    for problem in new:
        key = problem.code, named_column(problem)
        if (fault := fault_of(problem)) and not (known[key] and key[1]):
            known[key] -= 1
            if known[key] < 0:
                yield problem, fault
            known[key] = max(known[key], 0)


def note_failures(pair: Pair) -> bool:
    """Whether the dataset can no longer be built."""
    old, new = (each.side.problems(each.key) for each in (pair.old, pair.new))
    found = [(fault, named_column(p), p.line) for p, fault in new_problems(old, new)]
    if not found:
        found = [(fault, "", 0) for fault in (*_new_faults(pair), *_unknown_tables(pair))]
    for fault, column, line in found:
        _blame(pair, fault, column, line)
    return bool(found)


def _new_faults(pair: Pair) -> Iterator[Fault]:
    old, new = pair.old.making, pair.new.making
    if faults := new.faults:
        grown = Counter(each.kind for each in faults) - Counter(each.kind for each in old.faults)
        yield from (each for each in faults if each.kind in grown and each not in old.faults)
    for was, now in zip(old.logics, new.logics, strict=False):
        for width, short in zip(was.widths, now.unfilled, strict=False):
            if 0 < short < width and was.words == now.words:
                yield Fault("count", f"its INSERT now gives {short} of {width} values")
    for column in pair.new.columns:
        is_needed = any(logic.needs_value(column) for logic in new.logics)
        is_new = is_needed and not any(logic.needs_value(column) for logic in old.logics)
        if is_new and any(logic.leaves_out(column) for logic in new.logics):
            yield Fault("own", f"an INSERT gives no value to {column}, which is NOT NULL")
    for name in pair.new.dataset.attributes.get("lost_macros", ()):
        yield Fault("macro", f"it calls the macro {name}, which no longer exists")
    if (reason := _broken_contract(pair.new.dataset)) != _broken_contract(pair.old.dataset):
        yield from [Fault("count", reason)] if reason else []


def _broken_contract(dataset: Dataset) -> str:
    listed = {name.lower() for name, _ in dataset.attributes.get("contract", ())}
    given = {c.name.lower() for c in dataset.columns if c.standing == "declared"}
    differing = ", ".join(sorted(listed ^ given)) if listed and not dataset.open else ""
    return differing and f"its enforced contract and its SQL differ in {differing}"


def _unknown_tables(pair: Pair) -> Iterator[Fault]:
    before, after = pair.old.side, pair.new.side
    for key in dict.fromkeys(pair.new.sources) if pair.is_touched else ():
        table = after.dataset(key)
        if table and not is_defined(table) and not before.dataset(key) and table.kind != "file":
            if _is_a_slip(pair, key):
                yield Fault("own", f"it reads {table.name}, which nothing defines")
            else:
                name = pair.new.dataset.name
                pair.findings.notes.append(
                    f"{name} now reads {table.name}, which nothing here defines."
                )


def _is_a_slip(pair: Pair, key: DatasetKey) -> bool:
    """A ref() to nothing, a CTE that has gone, or a misspelling where all tables are declared."""
    before, after = pair.old.side, pair.new.side
    for definition in filter(None, map(after.definition, after.makers(pair.key))):
        parents = [re.sub(r'["`]', "", p["name"]) for p in definition.content.get("parents", ())]
        if definition.reader == "dbt":
            return "." not in key.name or key.name in map(str.lower, parents)
    if any(key.leaf in logic.ctes for logic in pair.old.making.logics):
        return True
    known = before.snapshot.datasets()
    close = difflib.get_close_matches(key.leaf, [k.leaf for k in known], 1, _TYPO_LIKENESS)
    return bool(close) and all(map(is_defined, known.values()))


def _blame(pair: Pair, fault: Fault, column: str, line: int) -> None:
    dataset = pair.new.dataset
    file, start = pair.new.side.place(pair.key)
    if causes := _causes(pair, fault, column):
        for cause in causes:
            casualty = Casualty(dataset.name, dataset.kind, fault.message, file, line or start)
            cause.breaks(casualty, pair.key)
        return
    message = f"It would fail: {fault.message}."
    finding = pair.report(None, Severity.BREAKING, Kind.STATEMENT_FAILS, message, line=line)
    finding.effects[pair.key, ""] = Effect.BREAKS


def _causes(pair: Pair, fault: Fault, column: str) -> list[Finding]:
    """The changes above it, or to the table that it writes, that can give such a fault."""
    if fault.kind == "macro":
        return []
    findings = pair.findings
    own_shapes, own_types = findings.above([] if pair.new.making.is_query else [pair.key])
    shapes, types = [*pair.shapes_above, *own_shapes], [*pair.types_above, *own_types]
    if fault.kind == "name":
        places = [(key, column) for key in (*pair.new.sources, *pair.old.sources, pair.key)]
        return [findings.gone[place] for place in places if place in findings.gone][:1]
    if fault.kind == "own":
        return [each for each in own_shapes if each.change.kind is Kind.COLUMN_ADDED]
    if fault.kind == "type":
        return types or ([] if pair.is_edited else shapes)
    named = [each for each in shapes if column and column in (each.place[1], each.change.after)]
    is_same = pair.old.making.words == pair.new.making.words
    counted = [
        each for each in shapes if each.change.kind in (Kind.COLUMN_ADDED, Kind.COLUMN_DROPPED)
    ]
    return named or ((counted or shapes) if is_same else [])
