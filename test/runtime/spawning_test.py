"""Spawned jobs on one host: their slots, their output, their ends, and service names."""

import os
import signal
import subprocess
import unittest
from pathlib import Path

from launching import LaunchTest, build_roles, descriptors

HOST = os.uname().nodename
STARTERS = ["mpirun -n 1", ""]  # the second leaves a singleton


def setUpModule():
    build_roles("family")


class FamilyTest(LaunchTest):
    def setUp(self):
        super().setUp()
        Path("go").unlink(missing_ok=True)


class Slots(FamilyTest):
    def test_stated_slots_are_counted(self):
        lines = self.lines("mpirun --host localhost:4 -n 1 ./family place",
                           "4", "-3", "2", "9;soft=1:9", "1", "1;map_by=:oversubscribe",
                           env={"PLAIT_orte_spawn_patience": "300"})
        self.assertRegex(lines[0], "4 ranks, but its hosts have 3 slots left")
        self.assertEqual([line.split() for line in lines[1:4]], [[HOST] * n for n in (3, 2, 1)])
        self.assertRegex(lines[4], "1 rank, but its hosts have 0 slots left")
        self.assertEqual(lines[5:], [HOST])

    def test_without_stated_slots_there_is_no_limit(self):
        count = len(os.sched_getaffinity(0)) + 1
        self.assertEqual(self.lines(f"./family place {count}")[0].split(), [HOST] * count)

    def test_universe_size(self):
        self.assertEqual(self.lines("mpirun --host localhost:5 -n 1 ./family universe both"),
                         ["universe 5"] * 2)
        self.assertEqual(self.lines("./family universe both"),
                         [f"universe {len(os.sched_getaffinity(0))}"] * 2)

    def test_output_has_the_number_of_the_job(self):
        self.assertEqual(self.output("mpirun --host localhost:2 -n 1 --tag-output "
                                     "--output-filename out ./family universe both"),
                         ["[1,0]<stdout>:universe 2", "[2,0]<stdout>:universe 2"])
        self.assertEqual(Path("out/2/rank.0/stdout").read_text(), "universe 2\n")

    def test_rounds_leave_nothing_behind(self):
        for starter in STARTERS:
            job, counts = self.start(f"{starter} ./family repeat 30 5 30"), []
            for pause in "5", "30":
                self.hear(job.stdout, f"{pause}\n")
                self.until(lambda: len(self.processes()) == 2, "only parent and mpirun are left")
                counts.append(descriptors(self.processes()))
                Path(pause).touch()
            self.assertEqual(self.finish(job), (0, "", ""))
            self.assertLessEqual(counts[1], counts[0] + 4)
            for pause in "5", "30":
                Path(pause).unlink()


class Ends(FamilyTest):
    def test_connected_children_end_with_a_killed_parent(self):
        for starter, tie in zip(STARTERS, ["merged", "joined"]):
            status, out, err = self.finish(self.start(f"{starter} ./family parent {tie} killed"))
            self.assertEqual((status, out), (137 if starter else -signal.SIGKILL, ""))
            self.assertIn("in spawned job 2, the ranks were ended with the parents", err)

    def test_disconnected_children_outlive_a_killed_parent(self):
        """They are still there when the connected children of a later parent have ended."""
        jobs = [self.start(f"{starter} ./family parent parted killed") for starter in STARTERS]
        self.hear(jobs[0].stderr, "(Killed)\n")
        jobs[1].wait()
        self.finish(self.start("./family parent joined killed"))
        Path("go").touch()
        self.assertEqual([self.finish(job) for job in jobs],
                         [(status, "the child goes on\n", "") for status in (137, -9)])

    def test_a_parent_outlives_its_child(self):
        for starter in STARTERS:
            status, out, err = self.finish(self.start(f"{starter} ./family bereaved 1"))
            self.assertEqual((status, out), (0, f"{HOST}\n"), err)
            self.assertRegex(err, r"\Ampirun: in spawned job 2, rank 0 .* killed by signal 9.*\n\Z")

    def test_a_failure_that_no_parent_hears_of_is_the_status(self):
        for status, words in [(7, "./family heedless joined"), (0, "./family heedless parted"),
                              (0, "--report-child-jobs-separately ./family heedless joined")]:
            self.fails(status, "in spawned job 2, .*MPI_Abort", f"mpirun -n 1 {words}")

    def test_a_call_that_nobody_accepts(self):
        self.lines("./family ignored", env={"PLAIT_mpi_connect_timeout": "1"})

    def test_a_signal_to_mpirun_ends_all_its_jobs(self):
        for number, status in (signal.SIGTERM, 143), (signal.SIGKILL, -9):
            job = self.start("mpirun -n 1 ./family parent parted stays")
            self.hear(job.stdout, "ready\n")
            job.send_signal(number)
            self.assertEqual(self.finish(job)[:2], (status, ""))


class Names(FamilyTest):
    def publisher(self, **options):
        job = self.start(f"./family publish {self.mark} here", **options)
        self.hear(job.stdout, "ready\n")
        return job

    def test_a_name_ends_with_its_publisher(self):
        job = self.publisher()
        self.assertEqual({Path(f"/proc/{pid}/comm").read_text() for pid in self.processes()},
                         {"family\n"}, "no server is started")
        self.assertEqual(self.lines(f"mpirun -n 1 ./family look_up {self.mark}"), ["here"])
        job.kill()
        job.wait()
        self.assertEqual(self.lines(f"./family look_up {self.mark}"), ["absent"])
        Path("go").touch()

    @unittest.skipUnless(os.getuid() == 0, "only root can be two users")
    def test_each_user_has_names_of_their_own(self):
        nobody = {"user": 65534, "group": 65534}
        Path(".").chmod(0o755)
        if subprocess.run(["./family", "universe"], capture_output=True, **nobody).returncode:
            self.skipTest("another user cannot run the installed tree")
        self.publisher(**nobody)
        self.assertEqual(self.lines(f"./family look_up {self.mark}"), ["absent"])
        self.assertEqual(self.lines(f"./family publish {self.mark} mine localhost"), ["mine"])
        self.assertEqual(self.lines(f"./family look_up {self.mark}", **nobody), ["here"])
        Path("go").touch()


if __name__ == "__main__":
    unittest.main()
