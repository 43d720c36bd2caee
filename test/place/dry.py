"""Runs mpirun --dry-run on a synthetic topology. It starts nothing and reaches no host."""

import os
import re
import shlex
import subprocess
import unittest
from pathlib import Path

BATCH = ("SLURM_", "PE_HOSTFILE", "PBS_", "LSB_")
TWO_BY_FOUR = "pack:2 numa:1 l3:1 l2:2 l1:2 core:1 pu:2"


class DryTest(unittest.TestCase):
    def write(self, name, text):
        Path(name).write_bytes(text.encode())

    def run_dry(self, line, topology=TWO_BY_FOUR, **variables):
        environment = {k: v for k, v in os.environ.items() if not k.startswith(BATCH)}
        words = shlex.split(line) + ([] if "--app" in line else ["a"])
        return subprocess.run(["mpirun", "--dry-run", *words], capture_output=True, text=True,
                              env=dict(environment, HWLOC_SYNTHETIC=topology, **variables),
                              timeout=20, check=False, errors="replace")

    def ranks(self, line, **variables):
        """The host, program and binding of each rank."""
        done = self.run_dry(line, **variables)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return re.findall(r"rank \d+ on (\S+): (.*), (?:not bound|bound to (\w+ \S+) .*)\n",
                          done.stdout)

    def check_hosts(self, cases, **variables):
        for line, want in cases.items():
            with self.subTest(line):
                self.assertEqual(" ".join(r[0] for r in self.ranks(line, **variables)), want)

    def check_cores(self, cases, **variables):
        """Each rank's cores; its hardware threads after a t; - if it is not bound."""
        for line, want in cases.items():
            with self.subTest(line):
                got = " ".join(r[2] or "-" for r in self.ranks(line, **variables))
                self.assertEqual(re.sub("hwthreads? ", "t", re.sub("cores? ", "", got)), want)

    def check_refusals(self, cases, **variables):
        for line, pattern in cases.items():
            with self.subTest(line):
                done = self.run_dry(line, **variables)
                self.assertRegex(done.stderr, rf"\Ampirun: .*{pattern}.*\n\Z")
                self.assertEqual(done.returncode, 1)
