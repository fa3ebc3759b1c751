"""Commands that look for the cause of a wrong number."""

from typing import Any

COMMANDS: list[Any] = []
