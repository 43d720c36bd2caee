"""mpirun's command line, and what it does to a rank's surroundings."""

import os
import shutil
import socket
import unittest
from pathlib import Path

from launching import PREFIX, LaunchTest

PROCESSORS = sorted(os.sched_getaffinity(0))
SHOW_BINDING = "grep Cpus_allowed_list /proc/self/status"


def write_script(path, text, mode=0o755):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    Path(path).chmod(mode)


class Options(LaunchTest):
    def test_spellings(self):
        for option in "-n 3", "-np 3", "--np 3", "--n=3", "-c 3", "-n 3 --", "-n 1 -n 3":
            self.assertEqual(self.output(f"mpirun -allow-run-as-root {option} echo x"), ["x"] * 3)

    def test_help_and_version(self):
        self.assertRegex(self.output("mpirun --version")[0], r"^mpirun \(Plait MPI\) \d+\.\d+")
        self.assertIn("--bind-to", "".join(self.output("mpirun -h")))

    def test_refusals(self):
        for line, pattern in {
            "": "no program",
            "-n 2 true :": "no program is named after ':'",
            "-n": "-n must be followed by COUNT",
            "--mca btl": "NAME VALUE",
            "-n 0 true": "-n is '0'.* 1 to 4194304",
            "-np 2x true": "-np is '2x'",
            "-n 99999999999999999999999 true": "1 to 4194304",
            "-n 65537 true": "65537 ranks.*a host takes 1 to 65536",
            "-n 65536 true : -n 1 true": "65537 ranks",
            "true : true": "2 programs have no -n",
            "--oversubscibe true": "did you mean --oversubscribe",
            "--zzzzzz true": "no option --zzzzzz; mpirun --help",
            "--tag-output=no true": "takes no value",
            "--bind-to cores true": "cores.*none, hwthread, core",
            "--bind-to core:maybe true": "core:maybe",
            "--mca btl_base_verbos 1 true": "btl_base_verbose",
            "--mca btl_base_verbose loud true": "loud",
            "-x =1 true": "NAME=VALUE",
            "--wdir missing true": "'missing'.*No such",
            "--wdir /dev/null true": "Not a directory",
            "-n 2 --stdin 2 true": "ranks 0 to 1",
            "--stdin all true": "one rank, or none",
            "--timeout -1 true": "--timeout is '-1'",
            "--host localhost:x true": "slot count.*'x'",
            "--host localhost:2 -n 3 true": "3 ranks.*2 slots.*--oversubscribe",
        }.items():
            with self.subTest(line):
                self.fails(1, pattern, f"mpirun {line}")
        self.fails(1, "MPIEXEC_TIMEOUT is 'soon'", "mpirun true", env={"MPIEXEC_TIMEOUT": "soon"})
        self.fails(1, "hard limit is 100", "sh -c", "ulimit -n 100; exec mpirun -n 50 true")

    def test_slots(self):
        for options, count in ((f"--host {socket.gethostname()}:2,127.0.0.1", 3),
                               ("--host localhost -n 5", 5),
                               ("--host localhost:1 --oversubscribe -n 2", 2)):
            self.assertEqual(self.output(f"mpirun {options} echo x"), ["x"] * count)

    def test_arguments_arrive_as_typed(self):
        typed = ["two words", "it's", '"quoted"', "$HOME", "", "*", "a\\b", "x;y", "-n", "k=v,w"]
        self.assertEqual(self.output("mpirun -n 2 printf <%s>", *typed),
                         ["".join(f"<{word}>" for word in typed)] * 2)

    def test_variables(self):
        self.assertEqual(
            self.output("mpirun -n 1 -x A=1=2 -x B printenv A B : -n 1 printenv A",
                        env={"A": "a", "B": "b"}), ["1=2", "a", "b"])
        names = " ".join(f"$OMPI_COMM_WORLD_{local}{what}" for local in ("", "LOCAL_")
                         for what in ("RANK", "SIZE"))
        self.assertEqual(self.output("mpirun -n 2 sh -c", f"echo {names}"), ["0 2 0 2", "1 2 1 2"])

    def test_parameters_outrank_the_environment(self):
        lines = self.output("mpirun -n 1 --gmca odls_base_sigkill_timeout 17 --mca pml ob1 "
                            "plait_info --all --parsable",
                            env={"PLAIT_odls_base_sigkill_timeout": "23"})
        self.assertRegex("\n".join(lines), r"odls_base_sigkill_timeout.*\b17\b")

    def test_search_paths(self):
        libraries, path = self.output("mpirun -n 1 sh -c", "echo 1$LD_LIBRARY_PATH; echo 2$PATH",
                                      env={"LD_LIBRARY_PATH": ""})
        self.assertTrue(Path(libraries[1:], "libplait.so.0").exists())
        self.assertEqual(path[1:], f"{PREFIX}/bin:{os.environ['PATH']}")

    def test_working_directory_and_program_search(self):
        write_script("here", "#!/bin/sh\necho here $(pwd -P)\n")
        write_script("sub/there", "#!/bin/sh\necho there $(pwd -P)\n")
        top = Path.cwd()
        self.assertEqual(
            self.output("mpirun -n 1 here : -n 1 -wdir sub ./here : -n 1 -wdir sub ./there"),
            [f"here {top}", f"here {top}/sub", f"there {top}/sub"])

    def test_programs_that_cannot_run(self):
        write_script("plain", "#!/bin/sh\n", 0o644)
        write_script("headless", "echo x\n")
        write_script("orphan", "#!/no/such/shell\n")
        self.assertEqual(self.fails(127, "'./missing'", "mpirun -n 1 echo x : -n 2 ./missing"), "")
        self.fails(126, "'./plain'.*not an executable", "mpirun -n 2 ./plain")
        self.fails(126, "headless.*#!", "mpirun -n 2 ./headless")
        self.fails(127, "rank 1.*orphan.*interpreter", "mpirun -n 1 sleep 600 : -n 2 ./orphan")

    def test_moved_tree(self):
        shutil.copytree(PREFIX, "moved tree", symlinks=True)
        libraries, = self.output("'moved tree/bin/mpiexec' -n 1 printenv LD_LIBRARY_PATH")
        self.assertTrue(libraries.startswith(f"{Path.cwd()}/moved tree/"), libraries)


class Binding(LaunchTest):
    def test_unbound_by_default(self):
        self.assertEqual(self.output(f"mpirun -n 2 {SHOW_BINDING}"), self.output(SHOW_BINDING) * 2)

    def test_one_hardware_thread_each(self):
        self.assertEqual(
            self.output(f"mpirun --use-hwthread-cpus --bind-to hwthread {SHOW_BINDING}"),
            sorted(f"Cpus_allowed_list:\t{number}" for number in PROCESSORS))

    def test_inherited_affinity(self):
        confined = f"taskset -c {PROCESSORS[-1]} mpirun"
        line = f"Cpus_allowed_list:\t{PROCESSORS[-1]}"
        self.assertEqual(self.output(f"{confined} --bind-to core {SHOW_BINDING}"), [line])
        self.fails(1, "cannot bind 2 ranks.*overload-allowed",
                   f"{confined} -n 2 --bind-to core true")
        for option in "core:overload-allowed", "core --oversubscribe":
            self.assertEqual(self.output(f"{confined} -n 2 --bind-to {option} {SHOW_BINDING}"),
                             [line] * 2)
        _, _, err = self.finish(self.start(f"{confined} --bind-to core --report-bindings true"))
        self.assertEqual(err, f"mpirun: rank 0 is bound to core 0 (processor {PROCESSORS[-1]})\n")


if __name__ == "__main__":
    unittest.main()
