"""Each fault ends a job on several hosts with one message, and leaves no process.

test: bed=hosts:3 timeout=240
"""

import fcntl
import os
import pty
import random
import signal
import socket
import struct
import termios
import unittest
from pathlib import Path

from hosts import ALL, CHAIN, HostsTest
from launching import PATIENCE, build_roles

WATCHED = "--mca oob_tcp_heartbeat_timeout 2 --mca oob_tcp_if_include eth0"


def setUpModule():
    build_roles()


class Ranks(HostsTest):
    def test_failures(self):
        for role, status, cause in (("crash", 139, "was killed by signal 11"),
                                    ("abort 7", 7, "called MPI_Abort with code 7"),
                                    ("leave 0", 1, "exited without calling MPI_Finalize")):
            with self.subTest(role):
                self.fails(status, rf"rank 2 \(roles on node3\) {cause}", f"{CHAIN} ./roles {role}")

    def test_a_rank_never_joins(self):
        self.fails(1, r"rank 1 \(true on node2\) exited without calling MPI_Init",
                   "mpirun --host node1,node2 -n 1 ./roles hello : -n 1 true")

    def test_the_others_finish_after_a_harmless_failure(self):
        self.assertEqual(self.fails(5, "rank 1 .*node2", f"{ALL} ./roles fail-after-finalize"),
                         "results\n")

    def test_time_limit(self):
        self.fails(110, "time limit of 2 s", f"{CHAIN} --timeout 2 sh -c",
                   "trap '' TERM; setsid sleep 1000 & sleep 1000")

    def test_a_program_or_folder_is_missing_on_one_host(self):
        self.change("node1", "cp roles /dev/shm; mkdir /dev/shm/d", "rm -r /dev/shm/*")
        self.fails(127, "on node2, cannot find the program '/dev/shm/roles'",
                   "mpirun --host node1,node2 /dev/shm/roles hello")
        self.fails(1, "on node2, --wdir is '/dev/shm/d'",
                   "mpirun --host node1,node2 --wdir /dev/shm/d true")


class Daemons(HostsTest):
    def test_killed(self):
        for node, parent in ("node2", "node1"), ("node3", "node2"):
            job = self.stuck_job(CHAIN)
            os.kill(self.process_on(node, "--daemon"), signal.SIGKILL)
            self.check_end(job, 1, f"{parent} lost the daemon on {node}: it has ended or was")
            self.until(lambda: not self.processes(), "no process is left")

    def test_terminated(self):
        job = self.stuck_job(CHAIN)
        os.kill(self.process_on("node2", "--daemon"), signal.SIGTERM)
        self.check_end(job, 143, "the daemon on node2 was ended by signal 15")

    def test_frozen(self):
        job = self.stuck_job(f"{ALL} {WATCHED}")
        daemon = self.process_on("node3", "--daemon")
        os.kill(daemon, signal.SIGSTOP)
        self.check_end(job, 1, "daemon on node3: no heartbeat for 2 s.*stopped or hangs")
        os.kill(daemon, signal.SIGCONT)

    def test_mpirun_is_killed(self):
        job = self.stuck_job(CHAIN)
        job.kill()
        self.assertEqual(self.finish(job), (-signal.SIGKILL, "", ""))

    def test_cut_link(self):
        job = self.stuck_job(f"{CHAIN} {WATCHED}")
        self.change("node3", "ip link set eth0 down", "ip link set eth0 up")
        self.check_end(job, 1, "node2 lost the daemon on node3: no heartbeat.*link is cut")


