"""The kinds of alert, by which messages are routed."""

from enum import StrEnum


class AlertKind(StrEnum):
    FAILURE = "failure"
    BREACH = "breach"
    VIOLATION = "violation"
    ANOMALY = "anomaly"
    CHANGE = "change"
    WATCH = "watch"
    NOTICE = "notice"
