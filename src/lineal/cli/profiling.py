"""Commands that measure what datasets hold."""

from typing import Any

COMMANDS: list[Any] = []
