"""mpirun inside a job of a real Grid Engine.

test: bed=gridengine timeout=240
"""

import shutil
import subprocess
import unittest
from pathlib import Path

from hosts import HostsTest
from launching import PREFIX, build_roles

JOB = r"""#!/bin/sh
mpirun --explain ./roles hello >hello 2>explained
mpirun --prefix "$PWD/it's a \$b" sh -c 'echo $(hostname) ${SGE_TASK_ID:+sge}' >hosts 2>&1
mpirun ./roles crash 2>crash
echo "status $?" >>crash
"""


class GridEngine(HostsTest):
    def test_qrsh_starts_the_daemons(self):
        build_roles()
        shutil.copytree(PREFIX, "it's a $b", symlinks=True)
        Path("job").write_text(JOB)
        subprocess.run("qsub -sync y -cwd -V -S /bin/sh -pe mpi 4".split() +
                       ["-v", f"PATH={self.environment['PATH']}", "job"], check=True, timeout=120)
        self.assertRegex(Path("explained").read_text(), "the launcher is qrsh -inherit")
        self.assertEqual(sorted(Path("hello").read_text().splitlines()),
                         [f"{rank} of 4" for rank in range(4)])
        self.assertEqual(sorted(Path("hosts").read_text().splitlines()),
                         ["node1 sge"] * 2 + ["node2 sge"] * 2)
        self.assertRegex(Path("crash").read_text(),
                         r"\Ampirun: rank 3 \(roles on node.\) was killed .*\nstatus 139\n\Z")


if __name__ == "__main__":
    unittest.main()
