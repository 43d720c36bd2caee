"""Builds and runs the programs of examples/client-server. A language that was not built is
replaced by C."""

import shlex
import subprocess
from pathlib import Path

from runtime.launching import PREFIX, LaunchTest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/client-server"
SUM = sum(number * number for number in range(1, 1001))
COMPILERS = {"c": "mpicc", "f90": "mpifort", "java": "mpijavac"}


def program(name, language):
    """The command that runs it."""
    if not (PREFIX / "bin" / COMPILERS[language]).exists():
        language = "c"
    if language == "java":
        if not Path("classes").exists():
            subprocess.run(["mpijavac", "-d", "classes", *EXAMPLES.glob("*.java")], check=True)
        return f"java -cp {shlex.quote(str(Path('classes').resolve()))} {name.title()}"
    built = Path(f"{name}-{language}").resolve()
    if not built.exists():
        subprocess.run([COMPILERS[language], EXAMPLES / f"{name}.{language}", "-o", built],
                       check=True)
    return shlex.quote(str(built))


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
