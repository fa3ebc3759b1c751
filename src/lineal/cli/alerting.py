"""Commands for SLAs, incidents and alerts."""

from typing import Any

COMMANDS: list[Any] = []
