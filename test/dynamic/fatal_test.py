"""A fatal fault ends the job with one message and a status that is not 0.

test: over=shm,tcp,hosts
"""

import subprocess
import unittest
from pathlib import Path


class FatalTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        subprocess.run(["mpicc", Path(__file__).with_name("fatal.c"), "-o", "fatal"], check=True)

    def check(self, command, status, message):
        done = subprocess.run(command.split(), capture_output=True, text=True, timeout=30)
        self.assertEqual(done.stderr.count(message), 1, done.stderr)
        self.assertEqual(done.returncode, status)

    def test_bad_argument(self):
        self.check("mpirun -n 2 ./fatal argument", 11,
                   "failed in MPI_Cartdim_get: comm must have a Cartesian topology; "
                   "MPI_COMM_WORLD has no topology (MPI_ERR_TOPOLOGY)")

    def test_abort_code_that_would_wrap_to_success(self):
        self.check("mpirun -n 2 ./fatal abort", 1, "called MPI_Abort with code 256")

    def test_code_of_the_program(self):
        self.check("mpirun -n 2 ./fatal own", 1, "the mesh is torn (error code 16384)")

    def test_outside_init_and_finalize(self):
        for launcher in "", "mpirun -n 2 ":
            self.check(launcher + "./fatal early", 16, "before MPI_Init")
            self.check(launcher + "./fatal late", 16, "after MPI_Finalize")
            self.check(launcher + "./fatal again", 16, "MPI was already finalized")
            self.check(launcher + "./fatal level", 13, "required is 3")


if __name__ == "__main__":
    unittest.main()
