"""Jobs that were started apart, and meet through ports. The programs are in meeting.c.

test: over=shm,tcp,hosts
"""

import os
import signal
import subprocess
import unittest
from pathlib import Path

from runtime.launching import LaunchTest

HERE = Path(__file__).resolve().parent
WAYS_TO_WAIT = 12


def setUpModule():
    subprocess.run(["mpicc", "-D_GNU_SOURCE", f"-I{HERE.parent}", HERE / "meeting.c",
                    "-o", "meeting"], check=True)


class Connect(LaunchTest):
    def play(self, ranks, *words, **options):
        """No ranks means a singleton."""
        launcher = f"mpirun --oversubscribe -n {ranks} " if ranks else ""
        return self.start(f"{launcher}./meeting", *words, **options)

    def serve(self, ranks, *words, **options):
        server = self.play(ranks, *words, **options)
        return server, self.hear(server.stdout, "\n").strip()

    def succeed(self, *jobs):
        ends = [self.finish(job) for job in jobs]
        self.assertEqual([(status, err) for status, _, err in ends], [(0, "")] * len(jobs))
        return [out for _, out, _ in ends]

    def test_jobs_talk_build_communicators_and_part(self):
        for servers, clients in (0, 0), (3, 2):
            with self.subTest(servers=servers, clients=clients):
                server, port = self.serve(servers, "talk")
                self.succeed(self.play(clients, "talk", port), server)

    def test_rounds_leave_nothing_behind(self):
        server, port = self.serve(0, "repeat")
        said = "shares none\n" if "PLAIT_btl" in os.environ else "shares memory\n"
        self.assertEqual(self.succeed(self.play(2, "repeat", port), server), [said] * 2)

    def test_jobs_that_share_no_port_are_linked_by_a_third(self):
        first, first_port = self.serve(2, "triangle")
        second, second_port = self.serve(2, "triangle", "second")
        self.succeed(self.play(2, "triangle", first_port, second_port), first, second)

    def test_a_server_outlives_clients_that_queue_and_die(self):
        server, port = self.serve(3, "survive")
        self.assertEqual(self.finish(self.play(2, "die", port))[0], 128 + signal.SIGKILL)
        for client in [self.play(0, "die", port) for _ in range(WAYS_TO_WAIT - 1)]:
            self.assertEqual(self.finish(client), (-signal.SIGKILL, "", ""))
        self.assertEqual(self.finish(self.play(0, "visit", port)), (-signal.SIGKILL, "", ""))
        self.succeed(server)

    def test_a_death_is_fatal_by_default(self):
        server, port = self.serve(0, "stay")
        client = self.play(0, "stay", port)
        self.hear(client.stdout, "connected\n")
        self.hear(server.stdout, "connected\n")
        server.kill()
        status, _, err = self.finish(client)
        self.assertNotEqual(status, 0)
        self.assertRegex(err, "MPI_Recv.*rank 0 of a connected job on host .* cannot be reached")

    def test_both_jobs_hear_that_they_have_no_transport_in_common(self):
        server, port = self.serve(0, "stay", env={"PLAIT_btl": "shm"})
        client = self.play(0, "stay", port,
                           env={"PLAIT_btl": "tcp", "PLAIT_btl_tcp_if_include": "lo"})
        for job in client, server:
            self.assertIn("no common transport", self.finish(job)[2])

    def test_only_one_side_asks_for_tcp(self):
        loopback = {"PLAIT_btl_tcp_if_include": "lo"}
        server, port = self.serve(0, "repeat", env={"PLAIT_btl": "", **loopback})
        client = self.play(0, "repeat", port, env={"PLAIT_btl": "tcp", **loopback})
        self.assertEqual(self.succeed(client, server), ["shares none\n"] * 2)

    @unittest.skipIf("PLAIT_btl" in os.environ, "this pass asks for TCP")
    def test_a_client_on_the_servers_host_has_no_tcp_socket(self):
        server, port = self.serve(0, "stay")
        client = self.play(0, "stay", port)
        self.hear(client.stdout, "connected\n")
        owned = {os.readlink(path) for path in Path(f"/proc/{client.pid}/fd").iterdir()}
        rows = [row.split() for table in Path("/proc/net").glob("tcp*")
                for row in table.read_text().splitlines()[1:]]
        server.kill()
        self.assertEqual([row for row in rows if f"socket:[{row[9]}]" in owned], [])


if __name__ == "__main__":
    unittest.main()
