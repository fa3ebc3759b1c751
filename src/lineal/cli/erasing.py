"""The command that plans an erasure."""

from typing import Any

COMMANDS: list[Any] = []
