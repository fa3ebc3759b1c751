"""Commands that classify data."""

from typing import Any

COMMANDS: list[Any] = []
