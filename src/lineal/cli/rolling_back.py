"""Commands that go back to an earlier state."""

from typing import Any

COMMANDS: list[Any] = []
