"""Deviations inside the band. They raise no alarm, but may explain a number that is wrong."""

from lineal.monitoring.bands import Judged
from lineal.monitoring.series import Sample
from lineal.monitoring.signals import Sign

# One reaches this far into the band, or is this many usual errors and less far.
_EXCESS, _SURPRISE, LEAST_EXCESS = 0.55, 5.0, 0.15
# Counts are noisy, so a load that is off by enough to matter is told from this many errors.
_DOUBTFUL_ROWS = 2.0
_NEVER_BEFORE = 1e6


def is_unheard_of(judged: Judged) -> bool:
    return judged.surprise > _NEVER_BEFORE


def is_faint(sign: Sign | None, sample: Sample, judged: Judged) -> bool:
    if sign is Sign.DUPLICATES and is_unheard_of(judged):
        return True
    matters = abs(sample.value - judged.expected) >= sample.least
    if sign is Sign.ROWS and (
        is_unheard_of(judged) or (matters and judged.surprise >= _DOUBTFUL_ROWS)
    ):
        return True
    is_surprising = judged.surprise >= _SURPRISE and judged.excess >= LEAST_EXCESS
    return is_surprising or (judged.excess >= _EXCESS and judged.surprise >= 2.5)


def goes_on(before: Sample, earlier: Judged, sample: Sample, judged: Judged) -> bool:
    """A faint value joins the past, and so draws the next forecast toward itself."""
    is_same_side = (before.value > earlier.expected) == (sample.value > judged.expected)
    return not earlier.is_anomaly and is_same_side and judged.surprise >= 1


def faint_strength(sign: Sign, sample: Sample, judged: Judged, excess: float) -> float:
    if is_unheard_of(judged):
        return 0.6 if judged.excess >= LEAST_EXCESS else 0.2
    strength = 0.15 + 0.35 * min(excess, 1) + 0.15 * min(judged.surprise / 20, 1)
    if sign is Sign.ROWS:
        strength += 0.2 * min(abs(sample.value - judged.expected) / sample.least / 3, 1)
    return strength
