"""CMake and pkg-config find a tree that was moved.

test: timeout=240
"""

import shutil
import unittest

from installed import HERE, ToolTest, has, needs_fortran

PROJECT = HERE / "project"


class BuildSystems(ToolTest):
    def setUp(self):
        super().setUp()
        self.tree = self.copy_tree("moved tree")

    def compiler(self, wrapper):
        return self.call(wrapper, "--showme:command").strip()

    def check(self, program):
        self.assertEqual(self.call(self.tree / "bin/mpiexec", "-n", "2", program), "2 Plait\n" * 2)

    @unittest.skipUnless(shutil.which("cmake"), "CMake is not installed")
    def test_cmake(self):
        languages = ["C", "CXX"]
        compilers = {"CC": self.compiler("mpicc"), "CXX": self.compiler("mpicxx")}
        if has("mpifort"):
            languages.append("Fortran")
            compilers["FC"] = self.compiler("mpifort")
        self.call("cmake", "-S", PROJECT, "-B", ".", f"-DMPI_HOME={self.tree}",
                  f"-DLANGUAGES={';'.join(languages)}", **compilers)
        self.call("cmake", "--build", ".")
        self.assertEqual((self.folder / "launcher").read_text(), f"{self.tree}/bin/mpiexec")
        for language in languages:
            self.assertIn(str(self.tree), self.call("ldd", f"hello_{language}"))
            self.check(f"./hello_{language}")

    def check_pkg_config(self, module, wrapper, source):
        folder = next(self.tree.rglob("pkgconfig"))
        flags = self.words("pkg-config", "--cflags", "--libs", module, PKG_CONFIG_PATH=folder)
        self.call(*self.compiler(wrapper).split(), PROJECT / source, *flags, "-o", "hello")
        self.assertIn(str(self.tree), self.call("ldd", "hello"))
        self.check("./hello")

    def test_pkg_config_for_c(self):
        self.check_pkg_config("plait", "mpicc", "hello.c")

    @needs_fortran
    def test_pkg_config_for_fortran(self):
        self.check_pkg_config("plait-fort", "mpifort", "hello.f90")


if __name__ == "__main__":
    unittest.main()
