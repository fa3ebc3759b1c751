"""Commands for the audit log."""

from typing import Any

COMMANDS: list[Any] = []
