"""Debian's own binaries check their results on Plait, and load nothing of their own MPI's.

With PLAIT_TEST_FULL=1 it runs the full set, for which docs/binaries.md lists the packages.
test: over=shm,hosts timeout=3000
"""

import os
import re
import sys
import tempfile
import unittest
from pathlib import Path

from peers import FACES, HERE, SANITIZERS, main, output, run

FULL = os.environ.get("PLAIT_TEST_FULL") == "1"
SCALAPACK = next(Path("/usr/lib").glob("*/scalapack"), Path("/absent"))
only_in_full = unittest.skipUnless(FULL, "it is in the full set")

# Each rank writes every size-th row of a compressed array, and then reads all of it.
HDF5 = r"""
#include <hdf5.h>
enum { ROWS = 12, COLUMNS = 500 };
int main(void)
{
    static int own[ROWS][COLUMNS], all[4 * ROWS][COLUMNS];
    int rank, wrong = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        own[i / COLUMNS][i % COLUMNS] = (i / COLUMNS * 4 + rank) * COLUMNS + i % COLUMNS;
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), transfer = H5Pcreate(H5P_DATASET_XFER);
    H5Pset_fapl_mpio(access, MPI_COMM_WORLD, MPI_INFO_NULL);
    H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE);
    for (int compressed = 0; compressed < 2; compressed++) {
        hid_t layout = H5Pcreate(H5P_DATASET_CREATE);
        if (compressed) {
            H5Pset_chunk(layout, 2, (hsize_t[]){5, 70});
            H5Pset_deflate(layout, 1);
        }
        hid_t file = H5Fcreate("array.h5", H5F_ACC_TRUNC, H5P_DEFAULT, access);
        hid_t whole = H5Screate_simple(2, (hsize_t[]){4 * ROWS, COLUMNS}, NULL);
        hid_t part = H5Screate_simple(2, (hsize_t[]){ROWS, COLUMNS}, NULL);
        hid_t set = H5Dcreate2(file, "a", H5T_NATIVE_INT, whole, H5P_DEFAULT, layout, H5P_DEFAULT);
        H5Sselect_hyperslab(whole, H5S_SELECT_SET, (hsize_t[]){rank, 0}, (hsize_t[]){4, 1},
                            (hsize_t[]){ROWS, COLUMNS}, NULL);
        wrong |= H5Dwrite(set, H5T_NATIVE_INT, part, whole, transfer, own) | H5Dclose(set);
        wrong |= H5Fclose(file);
        file = H5Fopen("array.h5", H5F_ACC_RDONLY, access);
        set = H5Dopen2(file, "a", H5P_DEFAULT);
        wrong |= H5Dread(set, H5T_NATIVE_INT, H5S_ALL, H5S_ALL, transfer, all) | H5Dclose(set);
        wrong |= H5Fclose(file);
        for (int i = 0; i < 4 * ROWS * COLUMNS; i++) {
            wrong |= all[i / COLUMNS][i % COLUMNS] != i;
            all[i / COLUMNS][i % COLUMNS] = -1;
        }
    }
    H5Pclose(access);
    MPI_Finalize();
    return wrong != 0;
}
"""


