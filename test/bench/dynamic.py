#!/usr/bin/env python3
"""Time spawning and the virtual machine, and soak both. See docs/spawn.md and docs/dvm.md.

usage: test/bench/dynamic.py spawn PREFIX [PEER...]
       test/beds/hosts 3 test/bench/dynamic.py submit PREFIX
       test/beds/hosts 3 test/bench/dynamic.py soak PREFIX

A PEER is NAME=MPICC,MPIEXEC; both commands may have flags.
"""
import contextlib
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = Path(__file__).resolve().with_name("spawn.c")
HOSTS = ["--host", "node1:1,node2:1,node3:1"]
SOAK = 1000


def run(command, seconds=60):
    return subprocess.run(["timeout", "-k", "1", str(seconds), *command], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True, check=True).stdout


def build(compiler, name):
    run([*shlex.split(compiler), "-O2", SOURCE, "-o", name])
    return f"./{name}"


def spawn(peers):
    """The libraries take turns, so that a change in the machine's speed hits them all."""
    commands = {}
    for peer in ["plait=mpicc,mpirun", *peers]:
        name, _, tools = peer.partition("=")
        compiler, _, launcher = tools.partition(",")
        commands[name] = [*shlex.split(launcher), "-n", "1", build(compiler, name), "3"]
    times = {name: [] for name in commands}
    for _ in range(3):
        for name, command in list(commands.items()):
            try:
                times[name].append(float(run(command, 6)))
            except (subprocess.CalledProcessError, ValueError):
                del commands[name]
    for name, found in times.items():
        print(f"{name}\t" + (f"{statistics.median(found):.1f} ms" if found else "fails or hangs"))


@contextlib.contextmanager
def machine():
    run(["plait-dvm", "--daemonize", "--report-uri", "uri", *HOSTS])
    try:
        yield ["mpirun", "--dvm", "file:uri"]
    finally:
        run(["plait-dvm", "stop", "--dvm", "file:uri"])


def submit():
    program = build("mpicc", "spawn")
    with machine() as submitter:
        commands = {"fresh launch": ["mpirun", *HOSTS, program], "submit": [*submitter, program]}
        times = {name: [] for name in commands}
        for _ in range(15):
            for name, command in commands.items():
                start = time.perf_counter()
                run(command)
                times[name].append(time.perf_counter() - start)
    for name, found in times.items():
        print(f"{name}\t{statistics.median(found) * 1e3:.1f} ms")


def census():
    """Processes, descriptors and KiB of private data of all of Plait's on the bed."""
    time.sleep(0.5)
    totals = [0, 0, 0]
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if (path / "comm").read_text().strip() not in ("mpirun", "plait-dvm", "spawn"):
                continue
            status = dict(line.split(":", 1) for line in (path / "status").read_text().splitlines())
            usage = 1, len(os.listdir(path / "fd")), int(status.get("RssAnon", "0").split()[0])
            totals = [total + more for total, more in zip(totals, usage)]
    return totals


def judge(what, early, late):
    print(f"{what}: " + ", ".join(f"{before} -> {after} {unit}" for before, after, unit
                                  in zip(early, late, ["processes", "descriptors", "KiB"])))
    return late[0] == early[0] and late[1] <= early[1] and late[2] <= early[2] + 128


def soak():
    program, flat = build("mpicc", "spawn"), True
    for what, starter in ("under mpirun", ["mpirun", "-n", "1"]), ("of a singleton", []):
        counts = []
        with subprocess.Popen([*starter, program, str(SOAK), "pause"], bufsize=0,
                              stdin=subprocess.PIPE, stdout=subprocess.PIPE) as job:
            while job.stdout.readline() == b"pause\n":
                counts.append(census())
                job.stdin.write(b"\n")
        flat &= job.returncode == 0 and judge(f"{SOAK} spawns {what}", *counts)
    with machine() as submitter:
        counts = []
        for number in range(1, SOAK + 1):
            run([*submitter, program])
            if number in (SOAK // 10, SOAK):
                counts.append(census())
    return 0 if judge(f"{SOAK} jobs in a virtual machine", *counts) and flat else "something grew"


def main(words):
    if len(words) < 2 or words[0] not in ("spawn", "submit", "soak"):
        return __doc__
    os.environ["PATH"] = f"{Path(words[1]).resolve()}/bin:{os.environ['PATH']}"
    with tempfile.TemporaryDirectory() as work:
        os.chdir(work)
        return {"spawn": lambda: spawn(words[2:]), "submit": submit, "soak": soak}[words[0]]()


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
