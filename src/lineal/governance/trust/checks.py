"""Are its checks passing: dbt's tests, assertions in events, and contracts."""

from collections.abc import Iterator

from lineal.governance.trust.inquiry import Inquiry
from lineal.governance.trust.records import TrustAnswer, TrustState
from lineal.model.names import DatasetKey
from lineal.model.phrases import counted
from lineal.monitoring.contracts.signals import violations
from lineal.monitoring.contracts.standing import bound_contracts
from lineal.monitoring.runs.checks import latest_checks
from lineal.monitoring.runs.jobs import end_of
from lineal.monitoring.signals import Sign
from lineal.monitoring.wording import moment


def checks(inquiry: Inquiry) -> TrustAnswer:
    """Checks further up can fail it, but only those on its own data can pass it."""
    broken = [s for s in violations(inquiry.snapshot, inquiry.keys) if inquiry.way.counts(*s.place)]
    findings = [
        inquiry.told(TrustState.FAIL if each.alarming else TrustState.WARN, each)
        for each in (*inquiry.signals(Sign.FAILED_CHECK), *broken)
    ]
    passed = [*_passed_in_runs(inquiry), *_kept_contracts(inquiry)]
    own = [at for key, at in passed if key in inquiry.near]
    above = f"{len(passed) - len(own):,} further up" if len(passed) > len(own) else ""
    if own:
        reason = f"{counted(len(own), 'check')} on its data passed, the last at {moment(max(own))}"
        reason += f", and {above}." if above else "."
        return inquiry.answer("checks", findings, TrustState.PASS, reason)
    reason = _without_results(inquiry) + (f" {above} passed." if above else "")
    return inquiry.answer("checks", findings, TrustState.UNKNOWN, reason)


def _passed_in_runs(inquiry: Inquiry) -> Iterator[tuple[DatasetKey | None, int]]:
    for (key, column, _), (run, check) in latest_checks(inquiry.jobs, inquiry.keys).items():
        if check.passed and inquiry.way.counts(key, column):
            yield key, end_of(run)


def _kept_contracts(inquiry: Inquiry) -> Iterator[tuple[DatasetKey, int]]:
    """A check of the schema alone says nothing of the data."""
    for bound in bound_contracts(inquiry.snapshot, inquiry.keys):
        last = next((each for each in bound.checks if each.rows is not None), None)
        if bound.dataset and last and not last.breaches:
            key = bound.dataset.key
            named = [each.name.lower() for each in bound.contract.columns] if bound.contract else []
            if any(inquiry.way.counts(key, column) for column in named or [""]):
                yield key, last.at


def _without_results(inquiry: Inquiry) -> str:
    tests = [use for use in inquiry.snapshot.uses(inquiry.near) if use.user == "test"]
    of_columns = {use.name for use in tests if use.column}
    names = {
        use.name
        for use in tests
        if (use.column or use.name not in of_columns)
        and inquiry.way.counts(use.dataset, use.column)
    }
    if names:
        return f"It has {counted(len(names), 'test')}, but no result has been reported."
    return "No test, assertion or contract has checked its data."
