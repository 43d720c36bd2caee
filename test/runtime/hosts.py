"""What the tests on several hosts share. They run on node1 of a bed, whose hosts have all process
ids in common."""

import contextlib
import os
import subprocess
from pathlib import Path

from launching import LaunchTest

ALL = "mpirun --host node1,node2,node3"
CHAIN = f"{ALL} --mca routed_radix 1"  # node1 starts node2, which starts node3


def on(node, *command):
    return subprocess.run(["/run/bed/on", node, *command], check=True, text=True,
                          stdout=subprocess.PIPE).stdout


def live_processes():
    """By id, the command line of each process that is not the bed's own."""
    found = {}
    for path in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            words = (path / "cmdline").read_bytes().decode("latin-1").split("\0")[:-1]
            if words and not (path / "comm").read_text().startswith(("sshd", "slurm", "sge_")):
                found[int(path.name)] = words
    return found


class HostsTest(LaunchTest):
    def setUp(self):
        super().setUp()
        self.earlier = set(live_processes())

    def processes(self):
        return set(live_processes()) - self.earlier

    def process_on(self, node, last_word):
        """The id of the one process there whose command line ends so."""
        network = on(node, "readlink", "/proc/self/ns/net").strip()
        found = [pid for pid, words in live_processes().items()
                 if words[1:] == [last_word] and os.readlink(f"/proc/{pid}/ns/net") == network]
        self.assertEqual(len(found), 1)
        return found[0]

    def change(self, node, command, undo):
        on(node, "sh", "-ec", command)
        self.addCleanup(on, node, "sh", "-ec", undo)

    def stuck_job(self, mpirun):
        job = self.start(f"{mpirun} ./roles stuck")
        self.hear(job.stdout, "ready\n")
        return job

    def script(self, name, text):
        Path(name).write_text(f"#!/bin/sh\n{text}\n")
        Path(name).chmod(0o755)
        return f"./{name}"
