"""Commands that check a change before it is merged."""

from typing import Any

COMMANDS: list[Any] = []
