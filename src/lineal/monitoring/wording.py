"""Figures in words."""

from lineal.model.phrases import counted, in_utc
from lineal.model.runs import time_of
from lineal.monitoring.series import Series

_SPANS = ((86_400, "day"), (3_600, "hour"), (60, "minute"), (1, "second"))


def figure(value: float, unit: str) -> str:
    if unit == "share":
        share = min(max(value, 0), 1)
        return f"{share:.0%}" if share >= 0.1 or share < 5e-5 else f"{share:.2%}".replace("0%", "%")
    if unit == "seconds":
        return span(value)
    return f"{value:,.0f}" if unit == "count" or abs(value) >= 1_000 else f"{value:.4g}"


def span(seconds: float) -> str:
    size, name = next((each for each in _SPANS if abs(seconds) >= 1.5 * each[0]), _SPANS[-1])
    return counted(round(seconds / size), name)


def moment(time: int) -> str:
    return in_utc(time_of(time))


def deviation(series: Series, value: float, expected: float) -> str:
    now, usual = (figure(each, series.unit) for each in (value, expected))
    text = f"{series.metric.capitalize()}: {now}, where {usual} was expected"
    if series.unit == "share" or value * expected <= 0:
        return f"{text}."
    ratio = value / expected
    if ratio >= 3 or ratio <= 1 / 3:
        times = f"{ratio:,.3g} times" if ratio > 1 else f"1/{1 / ratio:,.3g} of"
        return f"{text} ({times} that)."
    return f"{text} ({ratio - 1:+.{0 if abs(ratio - 1) >= 0.1 else 1}%})."
