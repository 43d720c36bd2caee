"""The heat solvers print the same on any number of ranks, also from a tree that was moved.

test: timeout=180 over=shm,tcp,hosts
"""

import unittest

from installed import HERE, SOURCE, ToolTest, needs_fortran, needs_java

EXAMPLES = SOURCE / "examples"


class Heat(ToolTest):
    def setUp(self):
        super().setUp()
        self.tree = self.copy_tree("moved here, with spaces")
        self.bin = self.tree / "bin"

    def check(self, *program):
        expected = (HERE / "heat.expected").read_text()
        # Five ranks divide neither side of the plate; six make a grid that is not square.
        for ranks in "156":
            self.assertEqual(self.call(self.bin / "mpirun", "-n", ranks, *program), expected)

    def check_compiled(self, wrapper, source):
        self.call(self.bin / wrapper, "-O2", EXAMPLES / source, "-o", "heat")
        libraries = [line for line in self.call("ldd", "heat").splitlines()
                     if "libplait" in line or "libmpi" in line]
        self.assertGreaterEqual(len(libraries), 2)
        for line in libraries:
            self.assertIn(f"=> {self.tree}/", line)
        self.check("./heat")

    def test_c(self):
        self.check_compiled("mpicc", "c/heat.c")
        self.assertEqual(self.call("./heat"), (HERE / "heat.expected").read_text())
        self.assertIn(f"\nprefix:{self.tree}\n", self.call(self.bin / "plait_info", "--parsable"))

    @needs_fortran
    def test_fortran(self):
        self.check_compiled("mpifort", "fortran/heat.f90")

    @needs_java
    def test_java(self):
        self.call(self.bin / "mpijavac", "-d", "classes", EXAMPLES / "java/Heat.java")
        self.check(self.java(), "-cp", "classes", "Heat")


if __name__ == "__main__":
    unittest.main()
