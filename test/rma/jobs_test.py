"""Windows over connected jobs, one of which dies. The program is jobs.c.

test: over=shm,tcp
"""

import signal
import subprocess
import unittest
from pathlib import Path

from runtime.launching import LaunchTest

HERE = Path(__file__).resolve().parent


class Jobs(LaunchTest):
    def test_a_lost_rank_gives_errors_and_passes_its_lock_on(self):
        subprocess.run(["mpicc", "-D_GNU_SOURCE", f"-I{HERE.parent}", HERE / "jobs.c",
                        "-o", "jobs"], check=True)
        for ranks in 1, 2:
            with self.subTest(ranks=ranks):
                server = self.start(f"mpirun --oversubscribe -n {ranks} ./jobs")
                client = self.start("./jobs", self.hear(server.stdout, "\n").strip())
                self.assertEqual(self.finish(client), (-signal.SIGKILL, "", ""))
                self.assertEqual(self.finish(server), (0, "", ""))


if __name__ == "__main__":
    unittest.main()
