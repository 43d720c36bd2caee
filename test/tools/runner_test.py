"""The test runner fails what it should, since every other test relies on that."""

import os
import subprocess
import sys
import unittest
from pathlib import Path
from unittest import mock

from installed import BUILD, PREFIX, SOURCE, ToolTest

OPTIONS = "test" + ":"  # in two pieces, or the runner would take the samples' options for ours


class Runner(ToolTest):
    def run_tests(self, *patterns):
        command = [sys.executable, SOURCE / "test/run", "--prefix", PREFIX, "--build", BUILD]
        return subprocess.run([*command, "--root", self.folder, *patterns], text=True,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT)

    def test_each_kind_of_failure_counts(self):
        self.write("each_test.sh", f'# {OPTIONS} env=A=0 env=A=3\necho "A is $A"; exit "$A"')
        self.write("skipped_test.sh", "exit 77")
        self.write("broken_test.c", "not C")
        self.write("check_test.c", f'/* {OPTIONS} engine */\n#include "check.h"\n'
                   "int main(void) { CHECK_EQUAL(1 + 1, 3); }")
        self.write("idle_test.py", "import unittest")
        self.write("option_test.sh", f"# {OPTIONS} rank=2")
        done = self.run_tests()
        self.assertEqual(done.returncode, 1)
        for words in ["A is 3", "does not build", "check_test.c:3: 1 + 1 is 2, not 3",
                      "unittest ran nothing", "rank=2 is none of"]:
            self.assertIn(words, done.stdout)
        self.assertNotIn("A is 0", done.stdout)
        self.assertEqual(done.stdout.splitlines()[-2:], ["1 skipped", "1 passed, 5 failed"])

    def test_a_timeout_ends_the_tests_children(self):
        fifo = self.folder / "fifo"
        os.mkfifo(fifo)
        self.write("slow_test.sh", f'# {OPTIONS} timeout=1\nsleep 600 >"{fifo}" &\nwait')
        with os.fdopen(os.open(fifo, os.O_RDONLY | os.O_NONBLOCK)) as reader:
            self.assertIn("FAIL slow_test.sh (timed out)", self.run_tests().stdout)
            os.set_blocking(reader.fileno(), True)
            self.assertEqual(reader.read(), "")  # returns only once the child is gone

    def test_each_pass_has_its_surroundings(self):
        self.write("all_test.sh", f'# {OPTIONS} over=shm,tcp\necho "btl is [$PLAIT_btl]"')
        self.write("plain_test.sh", "true")
        self.assertIn("btl is []", self.run_tests("-v").stdout)
        self.assertIn("none of these tests", self.run_tests("--over", "tcp", "plain").stdout)
        done = self.run_tests("-v", "--over", "tcp")
        self.assertRegex(done.stdout, r"\A\w+ +all_test.sh over tcp .*\n.*"
                                      r"(btl is \[tcp,self\]|the bed loopback needs)")

    def test_a_skip_on_a_bed_fails_in_ci(self):
        self.write("bed_test.sh", f"# {OPTIONS} bed=loopback\nexit 77")
        for value, status in ("", 0), ("true", 1):
            with mock.patch.dict(os.environ, CI=value):
                self.assertEqual(self.run_tests().returncode, status)

    def test_patterns(self):
        self.write(Path("a", "good_test.sh"), "true")
        self.write(Path("b", "bad_test.sh"), "false")
        self.assertEqual(self.run_tests("a/").returncode, 0)
        self.assertEqual(self.run_tests("*bad*").returncode, 1)
        self.assertIn("matches 'c/'", self.run_tests("a/", "c/").stdout)


if __name__ == "__main__":
    unittest.main()
