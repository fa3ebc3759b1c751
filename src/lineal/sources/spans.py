"""Lengths of time as people write them."""

import re

_UNITS = {
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hrs?|hours?": 3_600,
    "d|days?": 86_400,
    "w|weeks?": 7 * 86_400,
    "mo|months?": 30 * 86_400,
    "y|yrs?|years?": 365 * 86_400,
}
_SPAN = re.compile(r"(\d{1,9}(?:\.\d+)?) ?([a-z]+) ?")


def span_seconds(text: str) -> float | None:
    """`36h`, `1d 12h`, `2 days`, or ISO's `PT36H`."""
    plain = re.sub(r"^p(\d+d)?t?", r"\1", text.lower().strip())
    spans = [
        float(number) * next((n for each, n in _UNITS.items() if re.fullmatch(each, unit)), 0)
        for number, unit in _SPAN.findall(plain)
    ]
    return None if _SPAN.sub("", plain) or not spans or not all(spans) else sum(spans)
