"""Scans an estate at two sizes, then asks both and browses the larger. Exits 1 on a miss.

`python -m benchmarks.scale [--sizes SMALL LARGE] [--stores KIND ...] [--dbt] [--keep FOLDER]`
"""

import argparse
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from benchmarks import estate
from benchmarks.measuring import Figure, reported
from benchmarks.scale_answers import compared
from benchmarks.scale_scans import scanned
from benchmarks.scale_web import visited
from benchmarks.stores import KINDS, new_stores

SIZES = (4_000, 40_000)


def at_scale(
    work: Path, sizes: Sequence[int] = SIZES, kinds: Sequence[str] = KINDS, as_dbt: bool = False
) -> Iterator[Figure]:
    (work / "empty.sql").write_text("SELECT 1 AS one")
    sources = {size: _estate(work / str(size), size, as_dbt) for size in sizes}
    for kind in kinds:
        with new_stores(kind, work, ("small", "large")) as stores:
            yield Figure(f"{kind}: times as many models", sizes[1] / sizes[0])
            yield from scanned(sources, stores, work / "empty.sql")
            if not as_dbt:
                yield from compared(stores)
                yield from visited(stores[1])


def _estate(folder: Path, size: int, as_dbt: bool) -> Path:
    folder.mkdir()
    if not as_dbt:
        estate.write(folder, size)
        return folder
    estate.write_manifest(folder / "manifest.json", size)
    return folder / "manifest.json"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs=2, default=SIZES, help="counts of models")
    parser.add_argument("--stores", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--dbt", action="store_true", help="only scan, and a manifest")
    parser.add_argument("--keep", help="an empty folder, for the estates and SQLite's stores")
    given = parser.parse_args()
    folder: AbstractContextManager[str]
    folder = nullcontext(given.keep) if given.keep else tempfile.TemporaryDirectory()
    with folder as work:
        return reported(at_scale(Path(work).resolve(), given.sizes, given.stores, given.dbt))


if __name__ == "__main__":
    sys.exit(main())
