"""The generator refuses a faulty table, and says where."""

import sys
import tempfile
import unittest
from pathlib import Path

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "native/api"))

from generate.constants import read_constants  # noqa: E402
from generate.procedures import read_procedures  # noqa: E402
from generate.text import TableError, write_if_changed  # noqa: E402

ROW = 'Send -> p2p_send "Send"\n    in count comm\n'


class Tables(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.table = Path(folder.name) / "table.txt"

    def test_faulty_rows(self):
        for text, message in [
            ("Recv p2p_recv\n", "expected 'Name -> function"),
            (ROW, "Send is listed twice"),
            ('Recv -> f quick "R"\n', "'quick'"),
            ('Recv -> f "R"\n    in tag\n', "'tag' is not a kind"),
            ('Recv -> f "R"\n    comm\n', "expected a direction"),
            ('Recv -> f "R"\n    like Probe\n', "must name an earlier row"),
            ('Recv -> f "R"\n    in buf:buffer(n,datatype) datatype\n', "buf refers to 'n'"),
            ('Recv -> f "R"\n    in requests:request[]\n', "requests needs a length"),
        ]:
            self.table.write_text(ROW + text)
            with self.subTest(message), self.assertRaisesRegex(TableError, f"txt:3: .*{message}"):
                read_procedures(self.table.parent)

    def test_faulty_constants(self):
        for text, message in [("MPI_B two", "expected"), ("MPI_A 2", "listed twice"),
                              ("MPI_B MPI_C", "must be listed before")]:
            self.table.write_text(f"[int]\nMPI_A 1\n{text}\n")
            with self.subTest(message), self.assertRaisesRegex(TableError, f"txt:3: .*{message}"):
                read_constants(self.table)

    def test_a_collective_has_six_forms(self):
        self.table.write_text('Bcast -> f forms "B"\n    in count comm\n')
        self.assertEqual([p.name for p in read_procedures(self.table.parent)],
                         ["Bcast", "Bcast_c", "Ibcast", "Ibcast_c", "Bcast_init", "Bcast_init_c"])

    def test_an_unchanged_output_is_left_alone(self):
        write_if_changed(self.table, "old")
        inode = self.table.stat().st_ino
        write_if_changed(self.table, "old")
        self.assertEqual(self.table.stat().st_ino, inode)
        write_if_changed(self.table, "new")
        self.assertEqual(self.table.read_text(), "new")


if __name__ == "__main__":
    unittest.main()
