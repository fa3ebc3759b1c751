"""Dask's client, with a limit on the waits that have none."""

from contextlib import suppress
from typing import Any

import distributed

_CLOSING_SECONDS = 2


class BoundedClient(distributed.Client):
    def start(self, **options: Any) -> None:
        """Its own limit leaves out the greeting, which another program's port never sends."""
        try:
            super().start(callback_timeout=options["timeout"] + 1, **options)  # type: ignore[no-untyped-call]
        except Exception:
            self.close()
            raise

    def close(self, timeout: Any = None) -> None:
        with suppress(OSError):
            super().close(_CLOSING_SECONDS)  # type: ignore[no-untyped-call]

    def within(self, seconds: float, method: Any, *arguments: Any, **options: Any) -> Any:
        async def call() -> Any:
            return await method(*arguments, **options)

        return self.sync(call, callback_timeout=seconds)
