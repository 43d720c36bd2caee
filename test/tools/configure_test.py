"""What configure reports, and that `make uninstall` undoes `make install`.

test: timeout=300
"""

import unittest

from installed import BUILD, SOURCE, ToolTest


class Configure(ToolTest):
    def configure(self, *options, **more):
        # Links to the sources, because configure refuses a tree that is configured in place.
        (self.folder / "source").mkdir()
        for path in SOURCE.iterdir():
            if path.name != "config.status":
                (self.folder / "source" / path.name).symlink_to(path)
        return self.call("source/configure", *options, **more)

    def test_everything_missing_is_named_at_once(self):
        message = self.configure("--enable-mpi-fortran", "FC=false", "--with-jdk-dir=/no/jdk",
                                 "--with-pmix",
                                 PKG_CONFIG_LIBDIR="/no/libraries", PKG_CONFIG_PATH="", status=1)
        for words in ["libhwloc-dev", "libevent-dev", "install gfortran", "--disable-fortran",
                      "/no/jdk is not", "default-jdk-headless", "--disable-java", "libpmix-dev"]:
            self.assertIn(words, message)

    def test_languages_left_out_and_unusual_directories(self):
        summary = self.configure("--disable-mpi-java", "FC=false", "--disable-dlopen",
                                 "--prefix=/usr", "--libdir=/usr/lib/arch/plait",
                                 "--includedir=${prefix}/include/plait", "--sysconfdir=/etc")
        self.assertRegex(summary, r"\n  Java +no \(--disable-java\)\n")
        self.assertRegex(summary, r"\n  Fortran +no, it needs .* install gfortran")
        self.assertRegex(summary, r"\n  PMIx +no, .* --disable-dlopen\n")
        header = (self.folder / "config.h").read_text()
        for line in ['BIN_TO_LIB "../lib/arch/plait"', 'BIN_TO_INCLUDE "../include/plait"',
                     'LIB_TO_SYSCONF "../../../../etc"', "DISABLE_DLOPEN 1"]:
            self.assertIn(f"#define PLAIT_{line}\n", header)


class Install(ToolTest):
    def test_uninstall_removes_every_file(self):
        stage = self.folder / "a stage"

        def files():
            return {path.name for path in stage.rglob("*") if not path.is_dir()}

        self.call("make", "-C", BUILD, "install", f"DESTDIR={stage}")
        self.assertLessEqual({"mpicc", "mpicc_abi", "mpirun", "mpiexec", "plait_info", "mpi.h",
                              "libmpi_abi.so", "libmpi_abi.so.1", "plait.pc"}, files())
        self.call("make", "-C", BUILD, "uninstall", f"DESTDIR={stage}")
        self.assertEqual(files(), set())


if __name__ == "__main__":
    unittest.main()
