"""A program that MPICH 5 built for the standard ABI runs on Plait, with nothing of MPICH's."""

import os
import subprocess
import sys
import unittest
from pathlib import Path

WRAPPER = os.environ.get("PLAIT_TEST_MPICC_ABI")  # the one on PATH is Plait's own


def output(*command, **variables):
    return subprocess.check_output(command, env={**os.environ, **variables}, text=True).strip()


class ForeignBinary(unittest.TestCase):
    def test_it_runs(self):
        here = Path(__file__).resolve().parent
        libraries = output("mpicc", "--showme:libdirs").strip('"')
        # The new kind of run path yields to LD_LIBRARY_PATH.
        output(WRAPPER, "-o", "foreign", here / "foreign.c", f"-I{here.parent}",
               "-Wl,--enable-new-dtags,--allow-shlib-undefined",
               MPICH_CC=output("mpicc", "--showme:command"))
        lines = output("mpirun", "-n", "3", "./foreign", LD_LIBRARY_PATH=libraries).splitlines()
        self.assertRegex(lines[0], "^Plait MPI")
        loaded = {Path(line.split()[-1]) for line in lines[1:]}
        self.assertIn((Path(libraries) / "libmpi_abi.so.1").resolve(), loaded)
        theirs = Path(WRAPPER).resolve().parent.parent
        self.assertEqual([path for path in loaded if "mpich" in path.name
                          or theirs != Path("/usr") and theirs in path.parents], [])


if __name__ == "__main__":
    if not WRAPPER:
        print("it needs MPICH 5's mpicc_abi, named by PLAIT_TEST_MPICC_ABI")
        sys.exit(77)
    unittest.main()
