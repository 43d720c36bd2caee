"""How a process finds its job, and who is kept out."""

import contextlib
import socket
import struct
import threading
import unittest
import uuid
from pathlib import Path
from subprocess import PIPE

from launching import PATIENCE, LaunchTest, build_roles

setUpModule = build_roles
HELLO, REFUSE = 0, 3


def world(size):
    return sorted(f"{rank} of {size}" for rank in range(size))


def frame(kind, body, version=1):
    return struct.pack("<4sHHI", b"PLAT", version, kind, len(body)) + body


class Joining(LaunchTest):
    def test_sizes(self):
        self.assertEqual(self.output("./roles hello"), world(1))
        for size in 1, 4, 33:
            self.assertEqual(self.output(f"mpiexec -n {size} ./roles hello"), world(size))

    def test_several_programs(self):
        self.assertEqual(
            self.output("mpirun -H localhost:9 -n 2 ./roles attributes a "
                        ": -n 1 ./roles attributes b"),
            ["0 a app 0 universe 9", "1 a app 0 universe 9", "2 b app 1 universe 9"])

    def test_programs_one_after_another(self):
        self.assertEqual(self.output("mpirun -n 3 sh -c", "./roles hello; ./roles hello"),
                         sorted(world(3) * 2))

    def test_child_of_a_rank_is_a_singleton(self):
        self.assertEqual(self.output("mpirun -n 2 ./roles parent"), world(1) * 4)

    def test_job_inside_a_job(self):
        self.assertEqual(self.output("mpirun -n 2 mpirun -n 3 ./roles hello"), sorted(world(3) * 2))

    def test_no_folder_is_needed(self):
        for folder in "/proc", "/missing", "/" + "d" * 500:
            self.assertEqual(self.output("mpirun -n 2 ./roles hello", env={"TMPDIR": folder}),
                             world(2))

    def refused(self, pattern, **variables):
        status, out, err = self.finish(self.start("./roles hello", env=variables))
        self.assertNotEqual(status, 0)
        self.assertEqual(out, "")
        self.assertRegex(err, pattern)

    def test_foreign_launchers(self):
        self.refused("srun.*SLURM_STEP_NUM_TASKS=4", SLURM_STEP_NUM_TASKS="4")
        self.refused("Hydra", PMI_SIZE="2")
        self.refused("Open MPI", OMPI_COMM_WORLD_SIZE="2")
        alone = {"SLURM_NTASKS": "8", "PMI_SIZE": "1", "PMI_RANK": "0"}
        self.assertEqual(self.output("./roles hello", env=alone), world(1))
        self.assertEqual(self.output("mpirun -n 2 ./roles hello", env={"PMI_SIZE": "4"}), world(2))

    def test_bad_contact(self):
        self.refused("PLAIT_CONTACT", PLAIT_CONTACT="nonsense")
        ended, = self.output("mpirun -n 1 printenv PLAIT_CONTACT")
        self.refused("cannot reach mpirun", PLAIT_CONTACT=ended)

    def test_launcher_of_another_version(self):
        address = uuid.uuid4().hex[:16]
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(f"\0plait-{address}")
            listener.listen()

            def answer():
                while True:
                    try:
                        caller, _ = listener.accept()
                    except OSError:
                        return
                    with caller:
                        caller.recv(100)
                        caller.send(frame(REFUSE, b"", version=999))

            threading.Thread(target=answer, daemon=True).start()
            self.refused("different versions", PLAIT_CONTACT=f"{address}:{'0' * 32}:0")
            listener.shutdown(socket.SHUT_RDWR)

    def test_stray_callers_harm_nothing(self):
        job = self.start("mpirun -n 1 sh -c", "echo $PLAIT_CONTACT; read x; exec ./roles hello",
                         stdin=PIPE)
        address, secret, _ = self.hear(job.stdout, "\n").split(":")
        for pid in self.processes():
            self.assertNotIn(secret.encode(), Path(f"/proc/{pid}/cmdline").read_bytes())

        with contextlib.ExitStack() as callers:
            def call(data):
                caller = callers.enter_context(socket.socket(socket.AF_UNIX))
                caller.settimeout(PATIENCE)
                caller.connect(f"\0plait-{address}")
                caller.sendall(data) if data else None
                return caller

            def reply(data):
                with contextlib.suppress(ConnectionResetError):
                    return call(data).recv(2048)
                return b""

            self.assertEqual(reply(b"GET / HTTP/1.0\r\n\r\n"), b"")
            self.assertEqual(reply(frame(HELLO, bytes(20))), b"")
            self.assertEqual(reply(struct.pack("<4sHHI", b"PLAT", 1, HELLO, 1 << 31)), b"")
            self.assertEqual(reply(frame(HELLO, b"", version=2))[:8], frame(REFUSE, b"")[:8])
            for rank in -1, 1:
                self.assertIn(b"no such rank",
                              reply(frame(HELLO, struct.pack("<i", rank) + bytes.fromhex(secret))))
            silent = [call(b"PL"[:count % 3]) for count in range(60)]
            self.assertEqual(silent[0].recv(1), b"")
            self.assertEqual(self.finish(job, b"\n"), (0, "0 of 1\n", ""))


if __name__ == "__main__":
    unittest.main()
