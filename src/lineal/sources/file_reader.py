"""What the readers of single files share: they own no folder, and change with Lineal's code."""

from pathlib import Path

from lineal.sources.registry import code_version


class FileReader:
    @property
    def version(self) -> str:
        return code_version()

    def owns(self, path: Path) -> Path | None:
        return None

    def others(self, root: Path) -> list[Path]:
        return []
