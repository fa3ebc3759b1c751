"""Ends one request to a source, from another thread or when its time is up."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from threading import Lock, Timer

from lineal.model.errors import LinealError
from lineal.sources.data.live import TimeLimitError


class Watch:
    def __init__(self, name: str, seconds: float, note: Callable[[str], None]) -> None:
        self.seconds = seconds
        self._name, self._note = name, note
        self._lock = Lock()
        self._reason: LinealError | None = None
        self._interrupt: Callable[[], object] = bool

    def sent(self, request: str, values: Sequence[object] = ()) -> None:
        shown = ", ".join(repr(each) if isinstance(each, str) else str(each) for each in values)
        self._note(f"{request} -- {shown}" if values else request)

    def cancel(self) -> None:
        self._stop(LinealError(f"Reading {self._name} was cancelled.", "Run the query again."))

    def check(self) -> None:
        if self._reason:
            raise self._reason from None

    @contextmanager
    def timed(self) -> Iterator[None]:
        """A source that was interrupted says so in its own words, which this replaces."""
        hint = "Filter it further, or raise the time limit under `virtual:` in lineal.yml."
        late = TimeLimitError(f"Reading {self._name} took longer than {self.seconds:g} s.", hint)
        timer = Timer(self.seconds, self._stop, [late])
        timer.daemon = True
        timer.start()
        try:
            yield
        except LinealError as error:
            self.check()
            error.hint = error.hint.removesuffix(" Nothing was removed.")
            raise
        finally:
            timer.cancel()
        self.check()

    @contextmanager
    def interruptible(self, interrupt: Callable[[], object]) -> Iterator[None]:
        with self._lock:
            self.check()
            self._interrupt = interrupt
        try:
            yield
        finally:
            with self._lock:
                self._interrupt = bool

    def _stop(self, reason: LinealError) -> None:
        # A server that cannot be told to stop has a time limit of its own.
        with self._lock, suppress(LinealError):
            self._reason = self._reason or reason
            self._interrupt()
