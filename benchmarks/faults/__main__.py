"""Injects faults into seeded warehouses, and lists what Lineal misses. Exits 1 below a target."""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.faults import report, trials
from benchmarks.faults.incidents import KINDS


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.faults", description=__doc__)
    parser.add_argument("seeds", nargs="?", default="0-11", help="one, or a range such as 0-11")
    parser.add_argument("--kinds", nargs="*", choices=KINDS, default=list(KINDS))
    parser.add_argument("--no-alarms", action="store_true", help="do not count false alarms")
    parser.add_argument(
        "--keep", type=Path, help="keep incidents in KEEP/SEED/KIND, or judge those there"
    )
    options, done = parser.parse_args(), []
    first, _, last = options.seeds.partition("-")
    for seed in range(int(first), int(last or first) + 1):
        with tempfile.TemporaryDirectory() as work:
            folder = Path(options.keep or work, str(seed)).absolute()
            done.append(trials.run(seed, options.kinds, folder, alarms=not options.no_alarms))
        print(*report.misses(done[-1]), sep="\n", flush=True)
    figures = list(report.figures(done))
    print(*figures, sep="\n")
    return int(any(figure.is_missed for figure in figures))


if __name__ == "__main__":
    sys.exit(main())
