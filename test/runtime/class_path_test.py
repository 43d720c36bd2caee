"""mpirun lets a JVM find the package mpi, however the application is named."""
# test: needs=java timeout=120

import shutil
import subprocess
import unittest
from pathlib import Path

from launching import HERE, LaunchTest

JAVAC = Path(subprocess.check_output(["mpijavac", "--showme:command"], text=True).strip())
JDK = Path(shutil.which(JAVAC)).resolve().parent


def setUpModule():
    subprocess.run(["mpijavac", "-d", "classes", HERE / "Echo.java"], check=True)
    subprocess.run([JDK / "jar", "cfe", "echo.jar", "Echo", "-C", "classes", "."], check=True)


class ClassPath(LaunchTest):
    def check(self, *words, **options):
        self.environment.pop("CLASSPATH", None)
        self.assertEqual(self.output("mpirun -n 2", JDK / "java", "-XX:TieredStopAtLevel=1", *words,
                                     "-cp", "x", **options), ["0 of 2: -cp x", "1 of 2: -cp x"])

    def test_options(self):
        self.check("-cp", "classes", "Echo")
        self.check("--add-modules", "java.base", "-classpath", "classes", "Echo")
        self.check("--class-path=classes", "Echo")

    def test_variable(self):
        self.check("Echo", env={"CLASSPATH": "classes"})

    def test_working_directory(self):
        self.check("Echo", cwd="classes")

    def test_jar(self):
        self.check("-jar", "echo.jar")

    def test_source_file(self):
        self.check(HERE / "Echo.java")


if __name__ == "__main__":
    unittest.main()
