"""What the tests of the installed tools share."""

import os
import shlex
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOURCE = HERE.parent.parent
PREFIX = Path(os.environ["PLAIT_TEST_PREFIX"])
BUILD = Path(os.environ["PLAIT_TEST_BUILD"])


def has(tool):
    return (PREFIX / "bin" / tool).exists()


needs_fortran = unittest.skipUnless(has("mpifort"), "built without Fortran")
needs_java = unittest.skipUnless(has("mpijavac"), "built without Java")


class ToolTest(unittest.TestCase):
    """Gives each test a folder of its own, which is also its HOME."""

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=".")).resolve()

    def call(self, *command, status=0, **variables):
        """The command's standard output, or its standard error where it is meant to fail."""
        environment = {**os.environ, "HOME": self.folder, **variables}
        done = subprocess.run(command, cwd=self.folder, env=environment, text=True,
                              errors="replace", capture_output=True)
        self.assertEqual(done.returncode, status, f"{command}\n{done.stdout}{done.stderr}")
        return done.stderr if status else done.stdout

    def words(self, *command, **variables):
        return shlex.split(self.call(*command, **variables))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def copy_tree(self, name):
        return Path(shutil.copytree(PREFIX, self.folder / name, symlinks=True))

    def java(self):
        return Path(self.call("mpijavac", "--showme:command").strip()).with_name("java")
