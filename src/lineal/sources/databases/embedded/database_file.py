"""What SQLite and DuckDB share: a database is a file, and keeps the text that made its tables."""

from pathlib import Path
from typing import NamedTuple

from lineal.connections.address import Address
from lineal.connections.databases import DatabaseError
from lineal.connections.failures import Failure
from lineal.schemas.view import SchemaView
from lineal.sources.config import Project, absolute, config_folder, working_project
from lineal.sources.databases.objects import Instance
from lineal.sql.cursor import Cursor
from lineal.sql.inputs import Settings, Text
from lineal.sql.positions import Lines
from lineal.sql.session import Session

_LOCKED_HINT = "Close the program that is writing to it, or scan a copy."
DAMAGED_HINT = "Check that it is a whole database file, which this user may read."


class DatabaseFile(NamedTuple):
    """`address` is what messages call it."""

    path: Path
    address: Address
    instance: Instance

    def unusable(self, error: DatabaseError, is_locked: bool) -> DatabaseError:
        error.hint = f"{_LOCKED_HINT if is_locked else DAMAGED_HINT} Nothing was removed."
        return error


def file_at(address: Address, root: Path) -> Path:
    """As SQLAlchemy writes it, with four slashes before an absolute path, or as dbt does."""
    written = address.path if not address.authority else f"{address.authority}/{address.path}"
    written = written.rstrip("/")
    readings = [
        root / Path(written).expanduser(),
        *([] if address.authority else [Path("/", written)]),
    ]
    found = next((path for path in readings if path.is_file()), None)
    if found is None:
        hint = f"Write it as {address.system}:///path/to/file, or give the path alone."
        raise DatabaseError.of(address, Failure.MISSING, f"no file is at {readings[0]}", hint)
    return absolute(found)


def project_around(file: Path) -> Project:
    return Project(config_folder(file.parent) or working_project().root)


def formulas_in(create: str, dialect: str) -> dict[str, str]:
    """What each generated column of a CREATE TABLE is computed by, by its lower-case name."""
    session = Session(Settings(dialect), SchemaView(lambda _: None))
    cursor = Cursor(session.passage(create, Lines(Text("", create)), 0)[0])
    cursor.before("(")
    formulas = {}
    for item in cursor.group().items() if cursor.word == "(" else ():
        if (formula := item.after("AS")).word == "(":
            formulas[item.token.text.lower()] = formula.group().text
    return formulas
