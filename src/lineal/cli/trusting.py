"""Commands about trust."""

from typing import Any

COMMANDS: list[Any] = []
