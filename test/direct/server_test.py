"""Ranks under a PMI server of the test's own, which is stingy, broken or slow."""

import contextlib
import os
import signal
import socket
import struct
import threading
import unittest

from runtime.launching import PATIENCE, LaunchTest
from tasks import build_programs, places

setUpModule = build_programs
HOST = socket.gethostname()


class Server:
    """It has no mapping, and takes only short values. `replies` replaces its answers."""

    def __init__(self, size, **replies):
        self.values = {}
        self.fence = threading.Barrier(size, action=lambda: self.at_fence())
        self.replies = {
            "init": "cmd=response_to_init rc=0", "get_maxes": "cmd=maxes vallen_max=64",
            "get_appnum": "cmd=appnum appnum=0", "get_universe_size": "cmd=universe_size size=-1",
            "get_my_kvsname": "cmd=my_kvsname kvsname=job", "put": "cmd=put_result rc=0",
            "barrier_in": "cmd=barrier_out", "finalize": "cmd=finalize_ack", "abort": None,
            **replies,
        }

    def at_fence(self):
        """Runs when all ranks wait."""

    def answer(self, words):
        if words["cmd"] == "put" and len(words["value"]) < 64:
            self.values[words["key"]] = words["value"]
        if words["cmd"] == "barrier_in":
            self.fence.wait(PATIENCE)
        if words["cmd"] in self.replies:
            return self.replies[words["cmd"]]
        value = self.values.get(words["key"])
        return f"cmd=get_result rc=0 value={value}" if value else "cmd=get_result rc=1"

    def serve(self, connection):
        with connection, contextlib.suppress(OSError, threading.BrokenBarrierError):
            for line in connection.makefile():
                reply = self.answer(dict(word.split("=") for word in line.split()))
                if reply is None:
                    return
                connection.sendall(f"{reply}\n".encode())


class OwnServer(LaunchTest):
    def rank(self, server, rank, command="./task", **variables):
        ours, theirs = socket.socketpair()
        threading.Thread(target=server.serve, args=[ours], daemon=True).start()
        variables = {"PMI_FD": str(theirs.fileno()), "PMI_RANK": str(rank),
                     "PMI_SIZE": str(server.fence.parties), **variables}
        with theirs:
            return self.start(command, pass_fds=[theirs.fileno()], env=variables)

    def run_job(self, server, command="./task", **variables):
        ranks = [self.rank(server, rank, command, **variables)
                 for rank in range(server.fence.parties)]
        return [self.finish(rank) for rank in ranks]

    def check_job(self, server):
        size = server.fence.parties
        self.assertEqual(self.run_job(server),
                         [(0, f"{line}\n", "") for line in places(*[HOST] * size)])

    def refused(self, job, pattern):
        status, out, err = self.finish(job)
        self.assertEqual((status != 0, out), (True, ""))
        self.assertRegex(err, pattern)

    def test_short_values_and_no_mapping(self):
        self.check_job(Server(3))
        self.assertEqual(self.run_job(Server(3), "./cards"), [(0, "", "")] * 3)

    def test_crowding_counts_the_processors_of_all_ranks(self):
        first, *others = sorted(os.sched_getaffinity(0))
        for second, crowded in [(first, True), *[(other, False) for other in others[:1]]]:
            server = Server(2)
            ranks = [self.rank(server, rank, f"taskset -c {processor} ./crowded")
                     for rank, processor in enumerate([first, second])]
            self.assertEqual([self.finish(rank) for rank in ranks],
                             [(0, f"{crowded:d}\n", "")] * 2)

    def test_bad_replies(self):
        for pattern, replies in [
            ("closed its PMI connection", {"init": None}),
            ('said "HTTP/1.1 400" where response_to_init', {"init": "HTTP/1.1 400"}),
            ('said ".*rc=-1"', {"init": "cmd=response_to_init rc=-1"}),
            ("more than 16384 bytes", {"init": "x" * 20000}),
            ("a longer vallen_max", {"get_maxes": "cmd=maxes vallen_max=1"}),
            ("where kvsname", {"get_my_kvsname": "cmd=my_kvsname kvsname=" + "k" * 300}),
        ]:
            with self.subTest(pattern):
                self.refused(self.rank(Server(2, **replies), 0), pattern)

    def test_values_of_another_version(self):
        server = Server(2, get="cmd=get_result rc=0 value=00.")
        for rank in [self.rank(server, rank) for rank in range(2)]:
            self.refused(rank, "rank 0 runs another version of Plait")

    def test_bad_environment(self):
        self.refused(self.rank(Server(2), 2), "rank 2 of 2")
        self.refused(self.rank(Server(2), 0, PMI_SIZE="2000000000"), "1 to 16777216 ranks")
        self.refused(self.rank(Server(2), 0, PMI_FD="0"), "keep the descriptor PMI_FD open")
        self.refused(self.start("./task", env={"PMI_PORT": "x", "PMI_ID": "0"}), "HOST:PORT")

    def test_a_neighbour_that_never_fetches_the_memory(self):
        server = Server(2)
        leader = self.rank(server, 0, PLAIT_pmi_timeout="2")
        server.values["PMI_process_mapping"] = "(vector,(0,1,2))"
        self.until(lambda: server.fence.n_waiting, "rank 0 is at the fence")
        server.fence.wait(PATIENCE)
        self.refused(leader, "in vain for rank 1 to fetch the shared memory")

    def test_stray_callers_get_no_memory(self):
        server, callers = Server(2), []

        def call_the_leader():
            if callers:
                return
            # The address follows three numbers in the record, which begins in these two parts.
            digits = "".join(server.values[f"plait.record-0-{part}"][:-1] for part in range(2))
            address, = struct.unpack_from("=Q", bytes.fromhex(digits), 24)
            no_secret = struct.pack("<4sHHIi16x", b"PLAT", 1, 0, 20, 1)
            for data in [no_secret, b"GET / HTTP/1.0\r\n\r\n", *[b"PL"] * 40]:
                callers.append(socket.socket(socket.AF_UNIX))
                self.addCleanup(callers[-1].close)
                callers[-1].connect(f"\0plait-{address:016x}")
                callers[-1].sendall(data)

        server.at_fence = call_the_leader
        self.check_job(server)
        self.assertTrue(callers)
        for caller in callers:
            with contextlib.suppress(ConnectionResetError):
                self.assertEqual(caller.recv(100), b"")

    def test_the_death_of_a_neighbour_ends_the_job(self):
        server = Server(2)
        survivor, _ = [self.rank(server, rank, "./roles leave-a-child") for rank in range(2)]
        self.refused(survivor, "lost rank 1, which ended without calling MPI_Finalize")
        forked, = self.processes()
        os.kill(forked, signal.SIGKILL)


if __name__ == "__main__":
    unittest.main()
