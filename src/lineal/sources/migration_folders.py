"""Recognises folders of migrations, and puts their files in the order in which they run."""

import re
from collections import defaultdict
from pathlib import Path

_FLYWAY = re.compile(r"(?:[VUB]\d[\d._]*|R)__")
_UNDO = re.compile(r"^U\d[\d._]*__|(?:^|[._-])(?:down|undo|rollback)\.sql$", re.IGNORECASE)
_UP_OR_DOWN = re.compile(r"^\d.*[._](?:up|down)\.sql$", re.IGNORECASE)
_NUMBERED = re.compile(r"[vV]?\d")


def split_migrations(
    folder: Path, files: list[Path], forced: bool | None
) -> tuple[dict[Path, list[Path]], list[Path]]:
    """The migrations under each of their folders, without those that undo; then the other files."""
    groups: dict[Path, list[Path]] = defaultdict(list)
    others = []
    for file in files:
        root = folder if forced else None if forced is False else _root(folder, file)
        if root is None:
            others.append(file)
        elif not _UNDO.search(file.name):
            groups[root].append(file)
    return {
        root: sorted(group, key=lambda file: _version(root, file)) for root, group in groups.items()
    }, others


def _root(folder: Path, file: Path) -> Path | None:
    parents = file.parents if "migrat" in str(file).lower() else ()
    inside = [parent for parent in parents if parent.is_relative_to(folder)]
    named = next(
        (
            parent
            for parent in inside
            if "migrat" in parent.name.lower() and not _NUMBERED.match(parent.name)
        ),
        None,
    )
    if _FLYWAY.match(file.name) or _UP_OR_DOWN.match(file.name):
        return named if named and _NUMBERED.match(file.parent.name) else file.parent
    if named is None:
        return None
    # One folder for each migration, as Diesel and Prisma keep them.
    if _NUMBERED.match(file.parent.name) and file.parent != named:
        return file.parent.parent
    return file.parent if _NUMBERED.match(file.name) else None


def _version(root: Path, file: Path) -> tuple[bool, list[tuple[int, str]]]:
    """Numbers compare as numbers. Flyway's repeatable migrations run last."""
    flyway = _FLYWAY.match(file.name)
    text = flyway[0] if flyway and file.name[0] != "R" else file.relative_to(root).as_posix()
    if flyway and file.name[0] != "R":
        return False, [(int(number), "") for number in re.findall(r"\d+", text)]
    pieces = re.findall(r"(\d+)|(\D+)", text)
    return bool(flyway), [(int(number) if number else -1, word) for number, word in pieces]
