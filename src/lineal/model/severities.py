"""The grades of a change."""

from enum import StrEnum


class Severity(StrEnum):
    """Least to most."""

    SAFE = "safe"
    CHANGES_VALUES = "changes-values"
    CHANGES_ROWS = "changes-rows"
    BREAKING = "breaking"

    @property
    def rank(self) -> int:
        return list(Severity).index(self)
