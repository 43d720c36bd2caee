#!/usr/bin/env python3
"""Time whole jobs across hosts and print what a rank costs. See docs/performance.md.

usage: test/beds/hosts 64 test/bench/scale.py PREFIX
"""
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

RANKS_PER_HOST = 4
ROUNDS = 3


def timed(command):
    start = time.perf_counter()
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True,
                          check=True, timeout=120)
    return time.perf_counter() - start, done.stdout


def ssh_alone(hosts):
    """What reaching the hosts costs before any MPI has run."""
    start = time.perf_counter()
    shells = [subprocess.Popen(["ssh", "-n", host, "true"]) for host in hosts]
    if any(shell.wait(timeout=120) for shell in shells):
        sys.exit("ssh failed")
    return time.perf_counter() - start


def main(prefix):
    print("| Ranks | Hosts | Job, s | ssh alone, s | Resident, KiB | Of which data, KiB |")
    print("|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as work:
        program = Path(work, "footprint")
        source = Path(__file__).with_name("footprint.c")
        subprocess.run([prefix / "bin/mpicc", "-O2", source, "-o", program], check=True)
        for ranks in 8, 64, 256:
            hosts = [f"node{i + 1}" for i in range(ranks // RANKS_PER_HOST)]
            slots = ",".join(f"{host}:{RANKS_PER_HOST}" for host in hosts)
            command = [prefix / "bin/mpirun", "-n", str(ranks), "--host", slots, program]
            runs = [timed(command) for _ in range(ROUNDS)]
            costs = dict(line.split("\t") for line in runs[-1][1].splitlines())
            print(f"| {ranks} | {len(hosts)} | {statistics.median(s for s, _ in runs):.2f} "
                  f"| {ssh_alone(hosts[1:]):.2f} | {costs['resident-KiB']} | {costs['data-KiB']} |",
                  flush=True)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve()) if len(sys.argv) == 2 else __doc__)
