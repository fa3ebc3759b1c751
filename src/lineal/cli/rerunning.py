"""Commands that run jobs again, and find what to reuse."""

from typing import Any

COMMANDS: list[Any] = []
