"""Moves, backs up and restores a whole store. No server does these: they span all spaces."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path

from lineal.access.books import Books, append
from lineal.access.deeds import Actor, Deed
from lineal.access.verifying import verify_audit_log
from lineal.api.client import is_server, own_name, store_location
from lineal.model.errors import EmptySpaceError, LinealError
from lineal.store.audit_log import AuditTables
from lineal.store.backends.choosing import backend_for
from lineal.store.store import Store, is_space_name
from lineal.store.whole.backups import Backup, backup_in, write_backup
from lineal.store.whole.contents import Contents, Part, Progress
from lineal.store.whole.copying import Replacement, Terms, replacing
from lineal.store.whole.loading import up_to_date
from lineal.store.whole.reading import contents_of

# Told how many rows have been copied, and out of how many.
OnProgress = Callable[[int, int], None]


@dataclass(slots=True)
class CopiedPart:
    """A space, or a shared part such as `_people`. Its rows were counted at both ends."""

    name: str
    format: str
    rows: int


@dataclass(slots=True)
class StoreCopy:
    """`target` holds what `source` held at the time `as_of`."""

    source: str
    target: str
    as_of: datetime
    rows: int
    parts: list[CopiedPart]
    warnings: list[str] = field(default_factory=list)


def move_store(
    to: str | Path, *, store: str | Path | None = None, progress: OnProgress | None = None
) -> StoreCopy:
    """Copies every space and shared part into a new folder or an empty database.

    The source stays as it is. What is written to it meanwhile is not copied.
    """
    if not to:
        raise LinealError("The target has no name.", "Give a folder or a postgresql:// URL.")
    source, target, began = _at_hand(store), _at_hand(to), datetime.now(UTC)
    with contents_of(source) as stored, up_to_date(stored) as contents:
        terms = Terms("Give a new folder or an empty database.", _counting(contents, progress))
        with replacing(target, contents, terms):
            copy = _copy(_place(source), _place(target), began, contents.parts)
    with contents_of(source) as later:
        if later.parts != stored.parts:
            hint = "Stop its writers, and move again into an empty target."
            copy.warnings.append(
                f"The source was written to meanwhile. The copy lacks that. {hint}"
            )
    copy.warnings += _broken_logs(target, copy)
    return copy


def backup_store(
    file: str | Path, *, store: str | Path | None = None, progress: OnProgress | None = None
) -> StoreCopy:
    """Writes one state of the whole store into a file. Nobody has to wait for it."""
    source, path, began = _at_hand(store), Path(file).expanduser(), datetime.now(UTC)
    if path.exists() and not path.is_file():
        raise LinealError(f"{path} is not a file.", "Name the file that is to hold the backup.")
    if path.resolve().parent == Path(source).expanduser().resolve():
        raise LinealError("A backup does not belong in the store's folder.", "Name another file.")
    with contents_of(source) as contents:
        write_backup(contents, path, _counting(contents, progress))
    return _copy(_place(source), str(path), began, contents.parts)


def restore_store(
    file: str | Path,
    *,
    store: str | Path | None = None,
    replace: bool = False,
    progress: OnProgress | None = None,
) -> StoreCopy:
    """Fills an empty store from a backup, or with `replace` one that is in use."""
    target, path = _at_hand(store), Path(file).expanduser()
    if_used = None if replace else "Add --replace to give that up, or restore into an empty store."
    with backup_in(path) as backup, up_to_date(backup) as contents:
        copy = _copy(str(path), _place(target), backup.manifest.made, contents.parts)
        with replacing(target, contents, Terms(if_used, _counting(contents, progress))) as made:
            _record(made, backup, path, replace)
    copy.warnings += [
        f"The space {name} was not in the backup, and is gone." for name in made.dropped
    ]
    copy.warnings += [
        f"The audit log of {space} was of another history, and was set aside at {anchor}."
        for space, anchor in made.set_aside.items()
    ]
    copy.warnings += _broken_logs(target, copy)
    return copy


def _record(made: Replacement, backup: Backup, file: Path, replace: bool) -> None:
    """In the restore's own transaction, so that none goes unrecorded."""
    for space in filter(is_space_name, (*(part.name for part in backup.parts), *made.dropped)):
        details = {
            "backup_of": backup.manifest.made.isoformat(timespec="seconds"),
            "replace": replace,
            "space_removed": space in made.dropped,
            "log_set_aside": made.set_aside.get(space),
        }
        deed = Deed("restore", file.name, {name: each for name, each in details.items() if each})
        append(made.chain(space), space, Actor(own_name()), deed)


def _broken_logs(location: str, copy: StoreCopy) -> list[str]:
    spaces = [part.name for part in copy.parts if is_space_name(part.name)]
    hint = "See `lineal audit-log --verify`."
    return [
        f"The audit log of {s} does not verify. {hint}" for s in spaces if _is_broken(location, s)
    ]


def _is_broken(location: str, space: str) -> bool:
    with closing(AuditTables(location)) as tables, closing(Store(location, space)) as store:
        try:
            return not verify_audit_log(Books(tables, store, space, Actor(""))).intact
        except EmptySpaceError:
            return False


def _counting(contents: Contents, tell: OnProgress | None) -> Progress:
    done, total = 0, sum(part.rows for part in contents.parts)

    def add(rows: int) -> None:
        nonlocal done
        done += rows
        if tell:
            tell(done, total)

    return add


def _at_hand(store: str | Path | None) -> str:
    if is_server(location := store_location(store)):
        hint = "Give the folder or the postgresql:// URL that it serves. It can go on serving."
        raise LinealError("A whole store cannot be reached through its server.", hint)
    return location


def _place(location: str) -> str:
    return backend_for(location, "default").place


def _copy(source: str, target: str, as_of: datetime, parts: list[Part]) -> StoreCopy:
    copied = [CopiedPart(part.name, part.format, part.rows) for part in parts]
    return StoreCopy(source, target, as_of, sum(part.rows for part in copied), copied)
