"""Flags that resize Fortran's types, old source forms, the halo example, and
the interfaces for another compiler.

test: timeout=300
"""

import os
import shutil
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "tools"))

from installed import PREFIX, SOURCE, ToolTest  # noqa: E402

INTERFACES = {"mpi_f08": "use mpi_f08", "mpi": "use mpi", "mpif.h": "include 'mpif.h'"}
REAL8 = ["-fdefault-real-8", "-fdefault-double-8"]
SUMS = """
{interface}
real :: x = 1.5, pair(2)
complex :: z = (1.5, 2.5)
double precision :: d = 1.5
call MPI_Init(ierror)
call MPI_Comm_rank(MPI_COMM_WORLD, me, ierror)
pair = [real(me), 7.0 + me]
call MPI_Allreduce(MPI_IN_PLACE, x, 1, MPI_REAL, MPI_SUM, MPI_COMM_WORLD, ierror)
call MPI_Allreduce(MPI_IN_PLACE, z, 1, MPI_COMPLEX, MPI_SUM, MPI_COMM_WORLD, ierror)
call MPI_Allreduce(MPI_IN_PLACE, d, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierror)
call MPI_Allreduce(MPI_IN_PLACE, pair, 1, MPI_2REAL, MPI_MAXLOC, MPI_COMM_WORLD, ierror)
if (me == 0) print '(6f4.1)', x, z, d, pair
call MPI_Finalize(ierror)
end
"""
RIGHT_SUMS = " 3.0 3.0 5.0 3.0 1.0 8.0\n"


class Kinds(ToolTest):
    def build(self, interface, *command, status=0):
        self.write("sums.f90", SUMS.format(interface=INTERFACES[interface]))
        return self.call(*command, "sums.f90", "-o", "sums", status=status)

    def build_without_wrapper(self, interface, *flags, status=0):
        self.write("sums.f90", SUMS.format(interface=INTERFACES[interface]))
        return self.call(*self.words("mpifort", "--showme", "sums.f90", "-o", "sums"), *flags,
                         status=status)

    def test_8_byte_reals_give_right_sums(self):
        for interface in INTERFACES:
            with self.subTest(interface):
                self.build(interface, "mpifort", *REAL8)
                self.assertEqual(self.call("mpirun", "-n", "2", "./sums"), RIGHT_SUMS)

    def test_the_wrapper_refuses_other_sizes(self):
        for flag, advice in [("-fdefault-real-8", "add -fdefault-double-8"),
                             ("-fdefault-integer-8", "integer(int64)"),
                             ("-freal-8-real-4", "-freal-8-real-4 is not supported")]:
            self.assertIn(advice, self.build("mpi", "mpifort", flag, status=2))

    def test_the_include_file_refuses_them_by_itself(self):
        for flag, name in [("-fdefault-real-8", "plait_needs_default_double_8"),
                           ("-fdefault-integer-8", "plait_refuses_default_integer_8")]:
            self.assertIn(name, self.build_without_wrapper("mpif.h", flag, status=1))

    def test_a_reduction_notices_reals_that_the_wrapper_did_not_see(self):
        self.build_without_wrapper("mpi_f08", *REAL8)
        self.assertIn("mpifort -fdefault-real-8", self.call("./sums", status=3))

    def test_the_include_file_suits_old_programs(self):
        self.write("old.f", """\
      subroutine old(kind, size)
      include 'mpif.h'
      integer kind, size
      call MPI_SEND(kind, 1, MPI_INTEGER, 0, 0, MPI_COMM_SELF, size)
      call MPI_SEND(1.0, 1, MPI_REAL, 0, 0, MPI_COMM_SELF, size)
      end
""")
        for form in "-ffixed-form", "-ffree-form":
            self.call("mpifort", form, "-c", "old.f")
        self.write("strict.f", "      include 'mpif.h'\n      end\n")
        self.call("mpifort", "-std=f95", "-Wall", "-Werror", "-c", "strict.f")


class Example(ToolTest):
    def test_both_halo_exchanges_pass_their_check(self):
        self.call("mpifort", SOURCE / "examples/fortran/halo.f90", "-o", "halo")
        self.assertRegex(self.call("mpirun", "-n", "3", "./halo", "9", "1"),
                         r"sections .* us\npacked by hand .* us\n")


class AnotherCompiler(ToolTest):
    def test_refusals(self):
        self.assertIn("cannot find the compiler absent",
                      self.call("plait-fortran", "absent", "layer", status=1))
        self.assertIn("nothing was built", self.call("plait-fortran", "false", "layer", status=1))
        self.assertIn("a folder of its own", self.call("plait-fortran", "true", PREFIX, status=1))

    def test_its_interfaces_pass_sections(self):
        # A tree that needs flags, such as a sanitizer's, is tested with its own compiler.
        compiler = (os.environ.get("PLAIT_FC")
                    or next(filter(shutil.which, ["flang", "flang-new-19", "gfortran"])))
        self.call("plait-fortran", compiler, "a layer", CFLAGS="-O0", FCFLAGS="-O0")
        self.call("a layer/bin/mpifort", HERE / "assertions.f90", HERE / "sections_test.f90")
        self.call("mpirun", "-n", "2", "./a.out")


if __name__ == "__main__":
    unittest.main()
