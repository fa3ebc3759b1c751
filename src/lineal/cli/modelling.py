"""Commands about AI systems."""

from typing import Any

COMMANDS: list[Any] = []
