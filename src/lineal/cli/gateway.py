"""The command that serves virtual datasets."""

from typing import Any

COMMANDS: list[Any] = []
