"""Commands: Row-level lineage."""

from typing import Any

COMMANDS: list[Any] = []
