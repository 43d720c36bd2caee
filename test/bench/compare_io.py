#!/usr/bin/env python3
"""Run collective_io.c on several MPI installations in interleaved rounds.

Each figure is the median over the rounds, in milliseconds. The ratio is the fastest peer's time
divided by Plait's. Exits 1 if Plait writes more slowly than a peer. See docs/io.md.
"""
import argparse
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from compare import HERE, call, installations


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plait", required=True, metavar="PREFIX")
    parser.add_argument("--peer", action="append", default=[], metavar="PREFIX")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--edge", type=int, default=192, help="of the array")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--repeats", type=int, default=3, help="within a round")
    parser.add_argument("--folder", help="where the file goes")
    args = parser.parse_args()

    mpis = installations(args)
    times = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as work, \
            tempfile.TemporaryDirectory(dir=args.folder) as folder:
        for mpi in mpis:
            lib = Path(mpi.tool("mpicc")).parents[1] / "lib"
            call([mpi.tool("mpicc"), "-O2", "-w", f"-Wl,-rpath,{lib}", "-o", Path(work, mpi.name),
                  HERE / "collective_io.c"], 60)
        for turn, mpi in enumerate(mpis * args.rounds):
            words = (call([*mpi.launch(args.ranks), Path(work, mpi.name), Path(folder, str(turn)),
                           args.edge, args.repeats], 60) or "").split()
            for case, value in zip(words[::2], words[1::2]):
                times[case][mpi.name].append(float(value))

    print(" " * 10 + "".join(f"{mpi.name:>16}" for mpi in mpis) + "   ratio")
    behind = not times
    for case, runs in times.items():
        medians = {name: statistics.median(values) for name, values in runs.items()}
        row = "".join(f"{medians.get(mpi.name, float('nan')):16.1f}" for mpi in mpis)
        own = medians.pop("plait", float("inf"))
        ratio = min(medians.values(), default=own) / own
        behind |= case != "read" and not ratio >= 1
        print(f"{case:10}{row}{ratio:8.2f}")
    return int(behind)


if __name__ == "__main__":
    sys.exit(main())
