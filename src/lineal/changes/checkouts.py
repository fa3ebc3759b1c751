"""Copies files of a git commit to a scratch folder, leaving the repository as it is."""

import os
import subprocess
from collections.abc import Callable, Sequence
from pathlib import Path, PurePosixPath

from lineal.model.errors import LinealError

# Hooks run with these set, relative to a folder that may not be ours.
_OF_A_HOOK = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")
_SETTINGS = (
    *(f"core.{name}=false" for name in ("splitIndex", "sparseCheckout", "fsmonitor")),
    f"core.hooksPath={os.devnull}",
)
_LINK, _SUBMODULE = "120000", "160000"
_FETCH_HINT = "This clone is shallow: fetch more (`git fetch --unshallow`, or `fetch-depth: 0`)."

# Given all the paths of a commit, those that are worth copying.
Chooser = Callable[[list[str]], set[str]]


def repository_of(path: Path) -> Path | None:
    return next((p for p in (path, *path.parents) if (p / ".git").exists()), None)


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root

    def commit(self, ref: str) -> str | None:
        """`A...B` is where B left A. None for the HEAD of a repository with no commit yet."""
        left, dots, right = ref.partition("...")
        if dots:
            ends = self._commit(left or "HEAD"), self._commit(right or "HEAD")
            if not (shared := self._git("merge-base", *ends, may_fail=True).strip()):
                raise self._missing(f"The two ends of {ref} have no commit in common.")
            return shared
        return None if ref == "HEAD" and not self._find(ref) else self._commit(ref)

    def has(self, ref: str) -> bool:
        return bool(self._find(ref))

    def ignored(self, files: Sequence[Path]) -> list[Path]:
        names = "".join(f"{file.relative_to(self.root).as_posix()}\0" for file in files)
        found = self._git("check-ignore", "-z", "--stdin", given=names, may_fail=True)
        return [self.root / name for name in found.split("\0")[:-1]]

    def copy(self, commit: str, places: Sequence[Path], choose: Chooser, to: Path) -> None:
        """Through an index of its own, so that git's filters and encodings apply."""
        listed = self._git("ls-tree", "-r", "-z", "--full-tree", commit).split("\0")[:-1]
        entries = {entry.partition("\t")[2]: entry for entry in listed}
        wanted = choose(list(entries))
        wanted |= {name for name, e in entries.items() if e.startswith((_LINK, _SUBMODULE))}
        queue = list(places)
        for place in queue:
            own = place.relative_to(self.root).as_posix()
            inside = "" if own == "." else f"{own}/"
            names = [n for n in entries if n == own or (n in wanted and n.startswith(inside))]
            taken = {name: entries.pop(name) for name in names}
            self._write([e for e in taken.values() if not e.startswith(_SUBMODULE)], to)
            for name, entry in taken.items():
                if entry.startswith(_SUBMODULE) and (self.root / name / ".git").exists():
                    inner = Repository(self.root / name)
                    inner.copy(inner._commit(entry.split()[2]), [inner.root], choose, to / name)
                elif (to / name).is_symlink():
                    queue += self._follow(PurePosixPath(name), to)

    def _follow(self, name: PurePosixPath, to: Path) -> list[Path]:
        """Points a link at the commit's own copy, or at the real thing outside the repository."""
        link = to / name
        target = Path(os.path.normpath(self.root / name.parent / link.readlink()))
        is_inside = target.is_relative_to(self.root)
        link.unlink()
        link.symlink_to(to / target.relative_to(self.root) if is_inside else target)
        return [target] if is_inside else []

    def _write(self, entries: list[str], to: Path) -> None:
        if entries:
            to.mkdir(parents=True, exist_ok=True)
            index = to / ".index"
            self._git("update-index", "-z", "--index-info", given="\0".join(entries), index=index)
            self._git("checkout-index", "--all", "--force", f"--prefix={to}/", index=index)
            index.unlink()

    def _find(self, ref: str) -> str:
        asked = ("rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        found = self._git(*asked, may_fail=True).strip()
        return found if found.isalnum() else ""

    def _commit(self, ref: str) -> str:
        """CI checks out one branch, and knows the others only as the remote's."""
        if found := self._find(ref) or self._find(f"origin/{ref}"):
            return found
        raise self._missing(f"{ref} is neither a path nor a commit of {self.root}.")

    def _missing(self, message: str) -> LinealError:
        is_shallow = self._git("rev-parse", "--is-shallow-repository").strip() == "true"
        usual = "Name a folder, a file, or a branch, tag or commit that has been fetched."
        return LinealError(message, _FETCH_HINT if is_shallow else usual)

    def _git(
        self, *arguments: str, given: str = "", index: Path | None = None, may_fail: bool = False
    ) -> str:
        environment = {name: value for name, value in os.environ.items() if name not in _OF_A_HOOK}
        settings = [word for each in _SETTINGS for word in ("-c", each)]
        try:
            done = subprocess.run(
                ["git", *settings, *arguments],
                input=os.fsencode(given),
                capture_output=True,
                check=False,
                cwd=self.root,
                env=environment | ({"GIT_INDEX_FILE": str(index)} if index else {}),
            )
        except OSError as error:
            message = f"Cannot run git: {error.strerror}."
            raise LinealError(message, "Install git, or give --base a folder.") from None
        if done.returncode and not may_fail:
            said = " ".join(done.stderr.decode(errors="replace").split())
            raise LinealError(f"git {arguments[0]} failed: {said}", "Check the repository.")
        return os.fsdecode(done.stdout)
