"""Why a query ended, in the user's terms."""

import re
from collections.abc import Mapping

from lineal.model.errors import LinealError
from lineal.sources.virtual.settings import Limits

_ADVICE = re.compile(r"\n+(LINE \d+:|Possible (fixes|[Ss]olution)|Stack Trace|\s*file = ).*", re.S)
# A line of a file can hold columns that the reader is not meant to see.
_FILE_LINE = re.compile(r"\nOriginal Line:.*")
_KIND = re.compile(r"^(\w[\w ]*? Error: )+")


class QueryError(LinealError):
    """`kind` is DuckDB's, such as `Binder` or `Conversion`."""

    kind = ""


class QueryTimeoutError(LinealError):
    @classmethod
    def of(cls, limits: Limits) -> "QueryTimeoutError":
        message = f"The query was stopped at its time limit of {limits.timeout:g} s."
        return cls(message, _raising("timeout"))


class QueryMemoryError(LinealError):
    @classmethod
    def of(cls, limits: Limits) -> "QueryMemoryError":
        message = f"The query was stopped at its memory limit of {limits.memory} MB."
        return cls(message, _raising("memory"))

    @classmethod
    def on_disk(cls, limits: Limits) -> "QueryMemoryError":
        message = f"The query was stopped at its limit of {limits.disk} MB of memory on disk."
        return cls(message, _raising("disk"))


class TrialError(LinealError):
    """A query that was only tried has passed its limits. Its session goes on."""


class QueryUnreadError(LinealError):
    def __init__(self) -> None:
        message = "The query was stopped: its result lay unread while others waited for a turn."
        super().__init__(message, "Read it sooner, or raise `queries` in lineal.yml.")


class QueryCancelledError(LinealError):
    def __init__(self) -> None:
        super().__init__("The query was cancelled.")


def _raising(setting: str) -> str:
    return f"Narrow it, or raise `{setting}` under `virtual:` in lineal.yml."


def crashed() -> LinealError:
    hint = "If it happens again, write the query in another way, or lower `memory` in lineal.yml."
    return LinealError("The process that ran the query ended unexpectedly.", hint)


def explained(kind: str, text: str, names: Mapping[str, str], limits: Limits) -> LinealError:
    """`names` are the datasets', by their ids and the paths of their files."""
    if "max_temp_directory_size" in text:
        return QueryMemoryError.on_disk(limits)
    if "Memory" in kind or text.startswith("Out of Memory"):
        return QueryMemoryError.of(limits)
    message = _KIND.sub("", _FILE_LINE.sub("", _ADVICE.sub("", text)))
    for inner in sorted(names, key=len, reverse=True):
        message = message.replace(inner, names[inner])
    message = " ".join(message.split())[:1000]
    error = QueryError(message if message.endswith((".", "!", "?")) else f"{message}.")
    error.kind = text.partition(" Error: ")[0] if _KIND.match(text) else ""
    return error
