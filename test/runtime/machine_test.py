"""The virtual machine, and spawning, across three hosts.

test: bed=hosts:3 timeout=180
"""

import os
import re
import signal
import subprocess
import unittest
from pathlib import Path

from hosts import HostsTest, live_processes, on
from launching import PREFIX, build_roles, descriptors

SUBMIT = "mpirun --dvm file:uri"
HOLD = "echo $(hostname); while [ ! -e $0 ]; do sleep 0.01; done"  # until that file is there


def setUpModule():
    build_roles()
    build_roles("family")


class MachineTest(HostsTest):
    def stand(self, options):
        machine = self.start(f"plait-dvm --report-uri uri {options}")
        self.hear(machine.stdout, "DVM ready\n")
        return machine

    def jobs_listed(self):
        lines = self.lines("plait-dvm list --dvm file:uri")
        return [line.split(None, 3) for line in lines[lines.index("") + 2:]]

    def hold(self, options, file):
        return self.start(f"{SUBMIT} {options} sh -c", HOLD, file)

    def queue(self, options, file):
        count = len(self.jobs_listed())
        job = self.hold(options, file)
        self.until(lambda: len(self.jobs_listed()) > count, "the job is listed")
        return job


class Jobs(MachineTest):
    """One machine serves all these tests, and ssh is of no use to its jobs."""

    @classmethod
    def setUpClass(cls):
        subprocess.run(["plait-dvm", "--daemonize", "--report-uri", "uri", "--host",
                        "node1:1,node2:1,node3:2"], check=True, stdout=subprocess.PIPE)
        cls.addClassCleanup(subprocess.run, ["plait-dvm", "stop"], check=True)

    def setUp(self):
        super().setUp()
        self.environment["PLAIT_plm_rsh_agent"] = "false"

    def test_streams_and_status(self):
        job = self.start(f"{SUBMIT} --stdin 2 --tag-output -x WORD=w sh -c",
                         "read line; echo $(hostname) $WORD $line; [ -z $line ] || echo oh >&2",
                         stdin=subprocess.PIPE)
        status, out, err = self.finish(job, b"typed\n")
        self.assertEqual((status, err), (0, "[1,2]<stderr>:oh\n"))
        self.assertEqual(sorted(out.splitlines()),
                         ["[1,0]<stdout>:node1 w", "[1,1]<stdout>:node2 w",
                          "[1,2]<stdout>:node3 w typed", "[1,3]<stdout>:node3 w"])
        self.fails(7, "on node2.* exited with status 7", f"{SUBMIT} --host node2 sh -c 'exit 7'")
        self.fails(127, "cannot find the program", f"{SUBMIT} --host node2 ./absent")
        self.assertEqual(self.output("mpirun --dvm search -n 3 ./roles hello"),
                         ["0 of 3", "1 of 3", "2 of 3"])

    def test_from_another_host(self):
        out = on("node3", "sh", "-c", f"cd '{os.getcwd()}' && {PREFIX}/bin/{SUBMIT} hostname")
        self.assertEqual(sorted(out.split()), ["node1", "node2", "node3", "node3"])

    def test_jobs_share_queue_and_fail_alone(self):
        first = self.hold("-n 2", "first")
        self.hear(first.stdout, "node")
        second = self.hold("-n 2", "second")
        self.hear(second.stdout, "node3\nnode3\n")
        queued = [self.queue("-n 2", name) for name in ("third", "fourth", "fifth")]
        listed = self.jobs_listed()
        self.assertEqual([job[1:3] for job in listed],
                         [["running", "2"]] * 2 + [["queued", "0"]] * 3)

        queued[0].send_signal(signal.SIGINT)
        self.check_end(queued[0], 130, "ended by signal 2")
        self.lines(f"plait-dvm kill {listed[1][0]}")
        self.check_end(second, 143, "ended by plait-dvm kill")
        self.hear(queued[1].stdout, "node3\nnode3\n")
        queued[1].kill()
        self.hear(queued[2].stdout, "node3\nnode3\n")
        queued[2].terminate()
        self.check_end(queued[2], 143, "ended by signal 15")
        self.fails(139, "killed by signal 11", f"{SUBMIT} -n 2 ./roles crash")
        Path("first").touch()
        self.assertEqual(self.finish(first)[0], 0)
        self.assertEqual(self.jobs_listed(), [])

    def test_refusals(self):
        self.fails(1, "5 ranks, but its hosts have 4 slots", f"{SUBMIT} -n 5 true")
        self.assertEqual(len(self.lines(f"{SUBMIT} --oversubscribe -n 5 hostname")), 5)
        self.fails(1, "node4 is not in", f"{SUBMIT} --host node4 true")
        self.assertIn("there is no job 9999", self.finish(self.start("plait-dvm kill 9999"))[2])

    def test_only_the_owner_submits(self):
        self.assertEqual(Path("uri").stat().st_mode & 0o777, 0o600)
        text = Path("uri").read_text()
        self.fails(1, "other users can read a command line", "mpirun --dvm", text, "true")
        secrets = re.findall(r"\b[0-9a-f]{32}\b", text)
        self.assertEqual(len(secrets), 3)
        for secret in secrets:
            Path("wrong").write_text(text.replace(secret, "0" * 32))
            self.fails(1, "virtual machine", "mpirun --dvm file:wrong touch ran")
        self.assertFalse(Path("ran").exists())

    def test_the_address_file(self):
        text = Path("uri").read_text()
        Path("copy").write_bytes(b"\xef\xbb\xbf\r\n" + text.replace("\n", " \r\n\r\n").encode())
        self.assertEqual(self.lines("mpirun --dvm-uri copy -n 1 hostname"), ["node1"])
        for changed, pattern in [(text.replace("dvm 1", "dvm 2"), "line 1: the address has form 2"),
                                 (re.sub(r"plait \S+", "plait 9.9/1", text), "is version 9.9/1"),
                                 (text[:60], "cut short"), (text * 2, "a second address")]:
            Path("copy").write_text(changed)
            self.fails(1, pattern, "mpirun --dvm file:copy true")

    def test_spawning_takes_the_slots_of_the_machine(self):
        lines = self.lines(f"{SUBMIT} -n 1 ./family place 4 3")
        self.assertRegex(lines[0], "3 slots left")
        self.assertEqual(lines[1:], ["node2 node3 node3"])
        self.assertEqual(self.lines("./family place '1;host=node3'", env={"PLAIT_dvm": "search"}),
                         ["node3"])

    def test_names_cross_hosts(self):
        look_up = f"--host node3 -n 1 ./family look_up {self.mark}"
        publisher = self.start(f"{SUBMIT} --host node2 ./family publish {self.mark} here")
        self.hear(publisher.stdout, "ready\n")
        self.assertEqual(self.lines(f"{SUBMIT} {look_up}"), ["here"])
        self.assertEqual(self.lines(f"./family look_up {self.mark}"), ["absent"])
        self.assertEqual(self.lines(f"./family look_up {self.mark}", env={"PLAIT_dvm": "file:uri"}),
                         ["here"])
        publisher.kill()
        self.until(lambda: not self.jobs_listed(), "the job is gone")
        self.assertEqual(self.lines(f"{SUBMIT} {look_up}"), ["absent"])

    def test_a_name_is_unpublished_from_another_host(self):
        self.lines(f"{SUBMIT} --host node2,node3 -n 2 ./family withdraw {self.mark}")

    def test_jobs_leave_nothing_behind(self):
        standing = [pid for pid, words in live_processes().items()
                    if words[0] == "plait-dvm" or words[1:] == ["--daemon"]]
        self.assertEqual(len(standing), 3)
        before = descriptors(standing)
        for job in [self.start(f"{SUBMIT} -n {1 + i % 4} true") for i in range(24)]:
            self.assertEqual(self.finish(job), (0, "", ""))
        self.until(lambda: descriptors(standing) <= before, "the descriptors are closed")


