"""Commands: Virtual datasets."""

from typing import Any

COMMANDS: list[Any] = []
