#!/usr/bin/env python3
"""Run the yardstick on Plait as built by Plait's mpicc and by each peer's, and compare the times.

The builds take turns in each case, for as many rounds as there is time. A figure is the median over
the rounds, in microseconds. A ratio is the median of each round's time over the native build's in
that round, since the machine's own speed drifts by more than is looked for.
Exits 1 if a ratio is above 1.05. See docs/performance.md.
"""
import argparse
import operator
import re
import statistics
import sys
import tempfile
import time
from pathlib import Path

from compare import HERE, build, installations, measure, placement_probe, steady

LIMIT = 1.05
CASES = re.findall(r'^ +\{"([\w-]+)",', (HERE / "yardstick.c").read_text(), re.M)


def sample(plait, programs, args, work):
    """Return each case's times by build."""
    shares_cache = placement_probe(work) if args.same_cache else None
    samples = {case: {name: [] for name in programs} for case in args.case or CASES}
    end = time.monotonic() + args.seconds
    order = list(programs)
    while True:
        for case, row in samples.items():
            if all(row.values()) and time.monotonic() > end:
                return samples
            for name in order:
                def job():
                    return measure(plait, "shm", programs[name], [case], 60)
                row[name].append((steady(job, shares_cache) if shares_cache else job)()[case])
        order = order[1:] + order[:1]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plait", metavar="PREFIX", required=True, help="where Plait is installed")
    parser.add_argument("--peer", action="append", default=[], metavar="PREFIX",
                        help="another MPI, beside Debian's two")
    parser.add_argument("--case", action="append", default=[], choices=CASES, metavar="CASE")
    parser.add_argument("--same-cache", action="store_true",
                        help="repeat any job whose cores did not share a cache")
    parser.add_argument("--seconds", type=float, default=80)
    args = parser.parse_args(namespace=argparse.Namespace(alone=False))
    *peers, plait = installations(args)
    with tempfile.TemporaryDirectory() as work:
        programs = {mpi.name: build(mpi, "shm", Path(work)) for mpi in [plait, *peers]}
        samples = sample(plait, programs, args, Path(work))

    print("| Case | Rounds | Native | " + " | ".join(f"{p.name} | Ratio" for p in peers) + " |")
    print("|---" + "|--:" * (2 + 2 * len(peers)) + "|")
    ratios = {peer.name: [] for peer in peers}
    for case, row in samples.items():
        native = statistics.median(row["plait"])
        cells = [case, str(len(row["plait"])), f"{native:.4g}"]
        for name, seen in ratios.items():
            seen.append(statistics.median(map(operator.truediv, row[name], row["plait"])))
            cells += [f"{statistics.median(row[name]):.4g}", f"{seen[-1]:.2f}"]
        print("| " + " | ".join(cells) + " |")
    for name, seen in ratios.items():
        print(f"{name}: geometric mean {statistics.geometric_mean(seen):.3f}, "
              f"{sum(ratio > LIMIT for ratio in seen)} of {len(seen)} above {LIMIT}")
    return any(ratio > LIMIT for seen in ratios.values() for ratio in seen)


if __name__ == "__main__":
    sys.exit(main())
