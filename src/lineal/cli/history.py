"""Commands about what has changed."""

from typing import Any

COMMANDS: list[Any] = []
