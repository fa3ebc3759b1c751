"""Commands for data contracts."""

from typing import Any

COMMANDS: list[Any] = []
