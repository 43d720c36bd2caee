"""The client/server examples as jobs of a real Slurm.

test: bed=slurm timeout=120
"""

import unittest

from client_server import ExampleTest

SRUN = "srun -Q -n1 --mpi=pmi2 -w"


class Slurm(ExampleTest):
    def test_two_servers(self):
        self.check_service(("salloc -Q -N1 -w node1 mpirun -n 1", "java"),
                           (f"{SRUN} node2", "f90"), ("", "c"))

    def test_manager(self):
        self.check_manager("salloc -Q -N2 --ntasks-per-node=1 mpirun -n 1", "c", 1, "f90")


if __name__ == "__main__":
    unittest.main()
