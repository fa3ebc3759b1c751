"""The command that writes an audit report."""

from typing import Any

COMMANDS: list[Any] = []
