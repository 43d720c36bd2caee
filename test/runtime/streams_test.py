"""Standard input, output and error of a job."""

import fcntl
import os
import random
import signal
import struct
import sys
import termios
import unittest
from pathlib import Path
from subprocess import PIPE, STDOUT

from launching import LaunchTest, build_roles, state_of

setUpModule = build_roles


def is_full(pipe):
    count, = struct.unpack("i", fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)))
    return count > fcntl.fcntl(pipe, fcntl.F_GETPIPE_SZ) // 2


class Output(LaunchTest):
    def check_lines(self, text):
        got = text.splitlines()
        self.assertEqual(len(got), 80000)
        for rank in range(4):
            wanted = [f"{rank} {i} {'abcd'[rank] * (1 + i % 100)}" for i in range(20000)]
            self.assertTrue([line for line in got if line.startswith(f"{rank} ")] == wanted)

    def test_whole_lines_to_a_file(self):
        with open("lines", "w") as file:
            self.output("mpirun -n 4 ./roles lines", stdout=file)
        self.check_lines(Path("lines").read_text())

    def test_slow_reader_slows_the_ranks_and_loses_nothing(self):
        job = self.start("mpirun -n 4 ./roles lines")
        self.until(lambda: is_full(job.stdout)
                   and {state_of(pid) for pid in self.processes()} == {"S"}, "all are asleep")
        self.assertGreater(len(self.processes()), 1)
        status, out, _ = self.finish(job)
        self.assertEqual(status, 0)
        self.check_lines(out)

    def test_stalled_reader_delays_no_failure(self):
        job = self.start("mpirun -n 1 sh -c 'read x; exit 3' : -n 1 yes", stdin=PIPE)
        self.until(lambda: is_full(job.stdout), "the pipe is full")
        job.stdin.write(b"\n")
        self.hear(job.stderr, "exited with status 3\n")
        self.assertEqual(self.processes(), [job.pid])
        self.assertEqual(self.finish(job)[0], 3)

    def test_stalled_reader_blocks_no_signal(self):
        job = self.start("mpirun -n 2 yes")
        self.until(lambda: is_full(job.stdout), "the pipe is full")
        job.terminate()
        self.until(lambda: job.poll() == 143, "mpirun has ended")

    def test_closed_reader(self):
        job = self.start("mpirun -n 2 yes")
        self.hear(job.stdout, "y\n")
        job.stdout.close()
        self.until(lambda: job.poll() == 141, "mpirun has ended")
        self.assertEqual(job.stderr.read(), b"")

    def test_full_disk(self):
        with open("/dev/full", "w") as full:
            self.fails(1, "cannot write.*No space", "mpirun -n 2 echo x", stdout=full)

    def test_closed_streams(self):
        self.assertEqual(self.output("sh -c", "mpirun -n 2 ./roles hello <&- >&- 2>&-"), [])

    def test_lines_written_in_pieces(self):
        script = "printf a$OMPI_COMM_WORLD_RANK; echo e >&2; sleep 0.2; echo z"
        self.assertEqual(self.output("mpirun -n 3 sh -c", script, stderr=STDOUT),
                         ["a0z", "a1z", "a2z", "e", "e", "e"])

    def test_lines_beyond_the_limit(self):
        script = "head -c 3000000 /dev/zero | tr '\\0' $OMPI_COMM_WORLD_RANK; echo"
        self.assertTrue(self.output("mpirun -n 3 sh -c", script) == [c * 3000000 for c in "012"])

    def test_unfinished_last_lines(self):
        self.assertEqual(self.finish(self.start("mpirun -n 2 printf x")), (0, "x\nx", ""))

    def test_tags(self):
        _, out, err = self.finish(self.start("mpirun -n 2 --tag-output sh -c",
                                             "printf 'a\\n\\nb'; echo c >&2"))
        self.assertEqual(sorted(out.splitlines()),
                         [f"[1,{rank}]<stdout>:{text}" for rank in "01" for text in ("", "a", "b")])
        self.assertEqual(sorted(err.splitlines()), ["[1,0]<stderr>:c", "[1,1]<stderr>:c"])

    def test_times(self):
        time = r"[A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:\d\d:\d\d \d{4}"
        for option, tag in ("", ""), ("--tag-output", r"\[1,0\]"):
            _, out, _ = self.finish(self.start(f"mpirun -n 1 --timestamp-output {option} seq 2"))
            self.assertRegex(out, rf"\A{time}{tag}<stdout>:1\n{time}{tag}<stdout>:2\n\Z")

    def test_files(self):
        script = "echo out $OMPI_COMM_WORLD_RANK; printf err >&2"
        _, out, _ = self.finish(self.start("mpirun -n 10 --output-filename a/b:c sh -c", script))
        self.assertEqual(len(out.splitlines()), 10)
        self.assertEqual(Path("a/b:c/1/rank.03/stdout").read_text(), "out 3\n")
        self.assertEqual(Path("a/b:c/1/rank.09/stderr").read_text(), "err")
        for _ in range(2):
            self.assertFalse(self.output("mpirun -n 1 --output-filename d:nojobid:nocopy seq 1"))
        self.assertEqual({path.name: path.read_text() for path in Path("d/rank.0").iterdir()},
                         {"stdout": "1\n", "stderr": ""})
        self.fails(1, "cannot make files in '/dev/null/1'",
                   "mpirun -n 1 --output-filename /dev/null true")
        Path("d/rank.0/stdout").unlink()
        Path("d/rank.0/stdout").symlink_to("/dev/full")
        self.fails(1, "cannot write.*No space", "mpirun -n 1 --output-filename d:nojobid seq 1")

    def test_prompt(self):
        job = self.start("mpirun -n 1 sh -c 'printf Name:; read x; echo $x' : -n 1 true",
                         stdin=PIPE)
        self.hear(job.stdout, "Name:")
        self.assertEqual(self.finish(job, b"Ann\n"), (0, "Ann\n", ""))

    def test_full_buffer_is_no_prompt(self):
        job = self.start("mpirun -n 1 sh -c 'head -c 4096 /dev/zero; read x; echo' "
                         ": -n 1 sh -c 'sleep 0.3; echo other'", stdin=PIPE)
        self.assertEqual(self.hear(job.stdout, "other\n"), "other\n")
        self.assertEqual(self.finish(job, b"\n"), (0, "\0" * 4096 + "\n", ""))


