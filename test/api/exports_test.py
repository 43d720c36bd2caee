"""The table, mpi.h and the libraries' symbols name the same procedures."""

import re
import subprocess
import sys
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "native/api"))

from generate.c_face import conversions  # noqa: E402
from generate.procedures import read_procedures  # noqa: E402


def ask(wrapper, question):
    return subprocess.check_output([wrapper, f"--showme:{question}"], text=True).strip()


def exports(library):
    """Maps each defined symbol to nm's letter for it."""
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {name: letter for _, letter, name in map(str.split, listing.splitlines())}


def functions(symbols, letter):
    return {name for name in symbols if symbols[name] == letter}


LIBRARIES = Path(ask("mpicc", "libdirs").strip('"'))
HEADER = Path(ask("mpicc", "incdirs").strip('"')) / "mpi.h"
TABLE = {p.name for p in read_procedures()} | {name for name, _, _ in conversions()}


class CFace(unittest.TestCase):
    symbols = exports(LIBRARIES / "libmpi_abi.so.1")

    def test_each_procedure_is_a_weak_name_for_its_twin(self):
        self.assertEqual(functions(self.symbols, "W"), {"MPI_" + name for name in TABLE})
        self.assertEqual(functions(self.symbols, "T"), {"PMPI_" + name for name in TABLE})

    def test_header_declares_what_is_exported(self):
        text = HEADER.read_text()
        declared = re.findall(r"^(?!typedef)\w+ (P?MPI_\w+)\(", text, re.M)
        declared += re.findall(r"^extern .* (MPI_\w+);", text, re.M)
        self.assertCountEqual(declared, [s for s in self.symbols if re.match("P?MPI_", s)])

    def test_engine_has_no_mpi_names(self):
        self.assertEqual([s for s in exports(LIBRARIES / "libplait.so.0") if "MPI_" in s], [])

    def test_header_suits_every_dialect(self):
        Path("use.c").write_text("#include <mpi.h>\nint main(void) { return MPI_Init(0, 0); }\n")
        for wrapper, language, standard in [("mpicc", "c", "c89"), ("mpicc", "c", "c17"),
                                            ("mpicxx", "c++", "c++98"), ("mpicxx", "c++", "c++20")]:
            with self.subTest(standard):
                subprocess.run([wrapper, "-x", language, f"-std={standard}", "-pedantic", "-Wall",
                                "-Wextra", "-Werror", "-c", "use.c"], check=True)


@unittest.skipUnless((LIBRARIES / "libplait_fortran.so.0").exists(), "built without Fortran")
class FortranFace(unittest.TestCase):
    def test_each_procedure_is_in_each_interface(self):
        symbols = {name.lower().rstrip("_")
                   for name in exports(LIBRARIES / "libplait_fortran.so.0")}
        for procedure in read_procedures():
            if procedure.large or "c_only" in procedure.flags:
                continue
            for name in ("mpi_" + procedure.name.lower(), "pmpi_" + procedure.name.lower()):
                self.assertIn(name, symbols)
                if "mpi1" not in procedure.flags:
                    self.assertTrue({name + "_f08", name + "_f08ts"} & symbols, name)


if __name__ == "__main__":
    unittest.main()
