"""Commands: Sharing virtual datasets, and tracking rows."""

from typing import Any

COMMANDS: list[Any] = []
