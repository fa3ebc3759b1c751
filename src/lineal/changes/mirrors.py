"""The base, laid out under the head's paths, so that its files get the head's names."""

from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from msgspec import structs

from lineal.sources.config import Project
from lineal.sources.dbt.artifacts import PROJECT_FILE

# Any other file may be code: BI files are told by their content.
_NO_CODE = (
    *(".py", ".pyc", ".js", ".ts", ".java", ".scala", ".sh", ".ipynb", ".md", ".rst", ".html"),
    *(".csv", ".tsv", ".jsonl", ".parquet", ".orc", ".avro", ".duckdb", ".sqlite", ".db", ".log"),
    *(".css", ".pdf", ".png", ".jpg", ".jpeg", ".gif", ".svg", ".tsx", ".jsx", ".go", ".c", ".h"),
)
_OF_DBT = (".py", ".csv", ".md")
_NEVER_ENTERED = ("node_modules", "site-packages")


def code_among(names: list[str]) -> set[str]:
    """Of a commit's paths, those that a reader of code may want."""
    ending = f"/{PROJECT_FILE}"
    projects = tuple(n.removesuffix(PROJECT_FILE) for n in names if f"/{n}".endswith(ending))
    return {
        name
        for name in names
        if not name.lower().endswith(_NO_CODE)
        or (name.endswith(_OF_DBT) and name.startswith(projects))
        if set(_NEVER_ENTERED).isdisjoint(PurePosixPath(name).parts)
    }


class Mirror:
    """A scratch tree of links."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def of(self, path: Path) -> Path:
        return self._folder / path.relative_to(path.anchor)

    def original(self, path: Path) -> Path:
        return Path(path.anchor) / path.relative_to(self._folder)

    def project(self, project: Project, root: Path) -> Project:
        """With its lineal.yml taken to lie in `root`."""
        placed = Project(root, project.config)
        entries = (structs.replace(e, path=str(self.of(placed.path_of(e)))) for e in placed.entries)
        return Project(self.of(root), structs.replace(project.config, sources=tuple(entries)))

    def show(self, real: Path, at: Path, without: Collection[Path] = ()) -> None:
        """Folders are made anew, since a scan enters no linked one."""
        if not real.is_dir() or (real / PROJECT_FILE).is_file():
            self._link(real, at)
            return
        self.of(at).mkdir(parents=True, exist_ok=True)
        for child in real.iterdir():
            if child.is_symlink() or child.name.startswith(".") or child.name in _NEVER_ENTERED:
                self._link(child, at / child.name)
            elif child not in without:
                self.show(child, at / child.name, without)

    def share(self, files: Iterable[Path]) -> None:
        """These are the same on both sides."""
        for file in files:
            self._link(file, file)

    def _link(self, real: Path, at: Path) -> None:
        link = self.of(at)
        # Below a link lies the user's own folder, where nothing may be written.
        if not any(p.is_symlink() for p in (link, *link.parents) if p.is_relative_to(self._folder)):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(real)
