"""Is it fresh: by its SLA, by its stated update frequency, or by how often it usually changes."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from lineal.governance.trust.inquiry import Inquiry
from lineal.governance.trust.records import TrustAnswer, TrustState
from lineal.model.datasets import Dataset, Derivation
from lineal.model.names import DatasetKey
from lineal.model.phrases import counted
from lineal.model.profiles import MEASURED
from lineal.model.runs import RunState
from lineal.monitoring.runs import verdicts
from lineal.monitoring.runs.jobs import end_of
from lineal.monitoring.runs.slas import slas
from lineal.monitoring.runs.steps import lasting
from lineal.monitoring.series import is_same
from lineal.monitoring.signals import Sign
from lineal.monitoring.wording import moment

_DAY = 86_400
_UNITS = {
    **{"min": 60, "minute": 60, "h": 3_600, "hour": 3_600, "d": _DAY, "day": _DAY, "dai": _DAY},
    **{"night": _DAY, "w": 7 * _DAY, "week": 7 * _DAY, "month": 31 * _DAY, "m": 60},
    **{"quarter": 92 * _DAY, "year": 366 * _DAY, "annual": 366 * _DAY},
}
_FREQUENCY = re.compile(rf"(?:every|each|once an?)?\s*(\d{{1,5}})?\s*({'|'.join(_UNITS)})(?:ly|s)?")
# An update is late once half its period has passed again.
_GRACE = 1.5
_FEWEST_UPDATES, _UPDATES_COMPARED = 4, 30
_STATES = {
    verdicts.BREACHED: TrustState.FAIL,
    verdicts.AT_RISK: TrustState.WARN,
    verdicts.UNKNOWN: TrustState.UNKNOWN,
    verdicts.MET: TrustState.PASS,
}
_BAD = (TrustState.FAIL, TrustState.WARN)
_Judged = tuple[TrustState, str]


def freshness(inquiry: Inquiry) -> TrustAnswer:
    """A broken promise fails it. Whatever is late further up, or only unusually so, warns."""
    promised, near = _by_slas(inquiry), inquiry.near
    judged = {
        key: [*promised[key.uuid], *_by_frequency(inquiry, dataset)] or _by_habit(inquiry, key)
        for key, dataset in inquiry.way.datasets.items()
    }
    findings = [
        *(inquiry.told(TrustState.WARN, s) for s in inquiry.signals(Sign.STALE, Sign.FAILED_RUN)),
        *(
            inquiry.finding(state if key in near else TrustState.WARN, key, "", reason)
            for key, own in judged.items()
            for state, reason in own
            if state in _BAD
        ),
    ]
    own = inquiry.found.dataset.key
    is_promised = bool(promised[own.uuid]) and _best(judged[own])[0] is TrustState.PASS
    holders = [own] if is_promised else [key for key, holds in near.items() if holds]
    changing = [key for key in holders if not _is_static(inquiry.way.datasets[key])]
    best = {key: _best(judged[key]) for key in changing}
    return inquiry.answer("freshness", findings, *_of_holders(inquiry, best, bool(holders)))


def _best(judged: list[_Judged]) -> _Judged:
    return next((each for each in judged if each[0] is TrustState.PASS), judged[0])


def _of_holders(inquiry: Inquiry, best: dict[DatasetKey, _Judged], has_holders: bool) -> _Judged:
    if not best:
        if has_holders:
            return TrustState.PASS, "Its data is kept with its code, and is not loaded."
        return TrustState.UNKNOWN, "No table that holds its data is known."
    key = next((k for k in best if best[k][0] is TrustState.UNKNOWN), next(iter(best)))
    state, reason = best[key]
    state = state if state is TrustState.UNKNOWN else TrustState.PASS
    if key == inquiry.found.dataset.key:
        return state, reason
    name = inquiry.way.namer.dataset(key)
    return state, f"It shows the data of {counted(len(best), 'table')}. {name}: {reason}"


def _is_static(dataset: Dataset) -> bool:
    is_constant = {column.derivation for column in dataset.columns} == {Derivation.CONSTANT}
    is_seed = dataset.attributes.get("materialized") == "seed"
    return is_seed or (is_constant and dataset.kind == "view") or dataset.kind == "parameter"


def _by_slas(inquiry: Inquiry) -> dict[str, list[_Judged]]:
    found = defaultdict(list)
    for sla in slas(inquiry.snapshot).slas:
        for dataset in sla.datasets if sla.kind != "max_duration" else ():
            said = f"Its SLA ({sla.promise}) is {sla.state.replace('-', ' ')}. {sla.reason}"
            found[dataset.id].append((_STATES[sla.state], said))
    return found


def _by_frequency(inquiry: Inquiry, dataset: Dataset) -> Iterator[_Judged]:
    meta = dataset.attributes.get("meta")
    said = (meta if isinstance(meta, dict) else {}) | dataset.attributes
    frequency = str(said.get("update_frequency", "")).strip()
    if match := _FREQUENCY.fullmatch(frequency.lower()):
        limit = max(int(match[1] or 1), 1) * _UNITS[match[2]] * _GRACE
        profiles = inquiry.profiles.get(dataset.key, {})
        runs = inquiry.runs[dataset.key]
        verdict = verdicts.freshness_verdict(runs, profiles, limit, inquiry.now)
        yield _STATES[verdict.state], f"Its update frequency is {frequency}. {verdict.reason}"


def _by_habit(inquiry: Inquiry, key: DatasetKey) -> list[_Judged]:
    """Against the longest recent pause, which allows for weekends. A view is never late."""
    written = [end_of(run) for run in inquiry.runs[key] if run.state == RunState.COMPLETE]
    measured = [p for p in inquiry.profiles.get(key, {}).get(MEASURED, []) if not p.error]
    changed = [new.at for old, new in pairwise(measured) if not is_same(old, new)]
    by_runs = len(written) >= min(len(changed), _FEWEST_UPDATES)
    times = written if by_runs else changed
    if not times:
        return [(TrustState.UNKNOWN, "No run or profile says when it last changed.")]
    times = [at for at in times if at > times[-1] - 15 * _DAY * 10**6] + times[-_UPDATES_COMPARED:]
    times = sorted(set(times))
    age = max(inquiry.now - times[-1], 0) / 1e6
    verb = "A run last wrote it" if by_runs else "It was last seen to change"
    said = f"{verb} at {moment(times[-1])}, {lasting(age)} ago"
    if len(times) < _FEWEST_UPDATES:
        return [(TrustState.UNKNOWN, f"{said}, but nothing says how often that is due.")]
    pause = max(b - a for a, b in pairwise(times)) / 1e6
    said += f". Its longest recent pause was {lasting(pause)}."
    if age <= pause * _GRACE:
        return [(TrustState.PASS, said)]
    can_be_late = by_runs and inquiry.holds_data(key) and not _is_static(inquiry.way.datasets[key])
    return [(TrustState.WARN if can_be_late else TrustState.UNKNOWN, said)]
