"""Ranks that MPICH's Hydra starts.

test: bed=hosts:2 timeout=120
"""

import shutil
import sys
import unittest

from runtime.launching import LaunchTest
from tasks import DirectLaunch, build_programs, places

setUpModule = build_programs


class Descriptor(DirectLaunch, LaunchTest):
    hydra = "mpiexec.hydra -launcher ssh"

    @property
    def four(self):
        return f"{self.hydra} -hosts node1:2,node2:2 -n 4"

    def test_mapping_that_repeats(self):
        self.assertEqual(self.output(f"{self.hydra} -hosts node1:2,node2 -n 5 ./task"),
                         places("node1", "node1", "node2", "node1", "node1"))

    def test_one_rank(self):
        self.assertEqual(self.output(f"{self.hydra} -n 1 ./task"), places("node1"))

    def test_several_programs(self):
        self.assertEqual(self.output(f"{self.hydra} -usize 9 -n 2 ./roles attributes a "
                                     ": -n 1 ./roles attributes b"),
                         ["0 a app 0 universe 9", "1 a app 0 universe 9", "2 b app 1 universe 9"])

    def test_a_first_session_after_finalize(self):
        command = f"{self.hydra} -n 2 ./roles late-session"
        self.ends(command, "MPI_Session_init.*PLAIT_pmi_leave_at_exit=1")
        self.assertEqual(self.output(command, env={"PLAIT_pmi_leave_at_exit": "1"}), [])

    def test_status_of_an_abort(self):
        self.assertEqual(self.ends(f"{self.four} ./roles abort 42", "MPI_Abort")[0], 42)


class Port(Descriptor):
    hydra = f"{Descriptor.hydra} -pmi-port"


if __name__ == "__main__":
    if not shutil.which("mpiexec.hydra"):
        print("needs the Debian package mpich")
        sys.exit(77)
    unittest.main()
