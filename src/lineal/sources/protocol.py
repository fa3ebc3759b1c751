"""What a reader of one kind of source provides, as a `lineal.sources` entry point."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple, Protocol

from lineal.connections.address import Address
from lineal.model.errors import LinealError
from lineal.model.facts import Definition, Facts
from lineal.model.queries import QueryBatch, Size
from lineal.model.runs import Event
from lineal.model.sources import SourceSettings
from lineal.schemas.view import SchemaView
from lineal.sources.text_files import relative


class Unread(NamedTuple):
    """A part of a source that could not be read. It becomes a problem.

    With `hides`, origins may be missing because of it, so the scan retires none.
    """

    part: str
    error: LinealError
    hides: bool = True


# Events and queries join the space's history, where no later scan retires them.
Found = Definition | Event | QueryBatch | Size | Unread


class Appetite(Enum):
    """Readers choose in this order, and a file goes to the first that accepts it."""

    CODE = "code"
    # From here on, not what a dbt project leaves beside itself: its database and its logs.
    RECORDS = "records"
    LEFTOVERS = "leftovers"


@dataclass(frozen=True, slots=True)
class Location:
    """`path` is what the user named, and `files` are what it holds, unless a reader owns it."""

    folder: Path
    path: Path
    files: list[Path]
    settings: SourceSettings
    # An origin's definition at the last scan.
    previous: Callable[[str], Definition | None]
    source: str = ""
    bookmarks: Mapping[str, str] = field(default_factory=dict)

    def relative(self, file: Path) -> str:
        return relative(file, self.folder)


@dataclass(frozen=True, slots=True)
class Site:
    """A live system. `root` is where the relative paths in its URL start."""

    address: Address
    root: Path
    settings: SourceSettings
    previous: Callable[[str], Definition | None]
    source: str = ""
    bookmarks: Mapping[str, str] = field(default_factory=dict)
    # The user has said that what is missing is really gone.
    allows_removal: bool = False

    def excludes(self, *parts: str) -> bool:
        """Whether an `exclude` pattern matches a part of this name, or some of them together."""
        names = (
            ".".join(parts[start : end + 1]).lower()
            for end in range(len(parts) if self.settings.exclude else 0)
            for start in range(end + 1)
        )
        return any(fnmatchcase(n, each.lower()) for n in names for each in self.settings.exclude)


class Reader(Protocol):
    """Reading is cheap and runs at every scan; resolving runs only for what has changed."""

    # Stored origins are resolved again when it changes.
    version: str
    appetite: Appetite
    # Of the URLs that it reads, without a driver. `*` takes those that no other reader does.
    schemes: tuple[str, ...]

    def owns(self, path: Path) -> Path | None:
        """The root of the project that this path stands for, if it is read whole by this reader."""

    def others(self, root: Path) -> Iterable[Path]:
        """What lies in a project that it owns without being part of it."""

    def accepts(self, file: Path, alone: bool) -> bool:
        """`alone` says that the user named this very file."""

    def begins(self, file: Path) -> str:
        """Where files go on from each other, a key that puts the older ones first."""

    def read(self, location: Location) -> Iterable[Found]:
        """A bad file is an unreadable origin, and the others are read."""

    def fetch(self, site: Site) -> Iterable[Found]:
        """After a `LinealError`, all that the source had stays as it was."""

    def resolve(self, definition: Definition, schemas: SchemaView) -> Facts:
        """Uses nothing but its arguments: it may run in another process, or much later."""
