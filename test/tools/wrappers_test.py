"""What the compiler wrappers add to a command line."""

import os
import unittest
from pathlib import Path

from installed import PREFIX, ToolTest, needs_fortran, needs_java

# The runner may have chosen compilers through these.
UNSET = {"PLAIT_CC": "", "PLAIT_CXX": "", "PLAIT_FC": ""}


class Wrappers(ToolTest):
    def setUp(self):
        super().setUp()
        self.include = f"-I{PREFIX}/include"
        (self.lib,) = self.words("mpicc", "--showme:libdirs")
        self.link = ["-Wl,-rpath", f"-Wl,{self.lib}", "-lmpi_abi"]
        self.echo = self.write("my compiler", '#!/bin/sh\nprintf "%s\\n" "$@"\n')
        self.echo.chmod(0o755)

    def passed(self, wrapper, *arguments, **variables):
        """What the compiler gets."""
        compilers = dict.fromkeys([*UNSET, "PLAIT_JAVAC"], self.echo)
        return self.call(wrapper, *arguments, **compilers, **variables).splitlines()

    def test_libraries_follow_the_users_files(self):
        for wrapper in ["mpicc", "mpicc_abi", "mpicxx", "mpic++", "mpiCC"]:
            self.assertEqual(self.passed(wrapper, "a.c", "-lm"),
                             [f"-L{self.lib}", self.include, "a.c", "-lm", *self.link])

    def test_nothing_is_linked_when_only_compiling(self):
        for option in ["-c", "-E", "-S", "-M", "-fsyntax-only"]:
            self.assertEqual(self.passed("mpicc", "a.c", option), [self.include, "a.c", option])

    def test_questions_for_the_compiler_pass_untouched(self):
        for option in ["-v", "--version", "-dumpversion"]:
            self.assertEqual(self.passed("mpicc", option), [option])

    def test_arguments_stay_text(self):
        odd = ["-DNAME=\"a  b\"", "", "*", "$(touch x)", "`touch x`", "it's", "-I/a b", "a\\b"]
        self.assertEqual(self.passed("mpicc", "-c", *odd)[2:], odd)
        shown = self.call("mpicc", "-show", "-c", *odd, PLAIT_CC=self.echo)
        self.assertEqual(self.call("sh", "-c", shown).splitlines()[2:], odd)
        self.assertFalse((self.folder / "x").exists())

    def test_show_options(self):
        whole = ["cc", "-m64", f"-L{self.lib}", self.include, *self.link]
        for option, words in {
            "--showme": whole, "-showme": whole, "-show": whole, "-link-info": whole,
            "-compile-info": ["cc", "-m64", self.include],
            "--showme:compile": [self.include],
            "-showme:link": [f"-L{self.lib}", *self.link],
            "--showme:command": ["cc", "-m64"],
            "--showme:incdirs": [f"{PREFIX}/include"],
            "--showme:libs": ["mpi_abi"],
        }.items():
            self.assertEqual(self.words("mpicc", option, PLAIT_CC="cc -m64"), words, option)
        self.assertTrue(Path(self.lib, "libmpi_abi.so.1").exists())
        self.assertRegex(self.call("mpicxx", "--showme:version"), r"Plait MPI \d.*C\+\+")
        self.assertIn("no option --showme:cflags", self.call("mpicc", "--showme:cflags", status=2))

    def test_variables_choose_the_compiler(self):
        variables = dict(UNSET)
        for name in ["MPICH_CC", "OMPI_CC", "PLAIT_CC"]:
            variables[name] = name.lower()
            self.assertEqual(self.words("mpicc", "--showme:command", **variables), [name.lower()])

    def test_a_compiler_that_cannot_work_is_named(self):
        self.assertIn("cannot find the C compiler no-such-cc",
                      self.call("mpicc", "a.c", PLAIT_CC="no-such-cc", status=127))
        self.assertIn("name a real compiler", self.call("mpicc", "a.c", PLAIT_CC="mpicc", status=2))

    def test_a_link_of_any_name_finds_the_tree(self):
        os.symlink(PREFIX / "bin/mpicc_abi", self.folder / "compile")
        self.assertEqual(self.words("./compile", "--showme:compile"), [self.include])

    @needs_fortran
    def test_fortran(self):
        for wrapper in ["mpifort", "mpif90", "mpif77"]:
            words = self.passed(wrapper, "a.f90")
            self.assertIn(self.include, words)
            self.assertEqual(words[-2:], ["-lplait_fortran", "-lmpi_abi"])

    @needs_java
    def test_the_jar_joins_the_users_class_path(self):
        jar = f"{self.lib}/mpi.jar"
        for arguments, variable, path in [([], "", "."), ([], "env", "env"),
                                          (["-cp", "a b:c/*"], "env", "a b:c/*"),
                                          (["--class-path=d"], "", "d")]:
            self.assertEqual(self.passed("mpijavac", *arguments, "A.java", CLASSPATH=variable),
                             ["-cp", f"{jar}:{path}", "A.java"])
        self.assertIn("-cp needs a class path", self.call("mpijavac", "A.java", "-cp", status=2))


if __name__ == "__main__":
    unittest.main()
