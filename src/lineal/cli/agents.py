"""The command that serves AI agents."""

from typing import Any

COMMANDS: list[Any] = []
