"""Tells that a dataset has stopped changing."""

from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from lineal.model.names import DatasetKey
from lineal.model.profiles import Profile
from lineal.monitoring.bands import is_unseen_weekend
from lineal.monitoring.forecasts import DAY, weekday
from lineal.monitoring.series import is_same
from lineal.monitoring.signals import Sign, Signal
from lineal.monitoring.wording import moment, span

_FEWEST_CHANGES = 3
_ON_TIME = 0.95
_BY_CHANCE = 0.002
# A load of this many rows is not empty by chance.
_BUSY_ROWS = 10


def stale_signal(key: DatasetKey, profiles: Sequence[Profile]) -> Signal | None:
    changed = [not is_same(a, b) for a, b in pairwise(profiles)]
    places = [0, *(index + 1 for index, each in enumerate(changed) if each)]
    last, now = profiles[places[-1]], profiles[-1]
    idle = len(profiles) - 1 - places[-1]
    if not idle or len(places) < _FEWEST_CHANGES:
        return None
    earlier = changed[: places[-1]]
    is_due = _was_due(profiles, earlier, places[-1])
    longest = max(b - a for a, b in pairwise(places))
    if not is_due and idle <= 1.25 * longest:
        return None
    usual = median(profiles[b].at - profiles[a].at for a, b in pairwise(places))
    chance = ((earlier.count(False) + 0.5) / (len(earlier) + 1)) ** idle
    is_sure = (is_due and _is_busy([profiles[place] for place in places])) or chance < _BY_CHANCE
    is_sure &= len(places) > _FEWEST_CHANGES and now.at - last.at >= _ON_TIME * usual
    is_sure &= not is_unseen_weekend([each.at for each in profiles], now.at)
    reason = (
        f"It is as it was {span((now.at - last.at) / 1e6)} earlier, "
        f"though it usually changes about every {span(usual / 1e6)}."
    )
    evidence = [f"Its newest data is from {moment(now.newest)}."] if now.newest else []
    since = profiles[places[-1] + 1].at
    return Signal(
        *(Sign.STALE, key, "", reason, since, now.at, last.at),
        alarming=is_sure,
        strength=0.8 if is_sure else 0.55 if is_due and now.at - last.at > usual / 3 else 0.3,
        evidence=evidence,
    )


def _was_due(profiles: Sequence[Profile], earlier: list[bool], last: int) -> bool:
    """Whether it has changed at every profile, or at every one on such a weekday."""
    if all(earlier):
        return True
    is_daily = profiles[last].at - profiles[0].at > (last - 1) * DAY * 0.9
    for missed in profiles[last + 1 :] if is_daily else ():
        alike = [
            c
            for p, c in zip(profiles[1:], earlier, strict=False)
            if weekday(p.at) == weekday(missed.at)
        ]
        days = {weekday(p.at) for p, c in zip(profiles[1:], earlier, strict=False) if not c}
        if len(alike) >= 2 and all(alike) and len(days) <= 2:
            return True
    return False


def _is_busy(loads: Sequence[Profile]) -> bool:
    """Whether a load adds many rows, or moves the newest time on."""
    steps = [abs((b.rows or 0) - (a.rows or 0)) for a, b in pairwise(loads)]
    advances = [a.newest and b.newest and b.newest > a.newest for a, b in pairwise(loads)]
    return median(steps) >= _BUSY_ROWS or (all(advances) and median(steps) in (0, 1))
