"""The tests, contracts and SLAs on a figure's path, with their results at the period's end."""

from collections import defaultdict
from collections.abc import Iterator

from lineal.governance.audit.records import AuditCheck, CheckState
from lineal.governance.audit.running import Period, newest_runs
from lineal.governance.gaps import Gap
from lineal.governance.trust.origins import Ancestry
from lineal.graph.reported import graph_keys
from lineal.model.datasets import Dataset
from lineal.model.names import DatasetKey
from lineal.model.runs import Run, time_of
from lineal.monitoring.contracts.standing import bound_contracts, standing
from lineal.monitoring.runs.jobs import end_of
from lineal.monitoring.runs.slas import slas
from lineal.monitoring.runs.verdicts import AT_RISK, BREACHED, MET
from lineal.scan.projecting import folded
from lineal.sources.openlineage.measures import Check, checks_of
from lineal.sources.openlineage.naming import RawName
from lineal.store.run_log import RunFilter
from lineal.store.snapshot import Snapshot

_SLA_STATES: dict[str, CheckState] = {MET: "passed", AT_RISK: "warned", BREACHED: "failed"}
# By a test's name and its column in lower case: each verdict with its time, newest first.
_Results = dict[tuple[str, str], list[tuple[int, Check]]]


def checks_on(ancestry: Ancestry, period: Period, gaps: list[Gap]) -> list[AuditCheck]:
    """Those of a column that has no say in the figure are left out."""
    verdicts = _verdicts(ancestry, period, gaps)
    # A test that reads two datasets, as one of a relationship does, is reported for one of them.
    reported = {name for results in verdicts.values() for name, _ in results}
    tests = (
        check
        for key, dataset in ancestry.datasets.items()
        for check in _tests(ancestry, dataset, verdicts.get(key, {}), reported, period)
    )
    return [*tests, *_contracts(ancestry), *_slas(ancestry, period)]


def _tests(
    ancestry: Ancestry, dataset: Dataset, results: _Results, reported: set[str], period: Period
) -> Iterator[AuditCheck]:
    keys = {column.name.lower(): column.key for column in dataset.columns}
    defined: dict[str, set[str]] = defaultdict(set)
    for use in ancestry.snapshot.uses([dataset.key]):
        if use.user == "test":
            defined[use.name].update(filter(None, [use.column]))
    for name, column in sorted([*results, *((name, "") for name in defined.keys() - reported)]):
        columns = [keys.get(column, column)] if column else sorted(defined.get(name, ()))
        if not columns or any(ancestry.counts(dataset.key, each) for each in columns):
            shown = [ancestry.namer.column(dataset.key, each) or each for each in columns]
            check = AuditCheck(dataset.name, dataset.key.uuid, shown, "test", name, "no-result")
            yield _with_results(check, results.get((name, column), []), period)


def _verdicts(ancestry: Ancestry, period: Period, gaps: list[Gap]) -> dict[DatasetKey, _Results]:
    """From the runs that touched the path, which can have checked other datasets too."""
    snapshot, wanted, stated = ancestry.snapshot, RunFilter(with_checks=True), []
    seen: set[str] = set()
    for dataset in ancestry.datasets.values():
        runs = [r for r in newest_runs(snapshot, dataset, wanted, period, gaps) if r.id not in seen]
        seen.update(run.id for run in runs)
        stated += _stated(snapshot, runs)
    keys = graph_keys(snapshot, {name for *_, names in stated for name in names})
    found: dict[DatasetKey, _Results] = defaultdict(lambda: defaultdict(list))
    # Of two checks of one name in one run, the one that failed counts.
    for at, check, names in sorted(stated, key=lambda each: (-each[0], each[1].passed)):
        for key in {keys[name] for name in names if name in keys}:
            found[key][check.name, (check.column or "").lower()].append((at, check))
    return found


def _stated(snapshot: Snapshot, runs: list[Run]) -> list[tuple[int, Check, list[RawName]]]:
    """Each verdict, with its time and the datasets that it is about."""
    opened, found = folded(snapshot.log, runs), []
    for run in runs:
        whole = opened[run.id]
        touched = [each.raw for each in (whole.outputs or whole.inputs).values()]
        verdicts = [check for check in checks_of(whole) if check.passed is not None]
        found += [(end_of(run), c, [c.dataset] if c.dataset else touched) for c in verdicts]
    return found


def _with_results(
    check: AuditCheck, results: list[tuple[int, Check]], period: Period
) -> AuditCheck:
    if results:
        at, last = results[0]
        is_warning = (last.severity or "").startswith("warn")
        check.state = "passed" if last.passed else "warned" if is_warning else "failed"
        check.at = time_of(at)
        check.failures = len({at for at, each in results if at >= period.since and not each.passed})
        figures = ("Found", last.actual), ("Expected", last.expected)
        told = " ".join(f"{word} {text[:200]}." for word, text in figures if text)
        check.detail = None if last.passed else told or None
    return check


def _contracts(ancestry: Ancestry) -> Iterator[AuditCheck]:
    for bound in bound_contracts(ancestry.snapshot, ancestry.spots):
        if (dataset := bound.dataset) is None:
            continue
        broken, last = standing(ancestry.snapshot, bound), next(iter(bound.checks), None)
        at = max((each.at for each in broken), default=last.at if last else None)
        is_shallow = last is not None and last.rows is None
        detail = " ".join(each.violation.message for each in broken[:5])
        yield AuditCheck(
            *(dataset.name, dataset.key.uuid, [], "contract", bound.name),
            state="failed" if broken else "passed" if last else "no-result",
            at=None if at is None else time_of(at),
            detail=detail or ("Only its schema was checked." if is_shallow else None),
        )


def _slas(ancestry: Ancestry, period: Period) -> Iterator[AuditCheck]:
    snapshot, now = ancestry.snapshot, time_of(period.until)
    depths: dict[str, tuple[int, DatasetKey]] = {
        key.uuid: (ancestry.depth(key), key) for key in ancestry.spots
    }
    for sla in slas(snapshot, now=now.isoformat()).slas:
        if concerned := [depths[each.id] for each in sla.datasets if each.id in depths]:
            dataset = ancestry.datasets[min(concerned)[1]]
            yield AuditCheck(
                *(dataset.name, dataset.key.uuid, [], "sla", f"{sla.name}: {sla.promise}"),
                state=_SLA_STATES.get(sla.state, "no-result"),
                detail=sla.reason,
            )
