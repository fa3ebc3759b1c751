"""A change to one model of the largest dbt sample, graded by Lineal and by parrant."""

import gzip
import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measuring import LARGEST_SAMPLE, LINEAL, REPOSITORY, Command, Figure, compare

PARRANT = REPOSITORY / ".venv-parrant/bin/parrant"
MODEL = "model.the_tuva_project.core__medical_claim"


def write_states(work: Path) -> tuple[Path, Path]:
    """The head has a new filter on one model."""
    base, head = work / "base", work / "head"
    base.mkdir()
    for name in ("manifest.json", "catalog.json"):
        (base / name).write_bytes(gzip.decompress((LARGEST_SAMPLE / f"{name}.gz").read_bytes()))
    shutil.copytree(base, head)
    manifest = json.loads((head / "manifest.json").read_bytes())
    for code in ("raw_code", "compiled_code"):
        manifest["nodes"][MODEL][code] += "\nwhere paid_amount > 0"
    manifest["nodes"][MODEL]["checksum"]["checksum"] = "changed"
    (head / "manifest.json").write_text(json.dumps(manifest))
    return base / "manifest.json", head / "manifest.json"


def dbt_diff(work: Path) -> Iterator[Figure]:
    base, head = write_states(work)

    def scan() -> Command:
        shutil.rmtree(work / "store", ignore_errors=True)
        return [LINEAL, "scan", head, "--store", work / "store"]

    own: Command = [LINEAL, "diff", head, "--base", base, "--store", work / "none"]
    peer: Command = [PARRANT, "impact", "--manifest", head, "--base-manifest", base]
    peer = [*peer, "--catalog", head.with_name("catalog.json")]
    costs = compare({"scan": scan, "diff": lambda: own, "parrant": lambda: peer}, rounds=3)
    yield Figure("One changed model of 210: lineal diff, CPU s", costs["diff"].cpu)
    yield Figure("  lineal diff / cold scan", costs["diff"].cpu / costs["scan"].cpu, 1.5)
    yield Figure("  lineal diff / parrant, wall", costs["diff"].wall / costs["parrant"].wall, 1)
