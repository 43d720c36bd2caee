"""What must hold under every launcher that starts ranks itself."""

import os
import subprocess
from pathlib import Path

from runtime.launching import PREFIX, build_roles

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ["PLAIT_TEST_BUILD"])
# Whoever notices first speaks: a rank on that host, a TCP peer, Slurm or Hydra.
DEATH = "lost rank 3|on host node2 failed|CANCELLED|BAD TERMINATION"


def build_programs():
    build_roles()
    top = HERE.parent.parent
    flags = ["-D_GNU_SOURCE", f"-I{top}/test", f"-I{top}", f"-I{top}/native", f"-I{BUILD}/gen"]
    for name, source in [("task", "task.c"), ("crowded", "crowded.c"),
                         ("cards", "../runtime/card_test.c"),
                         ("sessions", "../dynamic/session_test.c")]:
        subprocess.run(["mpicc", *flags, HERE / source, "-l:libplait.so.0", "-o", name], check=True)


def has_pmix():
    return any(PREFIX.rglob("plait_store_pmix.so"))


def places(*hosts):
    """What ./task prints if the ranks run on these hosts."""
    return sorted(f"{rank}/{len(hosts)} {host} {hosts[:rank].count(host)}/{hosts.count(host)}"
                  for rank, host in enumerate(hosts))


class DirectLaunch:
    """A mix-in for LaunchTest. `four` starts two ranks on node1, then two on node2."""

    four = ""
    task = "./task"

    def ends(self, command, pattern, **options):
        """The job fails, and says why. Returns its status and output."""
        status, out, err = self.finish(self.start(command, **options))
        self.assertNotEqual(status, 0)
        self.assertRegex(out + err, pattern)
        return status, out

    def test_two_hosts(self):
        self.assertEqual(self.output(f"{self.four} {self.task}"),
                         places("node1", "node1", "node2", "node2"))

    def test_cards_of_every_size(self):
        self.assertEqual(self.output(f"{self.four} ./cards"), [])

    def test_sessions_start_again(self):
        self.assertEqual(self.output(f"{self.four} ./sessions"), [])

    def test_any_end_after_finalize(self):
        self.assertEqual(self.output(f"{self.four} ./roles vanish"), ["refused"])

    def test_child_of_a_rank_is_a_singleton(self):
        self.assertEqual(self.output(f"{self.four} ./roles parent"), ["0 of 1"] * 8)

    def test_abort(self):
        _, out = self.ends(f"{self.four} ./roles abort 42", r"\[node2:3\] .*MPI_Abort.* 42")
        self.assertIn("last words", out)

    def test_abort_before_init(self):
        self.ends(f"{self.four} ./roles abort-early", "MPI_Abort.* 42")

    def test_crash(self):
        self.ends(f"{self.four} ./roles crash", f"Segmentation|{DEATH}")

    def test_exit_without_finalize(self):
        self.ends(f"{self.four} ./roles leave 0", DEATH)
