"""A backup is a zip file: each table's rows as MessagePack, and a manifest with their checksums."""

import os
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from hashlib import file_digest, sha256
from importlib import metadata
from pathlib import Path
from typing import IO, Any
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

import msgspec

from lineal.model.errors import LinealError
from lineal.store.whole.contents import Contents, Part, Progress, Rows, Table

FORMAT = 1
_MANIFEST = "manifest.json"
_LENGTH_BYTES = 8
_rows_of = msgspec.msgpack.Decoder(list[tuple[Any, ...]]).decode
# zipfile has no one error for a file that is not as it expects.
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, OSError)


class _Heading(msgspec.Struct):
    """What every format begins with."""

    lineal_backup: int


class Manifest(_Heading):
    made: datetime
    version: str
    parts: list[Part]
    sha256: dict[str, str]


def write_backup(contents: Contents, file: Path, progress: Progress) -> None:
    """A file of that name stays as it is until the new one is whole. Only its owner can read it."""
    _check_replaceable(file)
    made, digests = datetime.now(UTC), {}
    with _replacing(file) as draft, ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for part in contents.parts:
            for table in (each for each in part.tables if each.rows):
                with archive.open(_member(part, table), "w", force_zip64=True) as member:
                    batches = contents.batches(part, table)
                    digests[_member(part, table)] = _write_rows(member, batches, progress)
        manifest = Manifest(FORMAT, made, metadata.version("lineal"), contents.parts, digests)
        archive.writestr(_MANIFEST, msgspec.json.encode(manifest))


def _check_replaceable(file: Path) -> None:
    if str(file) == "-":
        raise LinealError("A backup cannot go to standard output.", "Name a file.")
    try:
        if file.exists() and file.stat().st_size:
            with ZipFile(file) as archive:
                msgspec.json.decode(archive.read(_MANIFEST), type=_Heading)
    except (*_DAMAGE, msgspec.DecodeError):
        message = f"{file} exists, and cannot be read as an earlier backup."
        raise LinealError(message, "Name another file, or remove that one.") from None


def _write_rows(member: IO[bytes], batches: Iterator[Rows], progress: Progress) -> str:
    digest = sha256()
    for rows in batches:
        packed = msgspec.msgpack.encode(rows)
        for piece in (len(packed).to_bytes(_LENGTH_BYTES), packed):
            member.write(piece)
            digest.update(piece)
        progress(len(rows))
    return digest.hexdigest()


@contextmanager
def _replacing(file: Path) -> Iterator[IO[bytes]]:
    try:
        with tempfile.TemporaryDirectory(prefix=f".{file.name}.", dir=file.parent) as scratch:
            draft = Path(scratch, "unfinished")
            draft.touch(0o600)
            with draft.open("wb") as opened:
                yield opened
                opened.flush()
                os.fsync(opened.fileno())
            draft.replace(file)
    except OSError as error:
        message = f"Cannot write {file}: {error.strerror}."
        raise LinealError(message, "Check its folder and its disk, or name another file.") from None


class Backup:
    """Opening one checks all of it."""

    def __init__(self, file: Path, archive: ZipFile) -> None:
        self._file, self._archive = file, archive
        text = archive.read(_MANIFEST)
        if (found := msgspec.json.decode(text, type=_Heading).lineal_backup) > FORMAT:
            message = f"{file} has format {found}, and this Lineal reads backups up to {FORMAT}."
            raise LinealError(message, "Upgrade Lineal. Nothing was changed.")
        self.manifest = msgspec.json.decode(text, type=Manifest)
        self.parts = self.manifest.parts
        for name in (_member(part, t) for part in self.parts for t in part.tables if t.rows):
            with archive.open(name) as member:
                found_digest = file_digest(member, sha256).hexdigest()  # type: ignore[call-overload]
            if found_digest != self.manifest.sha256[name]:
                raise BadZipFile(f"the checksum of {name} is wrong")

    def batches(self, part: Part, table: Table) -> Iterator[Rows]:
        if table.rows:
            with _explained(self._file), self._archive.open(_member(part, table)) as member:
                while length := member.read(_LENGTH_BYTES):
                    yield _rows_of(member.read(int.from_bytes(length)))


@contextmanager
def backup_in(file: Path) -> Iterator[Backup]:
    try:
        opened = file.open("rb")
    except OSError as error:
        raise LinealError(f"Cannot read {file}: {error.strerror}.", "Check its path.") from None
    with opened:
        with _explained(file):
            backup = Backup(file, ZipFile(opened))
        yield backup


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except (*_DAMAGE, msgspec.DecodeError) as error:
        message = f"{file} is damaged, cut short, or no backup of Lineal's: {str(error)[:200]}."
        raise LinealError(message, "Nothing was changed. Try another copy.") from None


def _member(part: Part, table: Table) -> str:
    return f"{part.name}/{table.name}.msgpack"