class Start(HostsTest):
    def silence_eth0(self):
        """What node2 sends to 10.1.0.1 vanishes."""
        neighbour = "ip neighbour replace 10.1.0.1 dev eth0 lladdr 02:00:00:00"
        self.change("node2", f"{neighbour}:ff:ff", f"{neighbour}:00:01")

    def test_a_dead_address_is_passed_over(self):
        self.silence_eth0()
        self.assertEqual(self.output("mpirun --host node2-data -n 1 hostname"), ["node2"])

    def test_no_way_back(self):
        self.silence_eth0()
        self.fails(1, r"node2-data.*cannot connect back.*10.1.0.1 port \d+ \(no answer\)",
                   "mpirun --host node2-data --mca oob_tcp_if_include eth0 "
                   "--mca orte_startup_timeout 6 true")

    def test_refused_ssh(self):
        self.fails(1, "daemon on node2: ssh exited with status 255: .*Connection refused",
                   "mpirun --host node1,node2 --mca plm_rsh_args '-p 1' true")
        agent = self.script("agent", '[ "$1" = node2 ] || set -- -p 1 "$@"; exec ssh "$@"')
        self.fails(1, "daemon on node3 from node2: agent exited with status 255: .*refused",
                   "mpirun --host node2,node3 --mca routed_radix 1 --mca plm_rsh_agent",
                   Path(agent).resolve(), "true")

    def test_hanging_ssh(self):
        with socket.create_server(("10.1.0.1", 2222)):
            hanging = "mpirun --host node2 --mca plm_rsh_args '-p 2222 -o HostName=10.1.0.1'"
            self.fails(1, "daemon on node2: ssh has not started it within 1 s",
                       f"{hanging} --mca orte_startup_timeout 1 true")
            self.fails(110, "time limit", f"{hanging} --timeout 1 true")

    def test_a_question_at_the_terminal(self):
        master, slave = pty.openpty()
        agent = self.script("agent", "read -r password </dev/tty")
        self.fails(1, "daemon on node2: agent wants to ask a question",
                   f"mpirun --host node2 --mca plm_rsh_agent {agent} true", stdin=slave,
                   start_new_session=True, preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0))
        os.close(master)
        os.close(slave)

    def test_missing_daemon(self):
        self.fails(1, "daemon on node2: .*/nowhere/bin/mpirun.*--prefix",
                   "mpirun --host node1,node2 --prefix /nowhere true")

    def test_other_version(self):
        agent = self.script("agent", "sed 's|^plait [^ ]*|plait 99.0/7|' | ssh \"$@\"")
        self.fails(1, "on node2, Plait is version .* here, but mpirun is version 99.0/7",
                   f"mpirun --host node1,node2 --mca plm_rsh_agent {agent} true")

    def test_strangers_harm_nothing(self):
        os.mkfifo("gate")
        agent = self.script("agent", 'cat >ticket; cat gate; exec ssh "$@" <ticket')
        job = self.start(f"mpirun --host node1,node2 --mca plm_rsh_agent {agent} ./roles hello")

        def message(kind, data, version=1, length=None):
            return b"PLAT" + struct.pack("<HHI", version, kind, length or 24 + len(data)) + \
                struct.pack("<4iQ", 1, 0, 0, 0, 0) + data

        with open("gate", "w", encoding="ascii"):
            words = Path("ticket").read_text().split()
            knock, answer, claim = map(bytes.fromhex, words[4:7])
            door = (words[7], int(words[8]))
            for sent in (b"GET / HTTP/1.0\r\n\r\n", random.Random(1).randbytes(400),
                         message(0, bytes(16)), message(0, knock, version=9), message(2, claim),
                         message(0, knock, length=1 << 20), message(9, b"a failure\0")):
                with socket.create_connection(door, PATIENCE) as caller:
                    caller.sendall(sent)
                    self.assertEqual(caller.recv(100), b"")
            with socket.create_connection(door, PATIENCE) as caller:
                caller.sendall(message(0, knock))
                self.assertEqual(caller.recv(100)[-16:], answer)
                caller.sendall(message(2, answer + b"node2\0"))
                self.assertEqual(caller.recv(100), b"")
            silent = [socket.create_connection(door, PATIENCE) for _ in range(200)]
        status, out, err = self.finish(job)
        for caller in silent:
            caller.close()
        self.assertEqual((status, sorted(out.splitlines()), err), (0, ["0 of 2", "1 of 2"], ""))


if __name__ == "__main__":
    unittest.main()
