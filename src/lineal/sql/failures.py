"""Raised to give up on one statement; the script goes on with the next."""

import os

from lineal.model.problems import Code

LINK_HINT = "If it moves data, record that with `lineal link`."
VARIABLES_HINT = "Give its values under `variables:` in lineal.yml, or with --var."


class StatementError(Exception):
    def __init__(self, code: Code, message: str, hint: str, at: int = -1) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.hint = hint
        self.at = at


class ParseFailure(StatementError):
    def __init__(self, message: str, at: int) -> None:
        super().__init__(Code.PARSE_ERROR, message, "Correct the statement.", at)


def unsupported(what: str, at: int = -1) -> StatementError:
    return StatementError(Code.UNSUPPORTED, f"{what} is not resolved.", LINK_HINT, at)


def unknown_text(at: int) -> StatementError:
    message = "An unknown value stands for a part of the SQL here."
    return StatementError(Code.TEMPLATE, message, VARIABLES_HINT, at)


def fault(error: Exception) -> StatementError:
    """Lineal's own failure. The exception's text is left out, as it can quote a secret."""
    if os.environ.get("LINEAL_DEBUG"):
        raise error
    message = f"Lineal failed on this statement ({type(error).__name__})."
    hint = "Set LINEAL_DEBUG=1 for the traceback, and report it with the statement."
    return StatementError(Code.INTERNAL_ERROR, message, hint)
