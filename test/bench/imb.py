#!/usr/bin/env python3
"""Compare the collectives of several MPI installations with Intel's MPI Benchmarks.

Give each installation's mpiexec and its build of IMB-MPI1 or IMB-NBC; the one named plait is
judged. A cell is one collective at one size: the median over the jobs of the slowest rank's time.
Times on two ranks are sorted by whether the cores shared a cache, and compared within a sort.
Prints the fastest peer's time divided by Plait's, and exits 1 if a cell is more than 10% behind.
"""
import argparse
import json
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from compare import FLAGS, call

# Barrier has no datatype, and takes the placement of the one before.
BLOCKING = ("Bcast Barrier Gather Gatherv Scatter Scatterv Allgather Allgatherv Alltoall Alltoallv "
            "Reduce Allreduce Reduce_scatter Reduce_scatter_block").split()
NONBLOCKING = [f"I{name.lower()}_pure" for name in BLOCKING[:-1]]
PLACEMENTS = {"": "", "@1": ", one cache", "@2": ", two caches"}
MOST_BEHIND = 1.1
RESOLUTION = 0.01  # of IMB's figures, in microseconds

# Times by table, collective, size and installation.
Samples = dict[str, dict[str, dict[str, dict[str, list[float]]]]]


def parse(output: str) -> Iterator[tuple[str, str, str, float]]:
    """Yield the placement, collective, size and time of each row whose placement did not change."""
    name, marks = "", [""]
    columns: list[str] = []
    for line in output.splitlines():
        marks += re.findall("@[12]", line)
        line = re.sub("@[12]", "", line)
        words = line.split()
        if heading := re.match(r"# Benchmarking (\w+)", line):
            name = heading[1]
        elif "#repetitions" in words:
            columns = words
        elif columns and len(words) == len(columns) and words[0].isdigit():
            row = dict(zip(columns, words))
            time = float(row.get("t_max[usec]") or row["t_pure[usec]"])
            if len(set(marks[1:])) <= 1:
                yield PLACEMENTS[marks[-1]], name, row.get("#bytes", "0"), time
            marks = marks[-1:]


def command(mpi: list[str], work: Path, args: argparse.Namespace) -> list[str]:
    name, mpiexec, program = mpi
    flags = FLAGS["mpich" if "mpich" in name else "openmpi"]["pair" if args.ranks == 2 else "many"]
    probe = ["env", f"LD_PRELOAD={work}/placement.so", f"PLACEMENT_FILE={work}/lines"]
    return [mpiexec, "-n", str(args.ranks), *flags.split(), *(probe if args.ranks == 2 else []),
            program, "-npmin", str(args.ranks), "-msglen", f"{work}/lengths", "-iter", args.iter,
            *(args.only or (NONBLOCKING if args.nonblocking else BLOCKING))]


def measure(samples: Samples, args: argparse.Namespace, work: Path) -> None:
    (work / "lengths").write_text("".join(f"{1 << power}\n" for power in range(*args.powers)))
    subprocess.run(["cc", "-O2", "-shared", "-fPIC", "-o", work / "placement.so",
                    Path(__file__).with_name("placement.c")], check=True)
    for mpi in args.mpi * args.rounds:
        (work / "lines").write_bytes(bytes(4096))
        for placement, name, size, time in parse(call(command(mpi, work, args), args.limit) or ""):
            table = samples.setdefault(f"{args.ranks} ranks{placement}", {})
            table.setdefault(name, {}).setdefault(size, {}).setdefault(mpi[0], []).append(time)
        if args.samples:
            args.samples.write_text(json.dumps(samples))


def show(samples: Samples) -> list[str]:
    """Print the tables of ratios, and return the cells that miss."""
    misses = []
    for title, table in sorted(samples.items()):
        sizes = sorted({size for row in table.values() for size in row}, key=int)
        print(f"\n| {title} | " + " | ".join(sizes) + " |\n" + "|---" * (len(sizes) + 1) + "|")
        for name, row in table.items():
            ratios = dict.fromkeys(sizes, "")
            for size, cell in row.items():
                times = {mpi: statistics.median(values) for mpi, values in cell.items()}
                own = times.pop("plait", None)
                if own is None or not times:
                    continue
                best = min(times, key=times.__getitem__)
                ratios[size] = f"{times[best] / max(own, RESOLUTION):.2f}"
                if own > MOST_BEHIND * times[best]:
                    misses.append(f"{title}: {name} of {size} bytes takes {own:.2f} us, "
                                  f"{best} {times[best]:.2f}")
            if any(ratios.values()):
                print(f"| {name} | " + " | ".join(ratios.values()) + " |")
    return misses


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mpi", nargs=3, action="append", default=[],
                        metavar=("NAME", "MPIEXEC", "IMB"),
                        help="an installation; an MPICH must have mpich in its name")
    parser.add_argument("--nonblocking", action="store_true", help="the programs are IMB-NBC")
    parser.add_argument("--ranks", type=int, default=2)
    parser.add_argument("--only", nargs="+", metavar="BENCHMARK")
    parser.add_argument("--powers", type=int, nargs=3, default=[2, 23, 1],
                        metavar=("FIRST", "END", "STEP"), help="sizes, as a range of powers of two")
    parser.add_argument("--iter", default="1000,40", help="IMB's option: repetitions, megabytes")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--limit", type=int, default=60, metavar="SECONDS", help="for one job")
    parser.add_argument("--samples", type=Path, metavar="FILE",
                        help="add to the samples that are kept there, and judge them all")
    args = parser.parse_args()
    samples: Samples = {}
    if args.samples and args.samples.exists():
        samples = json.loads(args.samples.read_text())
    with tempfile.TemporaryDirectory() as work:
        measure(samples, args, Path(work))
    misses = show(samples)
    print(f"\n{len(misses)} cells are more than 10% behind", *misses, sep="\n")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
