"""Raised to give up on one statement; the script goes on with the next."""

from lineal.model.problems import Code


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
    hint = "If it moves data, record that with `lineal link`."
    return StatementError(Code.UNSUPPORTED, f"{what} is not resolved.", hint, at)
