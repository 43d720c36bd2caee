"""What the transports' tests share: jobs of the program in traffic.c."""

import re
import subprocess
from pathlib import Path

from runtime.launching import LaunchTest

HERE = Path(__file__).resolve().parent
LOOPBACK = "--mca btl_tcp_if_include lo"
TCP = f"--mca btl tcp,self {LOOPBACK}"


def build_traffic():
    subprocess.run(["mpicc", "-O1", "-D_GNU_SOURCE", f"-I{HERE.parent}", HERE / "traffic.c",
                    "-o", "traffic"], check=True)


def lanes(trace):
    """The lanes that rank 0 reports, as pairs of its interface and the peer's address."""
    return sorted(re.findall(r":0\] btl: tcp lane \d to rank \d+ is from \S+ \((\S*)\) to (\S+)",
                             trace))


class TrafficTest(LaunchTest):
    def setUp(self):
        super().setUp()
        for pattern in ["go", "waiting", "sent?", "received?"]:
            for path in Path().glob(pattern):
                path.unlink()

    def errors(self, line):
        """What a job that must succeed says on standard error."""
        status, _, err = self.finish(self.start(line))
        self.assertEqual(status, 0, err)
        return err

    def refusal(self, line):
        status, _, err = self.finish(self.start(line))
        self.assertNotEqual(status, 0)
        return err

    def paused(self, line):
        job = self.start(line)
        self.hear(job.stdout, "ready\n")
        return job

    def resume(self, job):
        Path("go").touch()
        return self.finish(job)