class Debian(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp(dir=".")).resolve()

    def need(self, package, path):
        if not Path(path).exists():
            if FULL or os.environ.get("CI") == "true":
                self.fail(f"install {package}")
            self.skipTest(f"it needs {package}")
        return path

    def job(self, ranks, abi, *command):
        return run("-n", ranks, "--timeout", 600, *command, faces=[abi], cwd=self.folder)

    def test_hpc_challenge(self):
        example = Path(self.need("hpcc", "/usr/share/doc/hpcc/examples/_hpccinf.txt")).read_text()
        size = 1000 if FULL else 240
        (self.folder / "hpccinf.txt").write_text(re.sub(r"\d+( +Ns)", rf"{size}\1", example))
        self.job(4, "openmpi", "hpcc")
        report = (self.folder / "hpccoutf.txt").read_text()
        self.assertNotIn("FAILED", report)
        for line in ("Success=1", "CommWorldProcs=4", "MPIRandomAccess_Errors=0",
                     "PTRANS_residual=0"):
            self.assertIn(line, report.splitlines())
        self.assertLess(float(re.search(r"MPIFFT_maxErr=(.*)", report)[1]), 1e-13)

    def test_netpipe(self):
        for abi, name in ("mpich", "mpich2"), ("openmpi", "openmpi"):
            program = self.need(f"netpipe-{name}", f"/usr/bin/NP{name}")
            for mode in ["", "-a", "-S"] if FULL else [""]:
                with self.subTest(abi=abi, mode=mode):
                    self.job(2, abi, "sh", "-c", f"{program} -i -n 3 -u 2000000 {mode} 2>>said")
                    said = (self.folder / "said").read_text()
                    (self.folder / "said").unlink()
                    self.assertGreater(said.count("Integrity check passed"), 30)
                    self.assertNotIn("failed", said)

    def steadying(self, name):
        """What goes before a ScaLAPACK program that would fail now and then on any MPI."""
        if re.fullmatch("x.(lu|llt)", name):
            return ["setarch", "-R"]
        if re.fullmatch("x.sep", name):
            library = self.folder / "repeatable.so"
            output("cc", "-D_GNU_SOURCE", "-shared", "-fPIC", HERE / "repeatable.c", "-o", library)
            return ["-x", f"LD_PRELOAD={library}"]
        return []

    def check_scalapack(self, abi, program):
        for data in program.parent.glob("*.dat"):
            (self.folder / data.name).write_bytes(data.read_bytes())
        text = self.job(4, abi, *self.steadying(program.name), program)
        failed = re.findall(r"(\d+) tests? completed and failed", text, re.I)
        failed += re.findall(r"^ *\| +P[SDCZ]\w+ +\d+ +\d+ +(\d+) +\d+ *$", text, re.M)
        self.assertRegex(text, r"(?i)passed|end of tests", text[-2000:])
        self.assertEqual([count for count in failed if int(count)], [], text[-2000:])
        # FAILED is also the heading of a column.
        self.assertEqual(re.findall(r"^(?!.*SKIPPED).*\bFAILED\b.*", text, re.M), [])

    def test_scalapack(self):
        for abi in FACES:
            folder = self.need("scalapack-mpi-test", SCALAPACK / f"{abi}-tests")
            programs = [*folder.glob("x[sdcz]*"), *folder.glob("PBLAS/*tst")] if FULL \
                else [folder / "xdqr", folder / "xzinv"]
            for program in sorted(programs):
                with self.subTest(abi=abi, program=program.name):
                    self.check_scalapack(abi, program)

    def test_mpi4py(self):
        self.need("python3-mpi4py", "/usr/lib/python3/dist-packages/mpi4py")
        text = self.job(3, "openmpi", "/usr/bin/python3", "-m", "mpi4py", HERE / "with_mpi4py.py")
        self.assertEqual(text, "3 ranks and 2 children agree\n")

    @only_in_full
    def test_hdf5(self):
        (self.folder / "array.c").write_text(HDF5)
        for abi in FACES:
            with self.subTest(abi):
                compiler = self.need(f"libhdf5-{abi}-dev", f"/usr/bin/h5pcc.{abi}")
                output(compiler, "-shlib", "array.c", "-o", abi, cwd=self.folder)
                self.job(4, abi, "./" + abi)

    @only_in_full
    def test_lammps(self):
        """The melt's course does not depend on how many ranks share its atoms."""
        example = self.need("lammps and lammps-examples", "/usr/share/lammps/examples/melt/in.melt")
        texts = [self.job(ranks, "openmpi", "lmp", "-in", example) for ranks in (1, 4)]
        self.assertIn("on 4 procs for 250 steps with 4000 atoms", texts[1])
        alone, shared = (re.findall(r"^ +\d+0((?: +-?[\d.]+){5}) *$", text, re.M) for text in texts)
        self.assertEqual(len(shared), 5)
        for one, other in zip(*(" ".join(rows).split() for rows in (alone, shared))):
            self.assertAlmostEqual(float(one), float(other), places=5)


if __name__ == "__main__":
    if SANITIZERS:
        print("Debian's binaries cannot load a library that has a sanitizer")
        sys.exit(77)
    main(needs_compilers=False)
