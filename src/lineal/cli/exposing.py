"""The command that reports an exposure."""

from typing import Any

COMMANDS: list[Any] = []
