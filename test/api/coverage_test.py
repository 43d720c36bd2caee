"""Every procedure of the standard ABI is exported, and the code of some C test refers to it."""
# test: timeout=300

import os
import subprocess
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from runner.discover import find_tests
from runner.tree import TESTS, Tree

TREE = Tree(Path(os.environ["PLAIT_TEST_PREFIX"]), Path(os.environ["PLAIT_TEST_BUILD"]), "")
ABI = {"MPI_" + name
       for line in Path(__file__).with_name("abi_procedures.txt").read_text().splitlines()
       if not line.startswith("#") for name in line.split()}


def symbols(*arguments):
    return set(subprocess.check_output(["nm", "--format=posix", *arguments], text=True).split())


def sources():
    """Yields each C test that uses MPI, and each C file that a test names, with that test."""
    seen = set()
    for test in find_tests(TESTS, []):
        text = test.path.read_text()
        named = [path for path in test.path.parent.glob("*.c") if f'"{path.name}"' in text
                 or f'/{path.name}"' in text]
        for source in [test.path, *test.sources, *named]:
            if (source.suffix == ".c" and source not in seen and not test.needs
                    and "MPI_" in source.read_text()):
                seen.add(source)
                yield test, source


def references(job):
    """The symbols of one source, compiled as cheaply as can be."""
    number, (test, source) = job
    command = [*TREE.compile_command(test, source), "-O0", "-g0", "-fno-sanitize=all", "-w"]
    folder = Path(str(number))
    folder.mkdir()
    subprocess.run(command, cwd=folder, check=True)
    return symbols("-u", folder / f"{source.name}.o")


class Coverage(unittest.TestCase):
    def test_the_list_is_whole(self):
        self.assertEqual(len(ABI), 664)

    def test_each_is_exported_under_both_names(self):
        exported = symbols("-D", "--defined-only", Path(TREE.lib) / "libmpi_abi.so.1")
        self.assertEqual(sorted((ABI | {"P" + name for name in ABI}) - exported), [])

    def test_each_is_called(self):
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            called = set().union(*pool.map(references, enumerate(sources())))
        self.assertEqual(" ".join(sorted(ABI - called)), "", "no C test calls these")


if __name__ == "__main__":
    unittest.main()
