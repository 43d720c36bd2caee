"""The client/server examples on one host, with each program in each language."""

import unittest

from client_server import ExampleTest

MPIRUN = "mpirun -n 1"


class OneHost(ExampleTest):
    def test_singleton_server_and_client(self):
        self.check_service(("", "c"), ("", "c"))

    def test_two_servers(self):
        self.check_service(("", "f90"), (MPIRUN, "java"), ("", "c"))
        self.check_service((MPIRUN, "java"), ("", "f90"), (MPIRUN, "c"))

    def test_managers(self):
        self.check_manager("", "c", 3, "f90")
        self.check_manager("", "f90", 1, "java")
        self.check_manager(MPIRUN, "java", 2, "c")


if __name__ == "__main__":
    unittest.main()
