"""plait_info --bundle, on hosts from which Plait and its libraries have been taken away.

test: bed=hosts:2 timeout=120
"""

import re
import unittest
from pathlib import Path

from installed import HERE, PREFIX, SOURCE, ToolTest, has

C_LIBRARY = re.compile(r"libc\.|libm\.|ld-")


class Bundle(ToolTest):
    def test_it_never_overwrites(self):
        kept = self.write("there/bin/mpirun", "mine")
        for name in "there", "there/bin/mpirun":
            self.assertIn(f"{name} exists", self.call("plait_info", "--bundle", name, status=1))
        self.assertEqual(kept.read_text(), "mine")

    def test_a_failure_leaves_nothing(self):
        tree = self.copy_tree("tree")
        next(tree.rglob("libmpi_abi.so.1")).unlink()
        message = self.call(tree / "bin/plait_info", "--bundle", "new", status=1)
        self.assertRegex(message, "cannot read .*libmpi_abi.so.1")
        self.assertFalse((self.folder / "new").exists())

    def test_it_runs_jobs_alone(self):
        programs = {"heat-c": ("mpicc", "c/heat.c")}
        if has("mpifort"):
            programs["heat-fortran"] = ("mpifort", "fortran/heat.f90")
        for name, (compiler, source) in programs.items():
            self.call(compiler, "-O1", SOURCE / "examples" / source, "-o", name)
        tree = self.copy_tree("tree")
        self.call("plait_info", "--bundle", "made")
        bundle = (self.folder / "made").rename(self.folder / "moved away")
        names = {path.name for path in bundle.rglob("*")}
        self.assertFalse(names & {"mpicc", "include", "plait_info", "pkgconfig"})
        self.assertEqual([name for name in names if C_LIBRARY.match(name)], [])

        # The bundle's copies of hwloc and libevent, and of all that those need, must do.
        listed = self.call("ldd", PREFIX / "bin/mpirun", *programs)
        hidden = [Path(path).resolve() for name, path in re.findall(r"(\S+) => (/\S+)", listed)
                  if re.match("lib(hwloc|event|udev|ltdl|xml|numa|gfortran|quadmath)", name)]
        self.assertGreaterEqual(len(hidden), 2)
        mpirun = ["--host", "node1:2,node2:2", "-n", "4"]
        script = 'mount -t tmpfs none "$0"; for f; do mount --bind /dev/null "$f"; done'
        on_node2 = ["/run/bed/on", "node2"]
        self.call(*on_node2, "sh", "-ec", script, PREFIX, *hidden)
        self.assertIn("libhwloc", self.call(*on_node2, tree / "bin/mpirun", "-V", status=127))
        for name in programs:
            self.assertEqual(self.call(*on_node2, bundle / "bin/mpiexec", "-n", "3", f"./{name}"),
                             (HERE / "heat.expected").read_text())
        self.assertEqual(self.call(bundle / "bin/mpirun", *mpirun, "./heat-c"),
                         (HERE / "heat.expected").read_text())


if __name__ == "__main__":
    unittest.main()
