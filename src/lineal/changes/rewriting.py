"""Puts earlier text into a project's files, as they are on disk."""

import codecs
import io
import os
import re
import shutil
import uuid
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from pathlib import Path
from typing import NamedTuple

from lineal.changes.checkouts import repository_of
from lineal.changes.patches import patch_of
from lineal.changes.rollback_records import FileRestore
from lineal.model.errors import LinealError
from lineal.sources.config import Project
from lineal.sources.sql_files import SQL_SUFFIXES
from lineal.sources.text_files import MAX_FILE_BYTES, decode, encoding_of, read_bytes

_MARKS = {
    codecs.BOM_UTF8: "utf_8",
    codecs.BOM_UTF16_LE: "utf_16_le",
    codecs.BOM_UTF16_BE: "utf_16_be",
}
_ENDING = re.compile(r"\r\n?|\n")
_BY_HAND = "Nothing was changed. Take the text from `lineal versions`."


class ElsewhereError(LinealError):
    """The files are not in the project here."""


class Rewrite(NamedTuple):
    """`path` has its links resolved. None is no file."""

    path: Path
    before: bytes | None
    after: bytes | None


def rewrite_of(project: Project, restore: FileRestore) -> Rewrite:
    path = _located(project, restore)
    entries = (e for e in project.entries if e.path and Path(e.path) == Path(restore.source_path))
    encoding = project.settings(next(entries, None)).encoding
    before = read_bytes(path, MAX_FILE_BYTES, _BY_HAND) if path.exists() else None
    text = None if before is None else decode(before, path.name, encoding)
    wanted = _restored(restore, text)
    if wanted == text:
        return Rewrite(path, before, before)
    try:
        return Rewrite(path, before, None if wanted is None else _encoded(wanted, before, encoding))
    except UnicodeError:
        message = f"The earlier text cannot be written in the encoding of {restore.file}."
        raise LinealError(message, "Save the file as UTF-8, then try again.") from None


def _located(project: Project, restore: FileRestore) -> Path:
    """Whoever may scan can put any path in the store, so none is trusted."""
    root, folder = project.root.resolve(), project.root / restore.folder
    path = Path(os.path.realpath(folder / restore.file))
    is_same_place = restore.location in ("", str(project.root / restore.source_path))
    is_checkout = path.exists() or (project.is_marked and not Path(restore.location).exists())
    is_here = (
        (folder / "dbt_project.yml").is_file() if restore.holds != "whole" else folder.is_dir()
    )
    if restore.project != project.config.project or not (
        is_here and (is_same_place or is_checkout)
    ):
        message = f"The files of {restore.location or restore.source_path} are not in {root}."
        raise ElsewhereError(message, "Run this in the project that they were scanned from.")
    if not path.is_relative_to(root):
        hint = "Nothing was changed. Run this in a folder that holds it."
        raise ElsewhereError(f"{restore.file} lies outside the project {root}.", hint)
    suffixes = SQL_SUFFIXES if restore.holds == "whole" else (".sql", ".py")
    is_code = path.name.lower().endswith(suffixes) or (path.suffix == ".txt" and path.exists())
    if not is_code or ".git" in path.relative_to(root).parts:
        raise LinealError(
            f"Lineal writes only SQL and dbt files, and not {restore.file}.", _BY_HAND
        )
    return path


def _restored(restore: FileRestore, text: str | None) -> str | None:
    """The file's next text. One that has been restored already stays as it is."""
    now, wanted = restore.now, restore.wanted
    if restore.holds == "whole":
        if text in (now, wanted):
            return wanted
    elif restore.holds == "model":
        held = None if text is None else text.strip()
        if held == wanted:
            return text
        if held == now:
            return wanted and (text.replace(now, wanted) if text and now else f"{wanted}\n")
    elif (restored := _with_block(restore, text or "")) is not None:
        return restored
    step = "scan" if restore.holds == "whole" else "run `dbt compile`, scan"
    hint = (
        f"Nothing was changed. To keep that edit in the history, {step}, and roll back with --to."
    )
    raise LinealError(f"{restore.file} has changed on disk since it was scanned.", hint)


def _with_block(restore: FileRestore, text: str) -> str | None:
    name, wanted = restore.block_name, restore.wanted
    opening = rf"\{{%-?\s*snapshot\s+{re.escape(name)}\s*-?%\}}"
    block = re.search(rf"{opening}\s*(.*?)\s*\{{%-?\s*endsnapshot\s*-?%\}}", text, re.DOTALL)
    if (block[1] if block else None) not in (restore.now, wanted):
        return None
    if block:
        start, end = block.span(1 if wanted else 0)
        return text[:start] + (wanted or "") + text[end:]
    added = f"{{% snapshot {name} %}}\n\n{wanted}\n\n{{% endsnapshot %}}\n" if wanted else ""
    return "\n".join(filter(None, (text, added)))


def _encoded(text: str, like: bytes | None, encoding: str) -> bytes:
    """Lines that stay keep their own ending, and new ones get the file's most common."""
    like = like or b""
    mark = next((mark for mark in _MARKS if like.startswith(mark)), b"")
    codec = _MARKS.get(mark) or encoding or ("utf_8" if like.isascii() else encoding_of(like))
    old_text = like[len(mark) :].decode(codec)
    old = io.StringIO(old_text, newline="").readlines()
    new = io.StringIO(text, newline="").readlines()
    ending = Counter(_ENDING.findall(old_text) or ["\n"]).most_common(1)[0][0]
    lines = [line.replace("\n", ending) for line in new]
    if len(set(_ENDING.findall(old_text))) > 1:
        matcher = SequenceMatcher(None, [_ENDING.sub("\n", line) for line in old], new)
        for i, j, size in matcher.get_matching_blocks():
            lines[j : j + size] = old[i : i + size]
    return mark + "".join(lines).encode(codec)


def patch_for(project: Project, rewrites: Sequence[Rewrite]) -> str:
    """Git counts a patch's paths from the repository's root, wherever it is applied."""
    root = project.root.resolve()
    root = repository_of(root) or root
    changed = (each for each in rewrites if each.before != each.after)
    return "".join(patch_of(path.relative_to(root).as_posix(), *data) for path, *data in changed)


def write(rewrites: Sequence[Rewrite]) -> None:
    """Each new file is whole before the first one takes its place."""
    changed = [each for each in rewrites if each.before != each.after]
    drafts = {each.path: each.path.with_name(f".lineal-{uuid.uuid4().hex}") for each in changed}
    try:
        for path, before, after in changed:
            if after is not None:
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path].write_bytes(after)
                if before is not None:
                    shutil.copymode(path, drafts[path])
        for path, _, after in changed:
            if after is None:
                path.unlink()
            else:
                drafts[path].replace(path)
    except OSError as error:
        hint = "Check the folder's permissions and its disk."
        raise LinealError(f"Cannot write {path}: {error.strerror}.", hint) from None
    finally:
        for draft in filter(Path.exists, drafts.values()):
            draft.unlink()
