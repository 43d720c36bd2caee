"""Builds and runs the programs of examples/client-server. A language that was not built is
replaced by C."""

import fcntl
import os
import shlex
import subprocess
from pathlib import Path

from runtime.launching import PREFIX, LaunchTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/client-server"
SUM = sum(number * number for number in range(1, 1001))
COMPILERS = {"c": "mpicc", "f90": "mpifort", "java": "mpijavac"}


def build_once(name, *command):
    """The first test of a run that needs it builds it. The command ends with its output flag."""
    built = Path(os.environ["PLAIT_TEST_SHARED"], name)
    with open(f"{built}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not built.exists():
            subprocess.run([*command, built], check=True)
    return shlex.quote(str(built))


def program(name, language):
    """The command that runs it."""
    if not (PREFIX / "bin" / COMPILERS[language]).exists():
        language = "c"
    if language == "java":
        classes = build_once("classes", "mpijavac", *EXAMPLES.glob("*.java"), "-d")
        return f"java -cp {classes} {name.title()}"
    source = EXAMPLES / f"{name}.{language}"
    return build_once(f"{name}-{language}", COMPILERS[language], source, "-o")


class ExampleTest(LaunchTest):
    def check_service(self, client, *servers):
        """Each is a launcher, which may be empty, and a language."""
        jobs = [self.start(f"{launcher} {program('server', language)} 1")
                for launcher, language in servers]
        ports = "".join(self.hear(job.stdout, "\n") for job in jobs)
        job = self.start(f"{client[0]} {program('client', client[1])} {len(jobs)}",
                         stdin=subprocess.PIPE)
        self.assertEqual(self.finish(job, ports.encode()),
                         (0, f"servers: {len(jobs)}, sum: {SUM}\n", ""))
        for job in jobs:
            self.assertEqual(self.finish(job), (0, "", ""))

    def check_manager(self, launcher, manager, count, worker):
        line = f"{launcher} {program('manager', manager)} {count} {program('worker', worker)}"
        self.assertEqual(self.output(line), [f"workers: {count}, sum: {SUM}"])
