"""Ranks the origins of the signals above a wrong number."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from lineal.graph.walk import Spot
from lineal.monitoring.causes import Causes
from lineal.monitoring.signals import OF_FIGURES, Sign, Signal

# How often each is what makes a number wrong, given that it happened on the way.
_PRIORS = {
    Sign.LATE_RUN: 0.5,
    Sign.SLOW_RUN: 0.2,
    Sign.UNSCHEDULED_RUN: 0.6,
    Sign.SLA_BREACH: 0.5,
    Sign.UNEXPLAINED_CHANGE: 0.6,
    Sign.FAILED_CHECK: 0.8,
    Sign.VIOLATION: 0.8,
    Sign.DISTINCT: 0.85,
    Sign.RANGE: 0.85,
}
_OUT_OF_TIME, _OVER, _NO_TRACE, _OTHERWISE_EXPLAINED, _ITSELF = 0.4, 0.5, 0.55, 0.6, 0.6


@dataclass(slots=True)
class Ranked:
    """`same` are the signals in its own dataset that it accounts for, and `below` the others."""

    signal: Signal
    path: list[Spot]
    score: float = 0.0
    same: list[Signal] = field(default_factory=list)
    below: list[Signal] = field(default_factory=list)


def ranked(
    signals: Sequence[Signal], causes: Causes, path_of: Callable[[Signal], list[Spot]]
) -> list[Ranked]:
    """Best first."""
    roots = {id(s): Ranked(s, path_of(s)) for s in signals if causes.origins(s)[0] is s}
    for signal in signals:
        for origin in causes.origins(signal):
            if origin is not signal and (root := roots.get(id(origin))):
                (root.same if origin.dataset == signal.dataset else root.below).append(signal)
    symptoms = _symptoms(signals, path_of)
    for root in roots.values():
        root.score = _strength(root, causes) * _carried(root, causes) * _timing(root, symptoms)
        if root.signal.sign is Sign.STALE and any(_came_first(s, root.signal) for s in signals):
            root.score *= _OTHERWISE_EXPLAINED
    return sorted(roots.values(), key=lambda each: (-each.score, -len(each.path)))


def _came_first(fault: Signal, stale: Signal) -> bool:
    """A build that breaks leaves tables as they were. So does profiling a fault once more."""
    if fault.sign is Sign.SCHEMA_CHANGE:
        return fault.alarming and (stale.after or 0) < fault.since <= stale.since
    is_fault = fault.sign in OF_FIGURES and fault.sign is not Sign.STALE and fault.alarming
    return is_fault and fault.ongoing and fault.since == stale.after


def _symptoms(signals: Sequence[Signal], path_of: Callable[[Signal], list[Spot]]) -> list[Signal]:
    """The number's own latest signs, the clear ones if it has any."""
    own = [s for s in signals if s.sign in OF_FIGURES and len(path_of(s)) == 1]
    own = [each for each in own if each.ongoing] or own
    return [each for each in own if each.alarming] or own


def _strength(root: Ranked, causes: Causes) -> float:
    signal = root.signal
    strength = max(each.strength for each in (signal, *root.same)) * _PRIORS.get(signal.sign, 1)
    if causes.is_idle(signal):
        return strength * _NO_TRACE
    if signal.sign in OF_FIGURES:
        backed = (strength + max((each.strength for each in root.below), default=0)) / 2
        return max(strength, backed) * (_ITSELF if len(root.path) == 1 else 1)
    shown = [each for each in root.same if each.sign in OF_FIGURES]
    from_above = [
        each
        for each in shown
        if any(
            c.dataset != each.dataset and c.sign in OF_FIGURES and c.alarming
            for c in causes.of(each)
        )
    ]
    if shown and not from_above:
        return max(strength, *(each.strength for each in shown))
    return strength * (_OTHERWISE_EXPLAINED if from_above else 0.85)


def _carried(root: Ranked, causes: Causes) -> float:
    """A fault that reached the number has left its mark on the steps between.

    Changed code reaches it for certain, however little that shows.
    """
    steps = {spot.dataset for spot in root.path} - {root.signal.dataset}
    since = max(each.since for each in (root.signal, *root.same) if each.dataset)
    profiled = {key for key in steps if causes.is_profiled(key, since)}
    marked = {each.dataset for each in root.below} & profiled
    least = 0.8 if root.signal.sign is Sign.SQL_CHANGE else 0.5
    return least + (1 - least) * (1 + len(marked)) / (1 + len(profiled))


def _timing(root: Ranked, symptoms: list[Signal]) -> float:
    own = (root.signal, *root.same, *root.below)
    if any(each is symptom for each in own for symptom in symptoms):
        return 1
    lasting = (root.signal, *root.same, *(each for each in root.below if each.alarming))
    if not any(each.ongoing for each in lasting):
        return _OVER * (_OUT_OF_TIME if symptoms else 1)
    if not any(each.alarming for each in symptoms):
        return 0.9
    first = min(each.after or each.since for each in symptoms)
    return 0.8 if root.signal.since > first else _OUT_OF_TIME
