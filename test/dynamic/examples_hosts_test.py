"""The client/server examples across three hosts, and a port of another host that has gone.

test: bed=hosts:3 timeout=120
"""

import subprocess
import unittest

from client_server import ExampleTest, program


class ThreeHosts(ExampleTest):
    def test_singletons(self):
        self.check_service(("", "c"), ("ssh node2", "c"))

    def test_two_servers(self):
        self.check_service(("mpirun -n 1", "java"), ("mpirun --host node2", "c"),
                           ("ssh node3", "f90"))

    def test_manager(self):
        self.check_manager("mpirun -n 1 --host node1,node2,node3:2", "c", 3, "f90")

    def test_a_port_that_has_gone(self):
        [port] = self.output(f"ssh node2 {program('server', 'c')} 0")
        client = self.start(f"{program('client', 'c')} 1", stdin=subprocess.PIPE)
        status, _, err = self.finish(client, port.encode())
        self.assertNotEqual(status, 0)
        self.assertRegex(err, r"the port is closed.*10\.1\.0\.2 port \d+: Connection refused")


if __name__ == "__main__":
    unittest.main()
