"""Ranks that srun starts.

test: bed=slurm timeout=180
"""

import shutil
import unittest
from pathlib import Path

from runtime.launching import PREFIX, LaunchTest
from tasks import DirectLaunch, build_programs, has_pmix, places

setUpModule = build_programs


class Srun(DirectLaunch):
    srun = ""

    @property
    def four(self):
        return f"{self.srun} -N2 -n4"

    def test_cyclic_and_uneven(self):
        self.assertEqual(self.output(f"{self.srun} -N2 -n3 -m cyclic {self.task}"),
                         places("node1", "node2", "node1"))

    def test_one_task_runs_many_programs(self):
        self.assertEqual(self.output(f"{self.srun} -n1 -w node1 sh -c", "./task; ./task"),
                         places("node1") * 2)

    def test_a_rank_that_never_comes(self):
        self.ends(f"{self.four} sh -c '[ $SLURM_PROCID = 2 ] || exec ./task'",
                  "waited 1 s in vain for all ranks.*pmi_timeout", env={"PLAIT_pmi_timeout": "1"})

    def test_mpirun_in_a_task_uses_its_own_daemon(self):
        self.assertEqual(
            self.output(f"{self.srun} -n1 -w node1 mpirun --oversubscribe -n 3 ./task"),
            places(*["node1"] * 3))


class Pmi2(Srun, LaunchTest):
    srun = "srun -Q -O --mpi=pmi2"


@unittest.skipUnless(has_pmix(), "built without PMIx")
class Pmix(Srun, LaunchTest):
    srun = "srun -Q -O --mpi=pmix"
    task = "./task pmix"


class NoWayToTalk(LaunchTest):
    def refused(self, command, pattern, **options):
        status, out, err = self.finish(self.start(command, **options))
        self.assertNotEqual(status, 0)
        self.assertEqual(out, "")
        self.assertRegex(err, pattern)

    def test_no_interface(self):
        self.refused("srun -N2 --mpi=none ./task", "one of several.*--mpi=pmix or --mpi=pmi2")

    @unittest.skipUnless(has_pmix(), "built without PMIx")
    def test_pmix_server_that_will_not_talk(self):
        self.refused("srun -N2 --mpi=pmix bash -c 'unset ${!PMIX_SERVER_*}; exec ./task'",
                     "PMIx_Init failed.*use Plait's mpirun")

    def test_no_pmix_module(self):
        folder = next(PREFIX.rglob("libplait.so.0")).parent
        Path("bare").mkdir()
        for name in "libplait.so.0", "libmpi_abi.so.1":
            shutil.copy(folder / name, "bare")
        self.refused("srun -N2 --mpi=pmix env LD_LIBRARY_PATH=bare ./task",
                     "no PMIx module; use srun --mpi=pmi2")

    def test_plain_program_in_a_batch_script(self):
        self.output("salloc -Q -N2 -n2 sh -c", "./task >salloc.out")
        self.output("sbatch -Q -N2 -n2 -o sbatch.out --wrap ./task")
        batch = Path("sbatch.out")
        self.until(lambda: batch.exists() and batch.read_text(), "the script has run")
        for path in Path("salloc.out"), batch:
            self.assertEqual(path.read_text().splitlines(), places("node1"))


if __name__ == "__main__":
    unittest.main()
