"""What the launcher's tests share. Each must also end in time and leave no process or file."""

import contextlib
import os
import resource
import select
import shlex
import signal
import subprocess
import tempfile
import time
import unittest
import uuid
from pathlib import Path
from subprocess import DEVNULL, PIPE

HERE = Path(__file__).resolve().parent
PREFIX = Path(os.environ["PLAIT_TEST_PREFIX"]).resolve()
PATIENCE = 20  # seconds; only a hang reaches it


def build_roles(name="roles"):
    subprocess.run(["mpicc", "-D_GNU_SOURCE", "-pthread", f"-I{HERE.parent}", HERE / f"{name}.c",
                    "-o", name], check=True)


def descriptors(pids):
    return sum(len(os.listdir(f"/proc/{pid}/fd")) for pid in pids)


def state_of(pid):
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]


class LaunchTest(unittest.TestCase):
    def setUp(self):
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        self.scratch = Path(tempfile.mkdtemp(dir=".")).resolve()
        self.mark = uuid.uuid4().hex
        self.environment = dict(os.environ, TMPDIR=str(self.scratch), TEST_MARK=self.mark)
        self.jobs = []

    def tearDown(self):
        try:
            self.until(lambda: not self.processes(), "no process is left")
            self.assertEqual(list(self.scratch.iterdir()), [])
        finally:
            for pid in self.processes():
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
            for job in self.jobs:
                job.__exit__(None, None, None)

    def processes(self):
        """The live processes that descend from this test."""
        found = []
        for path in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if self.mark.encode() in (path / "environ").read_bytes():
                    found.append(int(path.name))
        return found

    def until(self, condition, what):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            self.assertLess(time.monotonic(), deadline, f"waited in vain until {what}")
            time.sleep(0.005)

    def start(self, line, *words, env=None, **options):
        """Starts the command `line`, split as a shell would, followed by `words` as they are."""
        options = {"stdin": DEVNULL, "stdout": PIPE, "stderr": PIPE, **options}
        self.jobs.append(subprocess.Popen([*shlex.split(line), *words], bufsize=0,
                                          env={**self.environment, **(env or {})}, **options))
        return self.jobs[-1]

    def finish(self, job, data=None):
        """Returns the status, the output and the errors."""
        out, err = job.communicate(data, timeout=PATIENCE)
        return job.returncode, (out or b"").decode("latin-1"), (err or b"").decode("latin-1")

    def hear(self, stream, text):
        """Reads up to the end of `text`, and no further."""
        descriptor, heard = stream if isinstance(stream, int) else stream.fileno(), b""
        while not heard.endswith(text.encode()):
            ready, _, _ = select.select([descriptor], [], [], PATIENCE)
            byte = os.read(descriptor, 1) if ready else b""
            self.assertTrue(byte, f"expected {text!r} after {heard!r}")
            heard += byte
        return heard.decode()

    def output(self, *command, **options):
        """The sorted lines of a command that must succeed and say nothing else."""
        return sorted(self.lines(*command, **options))

    def lines(self, *command, **options):
        """The same in their order."""
        status, out, err = self.finish(self.start(*command, **options))
        self.assertEqual((status, err), (0, ""))
        return out.splitlines()

    def check_end(self, job, status, pattern):
        """The job fails with that status and one line that matches. Returns its output."""
        got, out, err = self.finish(job)
        self.assertRegex(err, rf"\Ampirun: .*{pattern}.*\n\Z")
        self.assertEqual(got, status, err)
        return out

    def fails(self, status, pattern, *command, **options):
        return self.check_end(self.start(*command, **options), status, pattern)