class Input(LaunchTest):
    def test_bytes_pass_unchanged(self):
        data = random.Random(1).randbytes(20_000_000)
        status, out, _ = self.finish(self.start("mpirun -n 2 cat", stdin=PIPE), data)
        self.assertTrue((status, out) == (0, data.decode("latin-1")))

    def test_choice_of_reader(self):
        Path("input").write_text("word\n")
        for option, lines in (("", ["0 word", "1"]), ("--stdin 1", ["0", "1 word"]),
                              ("--stdin none", ["0", "1"])):
            with open("input") as file:
                got = self.output(f"mpirun -n 2 {option} sh -c",
                                  "echo $OMPI_COMM_WORLD_RANK $(cat)", stdin=file)
            self.assertEqual(got, lines)


# As a shell does: starts a job in the background, and at SIGUSR1 brings it to the foreground.
SHELL = """
import os, signal, subprocess, sys
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR1])
job = subprocess.Popen(sys.argv[1:], preexec_fn=os.setpgrp)
signal.sigwait([signal.SIGUSR1])
os.tcsetpgrp(0, job.pid)
sys.exit(job.wait())
"""


class Terminal(LaunchTest):
    def on_terminal(self, *command):
        self.keyboard, terminal = os.openpty()
        self.addCleanup(os.close, self.keyboard)
        self.addCleanup(os.close, terminal)
        return self.start("setsid --ctty env --default-signal", *command, stdin=terminal,
                          stdout=terminal, stderr=terminal)

    def test_lines_appear_at_once_and_input_arrives(self):
        job = self.on_terminal("mpirun", "-n", "2", "./roles", "greet")
        self.hear(self.keyboard, "ready\r\n")
        os.write(self.keyboard, b"Ann\n")
        self.hear(self.keyboard, "hello Ann\r\n")
        self.assertEqual(self.finish(job)[0], 0)

    def test_end_of_input(self):
        job = self.on_terminal("mpirun", "-n", "1", "wc", "-l")
        os.write(self.keyboard, b"a\nb\n\x04")
        self.hear(self.keyboard, "2\r\n")
        self.assertEqual(self.finish(job)[0], 0)

    def test_prompt_does_not_silence_others(self):
        job = self.on_terminal("mpirun", "-n", "1", "sh", "-c", "printf Name:; read x", ":", "-n",
                               "1", "sh", "-c", "until test -e go; do sleep 0.01; done; echo other")
        self.hear(self.keyboard, "Name:")
        Path("go").touch()
        self.assertEqual(self.hear(self.keyboard, "other\r\n"), "\r\nother\r\n")
        os.write(self.keyboard, b"\x03")
        self.assertEqual(self.finish(job)[0], 130)

    def test_background_job_runs_and_reads_later(self):
        shell = self.on_terminal(sys.executable, "-c", SHELL, "mpirun", "-n", "2", "./roles",
                                 "greet")
        os.write(self.keyboard, b"Ann\n")
        self.hear(self.keyboard, "ready\r\n")
        shell.send_signal(signal.SIGUSR1)
        self.hear(self.keyboard, "hello Ann\r\n")
        self.assertEqual(self.finish(shell)[0], 0)


if __name__ == "__main__":
    unittest.main()
