"""The kinds of alert, by which messages are routed."""

from enum import StrEnum


class AlertKind(StrEnum):
    FAILURE = "failure"
    BREACH = "breach"
    VIOLATION = "violation"
    TAG_RULE = "tag-rule"
    ANOMALY = "anomaly"
    CHANGE = "change"
    WATCH = "watch"
    NOTICE = "notice"


def several(given: tuple[str, ...] | str) -> tuple[str, ...]:
    """lineal.yml takes one name in place of a list."""
    return (given,) if isinstance(given, str) else given
