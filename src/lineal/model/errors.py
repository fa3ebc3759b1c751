"""Errors that end a command. What only affects part of the input is a problem instead."""

from collections.abc import Sequence


class LinealError(Exception):
    """Input or usage that cannot be used at all, with the next step to take."""

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message, hint)
        self.message = message
        self.hint = hint

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()

    def __reduce__(self) -> tuple[object, ...]:
        """Any subclass can leave a worker process, whatever its constructor takes."""
        return _rebuilt, (type(self), self.args), vars(self)


def _rebuilt(kind: type[LinealError], args: tuple[object, ...]) -> LinealError:
    return kind.__new__(kind, *args)


class _ListingError(LinealError):
    """Its hint introduces a list."""

    def __init__(self, message: str, hint: str = "", candidates: Sequence[str] = ()) -> None:
        super().__init__(message, hint)
        self.candidates = list(candidates)

    def __str__(self) -> str:
        return "\n  ".join([super().__str__(), *self.candidates])


class NameLookupError(_ListingError):
    """A name matched no dataset or column, or several."""


class BreakingChangeError(_ListingError):
    """The change needs force. `candidates` are what it would break, each with the reason."""


class EmptySpaceError(LinealError):
    """Nothing has been written to the space."""


class StoreUnavailableError(LinealError):
    """The store cannot be reached or written. The same request may work later."""


class ForbiddenError(LinealError):
    """The caller's role does not allow it."""


def missing_extra(feature: str, extra: str) -> LinealError:
    hint = f'Install it from Lineal\'s checkout with: pip install ".[{extra}]"'
    return LinealError(f"{feature} needs the extra `{extra}`.", hint)
