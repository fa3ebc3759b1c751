"""What is wrong with changed files apart from the datasets that they make."""

from collections import defaultdict
from collections.abc import Iterator, Set

from lineal.changes.failures import named_column, new_problems
from lineal.changes.findings import Findings
from lineal.changes.records import Casualty, Change
from lineal.changes.records import ChangeKind as Kind
from lineal.changes.sides import Side
from lineal.changes.texts import texts_of
from lineal.model.merging import is_missing
from lineal.model.names import DEFAULT_NAMESPACE, DatasetKey, OriginId
from lineal.model.problems import READ_FAILURES, Code, Problem
from lineal.model.severities import Severity
from lineal.store.differences import made_by

_NO_QUERY = "No query could be read from it. If it needs dbt's macros, compile both states."


class Files:
    def __init__(self, before: Side, after: Side, changed: Set[OriginId], found: Findings) -> None:
        self._before = before
        self._after = after
        self._changed = changed
        self._findings = found
        self._old, self._new = (_by_origin(side) for side in (before, after))

    def note_unreadable(self) -> set[DatasetKey]:
        """Gives the datasets whose facts are kept from before, and so cannot be compared."""
        skipped = set()
        for origin in sorted(self._changed):
            for problem in self._unreadable(origin):
                hint = problem.hint if "--dialect" in problem.hint else ""
                message = f"It cannot be read: {problem.message} {hint}".strip()
                self._report(problem, Kind.UNREADABLE, message)
                skipped |= {self._after.key_of(problem.dataset)} if problem.dataset else set()
                skipped |= self._kept_from_before(origin)
        return skipped

    def _kept_from_before(self, origin: OriginId) -> set[DatasetKey]:
        keys = map(self._after.key_of, made_by(self._after.snapshot, {origin}))
        return {key for key in keys if any(claim.stale for _, claim in self._after.claims(key))}

    def _unreadable(self, origin: OriginId) -> list[Problem]:
        old, new = (texts_of(side.definition(origin)) for side in (self._before, self._after))
        problems = [p for p in self._new[origin] if p.code in READ_FAILURES]
        problems = problems or list(self._unread_by_dbt(origin))
        edited = (p for p in problems if len(new) < 2 or old.get(p.file) != new.get(p.file))
        return list({problem.file: problem for problem in reversed([*edited])}.values())

    def _unread_by_dbt(self, origin: OriginId) -> Iterator[Problem]:
        """A test's problems are not stored, and a model's may be put down to its Jinja."""
        definition = self._after.definition(origin)
        content = definition.content if definition and definition.reader == "dbt" else {}
        if not (code := content.get("code")) or code.get("python"):
            return
        file, own = content.get("file", ""), self._new[origin]
        if content["resource"] == "test":
            sessions = self._after.studied(origin).sessions
            found = (each for session in sessions for each in session.ledger.findings)
            is_plain = code.get("compiled") or "{%" not in code.get("template", "")
            for each in found:
                if each.code is Code.PARSE_ERROR and is_plain:
                    yield Problem(each.code, each.message, each.hint, file, origin=origin)
        elif (own or not code.get("compiled", "").strip()) and not self._has_query(origin):
            claims = self._after.studied(origin).facts.datasets
            key = next((claim.key for claim in claims if claim.authority), None)
            yield Problem(Code.PARSE_ERROR, _NO_QUERY, "", file, dataset=key, origin=origin)

    def _has_query(self, origin: OriginId) -> bool:
        return any(logic.is_query for logic in self._after.studied(origin).logic.values())

    def note_failing_jobs(self) -> None:
        """Statements that write nothing, such as a procedure's checks, and tests."""
        for origin, problems in self._new.items():
            old, new = (
                [p for p in each if not p.dataset] for each in (self._old[origin], problems)
            )
            for problem, fault in new_problems(old, new):
                gone = self._findings.gone.items()
                causes = [cause for (_, column), cause in gone if column == named_column(problem)]
                if causes and named_column(problem):
                    file = self._after.file(problem.file, origin)
                    if all(each.file != file for each in causes[0].change.breaks):
                        casualty = Casualty(problem.file, "job", fault.message, file, problem.line)
                        causes[0].breaks(casualty, None)
                else:
                    self._report(problem, Kind.STATEMENT_FAILS, f"It would fail: {fault.message}.")
        self._note_new_tests()

    def _note_new_tests(self) -> None:
        after = self._after
        uses = (u for u in after.snapshot.uses() if u.user == "test" and u.origin in self._changed)
        for use in (each for each in uses if each.column):
            key = after.key_of(use.dataset)
            dataset = after.dataset(key)
            if dataset is None or dataset.open or (key, use.column) in self._findings.gone:
                continue
            known = {column.key for column in dataset.columns if not is_missing(column, dataset)}
            if use.column not in known and use.origin and not self._before.definition(use.origin):
                message = f"The test {use.name} would fail: {use.column} is no column of it."
                problem = Problem(Code.UNKNOWN_COLUMN, "", "", use.file, 0, 0, key, use.origin)
                self._report(problem, Kind.STATEMENT_FAILS, message)

    def _report(self, problem: Problem, kind: Kind, message: str) -> None:
        file = self._after.file(problem.file, problem.origin)
        key = self._after.key_of(problem.dataset) if problem.dataset else None
        dataset = self._after.dataset(key) if key else None
        change = Change(
            dataset.name if dataset else file or "", None, Severity.BREAKING, kind, message
        )
        change.file, change.line = file, problem.line or None
        self._findings.add(change, (key or DatasetKey(DEFAULT_NAMESPACE, change.dataset), ""))


def _by_origin(side: Side) -> dict[OriginId | None, list[Problem]]:
    found = defaultdict(list)
    for problem in side.snapshot.problems():
        found[problem.origin].append(problem)
    return found
