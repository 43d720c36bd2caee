"""TCP over loopback.

test: timeout=120
"""

import contextlib
import os
import random
import socket
import time
import unittest
from pathlib import Path

from transport.jobs import TCP, TrafficTest, build_traffic, lanes

SMALL_BUFFERS = "--mca btl_tcp_sndbuf 4k --mca btl_tcp_rcvbuf 32k"
LISTENING = "0A"


class Tcp(TrafficTest):
    def ports(self):
        """The IPv4 addresses, as the kernel lists them, and ports that this test's ranks hold."""
        owned = set()
        for pid in self.processes():
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    owned.add(os.readlink(descriptor))
        rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
        ends = [row[1].split(":") for row in rows
                if row[3] == LISTENING and f"socket:[{row[9]}]" in owned]
        self.assertEqual({address for address, _ in ends}, {"0100007F"})
        return sorted(int(port, 16) for _, port in ends)

    def test_calls_that_cross_leave_one_connection(self):
        line = ("mpirun --oversubscribe -n 4 --mca btl tcp --mca btl_tcp_if_include 127.0.0.0/8 "
                "--mca btl_base_verbose 1 ./traffic exchange")
        self.assertEqual(lanes(self.errors(line)), [("lo", "127.0.0.1")] * 3)

    def test_any_sizes_of_buffer_and_fragment(self):
        for options in [SMALL_BUFFERS, "--mca btl_tcp_eager_limit 0",
                        "--mca btl_tcp_eager_limit 1m --mca btl_tcp_max_send_size 1000"]:
            with self.subTest(options):
                self.output(f"mpirun -n 2 {TCP} {options} ./traffic exchange")

    def test_a_burst_arrives_while_its_sender_is_outside_mpi(self):
        self.output(f"mpirun -n 2 {TCP} ./traffic burst 500 8")

    def test_a_burst_arrives_at_a_receiver_that_comes_late(self):
        self.output(f"mpirun -n 2 {TCP} ./traffic burst 500 8 late")

    def test_what_the_kernel_had_no_room_for_arrives_too(self):
        self.output(f"mpirun -n 2 {TCP} {SMALL_BUFFERS} ./traffic burst 12 10000 late")

    def test_a_rank_that_does_not_read_is_not_lost(self):
        job = self.paused(f"mpirun -n 2 {TCP} {SMALL_BUFFERS} --mca btl_tcp_link_timeout 1 "
                          "./traffic flood")
        time.sleep(4)
        self.assertEqual(self.resume(job), (0, "", ""))

    def test_strays_harm_nothing(self):
        job = self.paused(f"mpirun -n 2 {TCP} ./traffic pause")
        noise = random.Random(1)
        with contextlib.ExitStack() as stack:
            for port in self.ports():
                def call(words):
                    stray = stack.enter_context(socket.create_connection(("127.0.0.1", port), 20))
                    stray.sendall(words)
                    return stray

                call(b"")
                for _ in range(100):
                    call(b"GET /")
                call(b"hello").close()
                with contextlib.suppress(ConnectionResetError):
                    self.assertEqual(call(noise.randbytes(64)).recv(1), b"")
            self.assertEqual(self.resume(job), (0, "", ""))

    def test_port_range(self):
        with socket.create_server(("127.0.0.1", 0)) as taken:
            first = taken.getsockname()[1]
            launch = (f"mpirun -n 2 {TCP} --mca btl_tcp_port_min_v4 {first} "
                      "--mca btl_tcp_port_range_v4")
            job = self.paused(f"{launch} 40 ./traffic pause")
            ports = self.ports()
            self.assertEqual(len(ports), 2)
            self.assertLessEqual(set(ports), set(range(first + 1, first + 40)))
            self.assertEqual(self.resume(job), (0, "", ""))
            self.assertIn(f"no port from {first} to {first} is free on 127.0.0.1 (lo)",
                          self.refusal(f"{launch} 1 ./traffic nothing"))

    def test_bad_lists_of_interfaces(self):
        for options, pattern in [
            ("include nosuch0", r"no working interface on host \S+, which has lo 127.0.0.1/8"),
            ("include lo,10.2.0/16", '"10.2.0/16" is neither an interface'),
            ("include 127.0.0.0/33", '"127.0.0.0/33" is neither an interface'),
            ("include lo --mca btl_tcp_if_exclude eth0", "set only one of them"),
        ]:
            with self.subTest(options):
                line = f"mpirun -n 2 --mca btl tcp --mca btl_tcp_if_{options} ./traffic nothing"
                self.assertRegex(self.refusal(line), pattern)

    def test_a_dead_peer_is_reported_by_the_launcher_alone(self):
        self.assertEqual(self.fails(137, "rank 1.*", f"mpirun -n 2 {TCP} ./traffic die"), "")

    def test_a_broken_connection_fails_the_receive(self):
        self.assertRegex(self.fails(9, "", f"mpirun -n 2 {TCP} ./traffic sever"),
                         r"tcp from host \S+ to rank 1 on host \S+ failed: the connection was "
                         "closed before that rank finalized")

    def test_a_loss_that_no_call_reports_ends_the_job(self):
        self.assertRegex(self.refusal(f"mpirun -n 2 {TCP} ./traffic sever any"),
                         r"\Ampirun: rank 0 .* lost a peer: tcp from .* to rank 1 .*\n\Z")


if __name__ == "__main__":
    build_traffic()
    unittest.main()
