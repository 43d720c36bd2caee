"""mpirun inside an allocation of a real Slurm.

test: bed=slurm timeout=240
"""

import os
import signal
import subprocess
import unittest
from pathlib import Path

from hosts import HostsTest, live_processes
from launching import build_roles

ALLOCATE = "salloc --quiet --nodes=2 --ntasks-per-node=1 --exclusive"


def setUpModule():
    build_roles()
    build_roles("family")


class Slurm(HostsTest):
    def tearDown(self):
        super().tearDown()
        self.until(lambda: not subprocess.check_output(["squeue", "--noheader"]), "the job is gone")

    def test_srun_starts_the_daemons(self):
        status, out, err = self.finish(self.start(f"{ALLOCATE} mpirun --explain ./roles hello"))
        self.assertEqual((status, sorted(out.splitlines())), (0, ["0 of 2", "1 of 2"]), err)
        self.assertIn("the launcher is srun", err)

    def test_ranks_are_neither_bound_nor_tasks_of_srun(self):
        Path("job").write_text(
            "#!/bin/sh\nexport SLURM_CPU_BIND=map_cpu:0 SRUN_CPUS_PER_TASK=1\n"
            "mpirun sh -c 'echo $(hostname) $(nproc) $SLURM_NNODES ${SLURM_STEP_ID-no} "
            "${SLURM_STEP_NUM_TASKS-no} ${PMI_RANK-no}' | sort\n")
        self.output("sbatch --quiet --nodes=2 --ntasks-per-node=1 --exclusive --output=log job")
        self.until(lambda: Path("log").exists() and "node2" in Path("log").read_text(), "it ran")
        processors = len(os.sched_getaffinity(0))
        self.assertEqual(Path("log").read_text(),
                         f"node1 {processors} 2 no no no\nnode2 {processors} 2 no no no\n")

    def test_spawning_onto_the_free_slot(self):
        for starter in "mpirun -n 1", "srun -Q -N1 -n1 --mpi=pmi2":
            lines = self.lines(f"{ALLOCATE} {starter} ./family place 99 1;host=node2")
            self.assertRegex(lines[0], "99 ranks, but its hosts have .* left")
            self.assertEqual(lines[1:], ["node2"])

    def test_a_virtual_machine(self):
        self.assertEqual(self.output(f"{ALLOCATE} sh -c", "plait-dvm --daemonize && "
                                     "mpirun --dvm search hostname; plait-dvm stop"),
                         ["DVM ready", "node1", "node2"])

    def test_a_rank_fails(self):
        self.fails(139, r"rank 1 \(roles on node2\) was killed", f"{ALLOCATE} mpirun ./roles crash")

    def test_a_daemon_is_killed(self):
        job = self.stuck_job(f"{ALLOCATE} mpirun")
        os.kill(self.process_on("node2", "--daemon"), signal.SIGKILL)
        self.check_end(job, 1, "lost the daemon on node2")

    def test_mpirun_is_killed(self):
        # The shell keeps the allocation, whose end would kill the ranks anyway.
        job = self.stuck_job(f"{ALLOCATE} sh -c 'mpirun $0 $1; echo $?; exec sleep 600'")
        mpirun, = (pid for pid, words in live_processes().items() if words[0] == "mpirun")
        os.kill(mpirun, signal.SIGKILL)
        self.hear(job.stdout, "137\n")
        self.until(lambda: len(self.processes()) == 2, "only salloc and sleep are left")
        sleeper, = self.processes() - {job.pid}
        os.kill(sleeper, signal.SIGKILL)
        self.finish(job)

    def test_missing_daemon(self):
        self.fails(1, "daemon on node2: srun exited.*/nowhere/bin/mpirun",
                   f"{ALLOCATE} mpirun --prefix /nowhere true")

    def test_ssh_instead(self):
        _, out, err = self.finish(self.start(f"{ALLOCATE} mpirun --mca plm rsh --explain hostname"))
        self.assertEqual(sorted(out.split()), ["node1", "node2"])
        self.assertRegex(err, "the launcher is rsh.*plm rules out slurm")


if __name__ == "__main__":
    unittest.main()