class Ends(MachineTest):
    def test_a_lost_host_and_the_stop(self):
        machine = self.stand("--host node1:1,node2:1,node3:1")
        daemon = self.process_on("node2", "--daemon")
        doomed, spared = self.hold("--host node2", "never"), self.hold("--host node3", "never")
        self.hear(doomed.stdout, "node2\n")
        self.hear(spared.stdout, "node3\n")
        os.kill(daemon, signal.SIGKILL)
        self.check_end(doomed, 1, "daemon")
        self.hear(machine.stderr, "lost the daemon on node2")
        self.assertEqual(self.lines(f"{SUBMIT} hostname"), ["node1"])
        queued = self.queue("-n 2", "never")
        self.lines(f"plait-dvm stop --dvm pid:{machine.pid}")
        for job in spared, queued:
            self.check_end(job, 143, "the virtual machine was stopped")
        self.assertEqual(self.finish(machine)[0], 0)
        self.assertFalse(Path("uri").exists())
        self.fails(1, "no virtual machine", "mpirun --dvm search true")

    def test_a_killed_machine(self):
        machine = self.stand("--host node1:2")
        if len(os.sched_getaffinity(0)) > 1:
            bound = f"{SUBMIT} -n 1 --bind-to hwthread sh -c"
            mask = "grep Cpus_allowed: /proc/self/status"
            job = self.start(bound, f"{mask}; exec sleep 99")
            self.assertNotEqual([self.hear(job.stdout, "\n").strip()], self.lines(bound, mask))
        job = self.hold("-n 1", "never")
        self.hear(job.stdout, "node1\n")
        machine.kill()
        self.check_end(job, 1, "the virtual machine is lost")
        self.fails(1, "cannot be reached; it may have ended", f"{SUBMIT} true")

    def test_bad_starts(self):
        for words, pattern in [("--host node2 --mca plm_rsh_agent false", "the daemon on node2"),
                               ("--daemonize --report-uri absent/uri", "cannot write the address"),
                               ("lsit", "no command 'lsit'"), ("kill", "a job's number")]:
            status, out, err = self.finish(self.start(f"plait-dvm {words}"))
            self.assertEqual((status, out), (1, ""))
            self.assertRegex(err, f"^plait-dvm: .*{pattern}")


class Spawning(HostsTest):
    def test_onto_the_free_slots_of_a_hostfile(self):
        Path("hosts").write_text("node1 slots=1\nnode2 slots=3\n")
        Path("second").write_text("node2\n")
        lines = self.lines("mpirun --hostfile hosts --host node2 -n 1 ./family place",
                           "1;host=node3", "-2;map_by=node", "2;hostfile=second",
                           "2;add-host=node3:2", "1;host=node3")
        self.assertRegex(lines[0], "node3 is not in")
        self.assertEqual(sorted(lines[1].split()), ["node1", "node2"])
        self.assertEqual(lines[2:], ["node2 node2", "node1 node3", "node3"])

    def test_a_singleton_shares_its_names_with_children_elsewhere(self):
        self.assertEqual(self.lines(f"./family publish {self.mark} here node2"), ["here"])

    def test_under_hydra(self):
        hydra = "mpiexec.hydra -launcher ssh -hosts node1,node2 -n 2"
        self.assertEqual(self.lines(f"{hydra} ./family place 2;map_by=node"), ["node1 node2"])


if __name__ == "__main__":
    unittest.main()
