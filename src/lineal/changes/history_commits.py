"""The commits behind a scan's files, where those are in git."""

import re
import subprocess
from collections.abc import Iterable
from pathlib import Path

from lineal.changes.checkouts import repository_of
from lineal.changes.history_sql import shown_texts
from lineal.changes.history_step import Step
from lineal.changes.patches import blob_id
from lineal.model.sources import Source
from lineal.sources.sql_files import SQL_SUFFIXES
from lineal.store.writer import Writer

COMMITS_READ = 100
_SECONDS = 2
_LONGEST = 200
_FORMAT = "%x01%H%x02%P%x02%aN%x02%s"
_LOG = (
    *("git", "log", f"-{COMMITS_READ}", "--raw", "-z", "--no-abbrev", "--no-renames", "--relative"),
    *("--no-show-signature", "--no-color", f"--format={_FORMAT}", "--", "."),
)
_CHANGED = re.compile(r":\d+ \d+ \w+ (\w+) \w+\0([^\0]*)\0")

# By source and then by file: an id, an author and a subject.
Commits = dict[str, dict[str, tuple[str, str, str]]]


def last_commits(sources: Iterable[Source]) -> Commits:
    places = {
        each.name: Path(each.location) for each in sources if Path(each.location).is_absolute()
    }
    folders = {name: each if each.is_dir() else each.parent for name, each in places.items()}
    found = {each: _commits_in(each) for each in set(folders.values()) if repository_of(each)}
    return {name: found[folder] for name, folder in folders.items() if found.get(folder)}


def keep_commits(writer: Writer, commits: Commits) -> None:
    """Those of the files that the revision just made has changed."""
    after = writer.snapshot()
    step = Step(after.at(after.revision - 1), after)
    rewrites = step.rewrites([n for n, origin in step.origins.items() if origin.source in commits])
    files = set()
    for rewrite in rewrites.values():
        old, new = map(shown_texts, rewrite.definitions)
        files |= {(rewrite.origin.source, f) for f in {*old, *new} if old.get(f) != new.get(f)}
    writer.save_commits([(s, f, *map(_plain, commits[s][f])) for s, f in files if f in commits[s]])


def _plain(text: str) -> str:
    return text[:_LONGEST].replace("\0", " ")


def _commits_in(folder: Path) -> dict[str, tuple[str, str, str]]:
    """It reads the log alone: `git status` would run what the repository's settings name."""
    try:
        log = subprocess.run(_LOG, cwd=folder, capture_output=True, timeout=_SECONDS, check=True)
    except (OSError, subprocess.SubprocessError):
        return {}
    newest: dict[str, tuple[str, list[str]]] = {}
    for record in log.stdout.decode(errors="replace").split("\x01"):
        head, _, changed = record.partition("\0")
        for blob, file in _CHANGED.findall(changed):
            newest.setdefault(file, (blob, head.split("\x02", 3)))
    # The first commit of a shallow clone seems to have written every file.
    return {
        file: (head[0], head[2], head[3])
        for file, (blob, head) in newest.items()
        if len(head) == 4 and head[1] and _holds(folder / file, blob)
    }


def _holds(file: Path, blob: str) -> bool:
    if not file.is_file():
        return not blob.strip("0")
    if not file.name.lower().endswith((*SQL_SUFFIXES, ".py")):
        return False
    try:
        data = file.read_bytes()
    except OSError:
        return False
    return blob in map(blob_id, (data, data.replace(b"\r\n", b"\n")))
