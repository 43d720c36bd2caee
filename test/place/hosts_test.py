"""Which host each rank gets: --host, hostfiles, allocations, rankfiles and app files."""

import subprocess
import unittest

from dry import DryTest

SLURM = {"SLURM_JOB_NODELIST": "n[09-10],m", "SLURM_TASKS_PER_NODE": "2(x2),1"}
UNTIDY = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace(" ", "\t "),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "comments": lambda text: "# a\n\n// b\n  " + text.replace("\n", " # it's\n \n"),
    "no last newline": str.rstrip,
}


class Hosts(DryTest):
    def setUp(self):
        self.write("three", "a slots=2\nb slots=2\nc slots=2\n")

    def test_option(self):
        self.check_hosts({
            "-H a,a,b": "a a b",
            "-H a": "a",
            "-H a:2,b -H a:1,": "a a a b",
            "-H a,b -n 5": "a a a b b",
            "-H a:2,b:1 -n 5 --oversubscribe": "a a a b b",
            "-H a:*,b:1 -n 9": "a " * 8 + "b",
            "-H a.x.org,A,a.y.org": "a.x.org a.x.org a.y.org",
            "-H a,me@a,b": "me@a me@a b",
            "-H localhost,127.0.0.1,::1,a": "localhost localhost localhost a",
            "-H 192.0.2.1,192.0.2.10,[2001:db8::1]:2": "192.0.2.1 192.0.2.10" + " 2001:db8::1" * 2,
            "-H localhost:2,a:2 --nolocal": "a a",
        })
        self.check_refusals({
            "-H a:2,b:1 -n 4": "4 ranks.*3 slots.*--oversubscribe",
            "-H a,b -n 3 --nooversubscribe": "3 ranks.*2 slots",
            "-H a:0": "slot count is '0'",
            "-H ''": "'' is no host's name",
            "--nolocal": "leaves no host",
            "-H +n0": "there is none",
            "-H " + "a" * 256: "limit of 255",
        })

    def test_names_stay_names(self):
        for name in "-oProxyCommand=x", "me@-x", "-l@a", "a;b", "$(x)", "`x`", "a b", "a/b", "a*":
            self.write("bad", f'a\n"{name}"\n')
            self.check_refusals({f"-H '{name}'": "no host's name",
                                 "-f bad": "bad, line 2: .*no host's name"})
        self.check_refusals({"": "no host's name"}, SLURM_JOB_NODELIST="-x[1-2]")

    def test_hostfiles(self):
        self.write("mpich", "a:2\nb:1\na:1\n")
        self.write("blank", "# none\n")
        self.write("bare", "a\nb\n")
        self.write("lines", "b\na\nb\nc\n^c\n")
        self.write("capped", "a SLOTS = 1 Max-Slots=2\nb max_slots=1\nc slots=1 user=me\n")
        self.check_hosts({
            "--hostfile three -n 3": "a a b",
            "--machinefile mpich": "a a a b",
            "-f bare -n 9": "a " * 8 + "b",
            "-f bare -n 17 --use-hwthread-cpus": "a " * 16 + "b",
            "-f lines -n 3": "b b a",
            "-f lines --map-by seq": "b a b",
            "-f lines --mca rmaps seq -n 1 a : -n 2": "b a b",
            "--map-by seq:file=lines": "b a b",
            "-f capped -n 7 --oversubscribe": "a a b" + " me@c" * 4,
            "--default-hostfile three": "a a b b c c",
            "--default-hostfile three -H d": "d",
            "--default-hostfile three -H +n1": "b b",
            "--default-hostfile blank -n 1": "localhost",
            "-f three -H b": "b b",
            "-f three -H c,a": "c a",
            "-f three -H ^b": "a a c c",
            "-f three -H '!^a,b'": "c c",
            "-f bare -H b:9": "b " * 8 + "b",
        })
        self.check_refusals({
            "-f three -H d": "d is not in the hostfile",
            "-f three -H a:3 -n 3": "2 slots",
            "-f three -H +n3": r"\+n0 to \+n2",
            "-f capped -H a,b -n 4 --oversubscribe": "max_slots",
            "-f lines --map-by seq -n 4": "no line for rank 3",
            "-f missing": "cannot read the hostfile missing: No such",
            "-f .": "Is a directory",
            "-f /dev/null": "empty",
            "-f /dev/zero": "limit of 128 MiB",
        })
        for line, pattern in {"b slot 2": "slots=N", "b slots=x": "'x'.*1 to 65536",
                              "b:2 slots=2": "twice", "b slots=2 max_slots=1": "raise it",
                              "b port=22": "ssh/config", "b c": "one host to a line",
                              "b " + "x" * 65536: "limit of 65536"}.items():
            self.write("bad", f"a\r\n\r\n{line}")
            self.check_refusals({"-f bad": f"bad, line 3: .*{pattern}"})
        self.write("bad", "a\0\n\0")
        self.check_refusals({"-f bad": "UTF-16"})

    def test_several_programs(self):
        self.write("other", "d slots=1\n")
        self.check_hosts({
            "-H a -n 1 a : -H b,c -n 2": "a b c",
            "-H a:2 a : -H a:1,b:1": "a a a b",
            "-H a:2,b:2 -n 1 a : -n 2": "a a b",
            "-f three -n 1 a : a : -n 2": "a a b b c c",
            "-f three -n 3 a : -f three": "a a b b c c",
            "-f three -H c -n 1 a : -H a -n 1 a : -n 2": "c a a b",
            "-f three -H a -n 1 a : -H +e:1 -n 1 a : -H +e": "a b c c",
            "-f three -n 1 a : -f other": "a d",
        })
        self.check_refusals({"-f three -n 4 a : -n 3": "3 ranks.*2 slots left"})

    def test_slurm(self):
        self.check_hosts({"": "n09 n09 n10 n10 m", "-H n10": "n10 n10", "-H m,n09.x": "m n09",
                          "-N 1": "n09 n10 m", "--default-hostfile missing -n 1": "n09"}, **SLURM)
        self.check_refusals({"-n 6": "5 slots", "-H n9": "not in the allocation",
                             "-f three": "three, line 1: a is not in"}, **SLURM)
        self.check_hosts({"-N 1": "r1-0x r1-1x r3-0x r3-1x g9 g10"},
                         SLURM_NODELIST="r[1,3]-[0-1]x,g[9-10]")
        self.check_hosts({"": "a1 a1 a2"}, SLURM_JOB_NODELIST="a[1-2]", SLURM_TASKS_PER_NODE="1",
                         SLURM_JOB_CPUS_PER_NODE="8,4", SLURM_CPUS_PER_TASK="4")
        for nodes, pattern in {"n[2-1]": "ranges", "n[1": "ranges", "n[0-999999999]": "65536",
                               "n" + "[1]" * 300: "255", "n[1-4]": "each of the 4 hosts"}.items():
            self.check_refusals({"": f"SLURM_.*{pattern}"}, **dict(SLURM, SLURM_JOB_NODELIST=nodes))

    def test_other_batch_systems(self):
        self.write("pe", "a.x 1 all.q@a.x UNDEFINED\nb 1 all.q@b <NULL>\na.x 1 long.q@a.x 0,1\n")
        self.write("nodes", "a.x\nb\na.x\n")
        for variable in ({"PE_HOSTFILE": "pe"}, {"PBS_NODEFILE": "nodes"},
                         {"LSB_DJOB_HOSTFILE": "nodes"}, {"LSB_MCPU_HOSTS": "a.x 2 b 1 "}):
            self.check_hosts({"": "a.x a.x b", "-H b": "b"}, **variable)
            self.check_refusals({"-n 4": "3 slots"}, **variable)
        self.check_hosts({"-f nodes": "a.x a.x b"}, PBS_NODEFILE="nodes")
        self.check_refusals({"": "nodes, line 1: the slot count"}, PE_HOSTFILE="nodes")
        self.check_refusals({"": "LSB_MCPU_HOSTS is 'a'"}, LSB_MCPU_HOSTS="a")

    def test_rankfiles(self):
        self.write("ranks", "rank 1=b slot=0:0,1\nRANK 0 = a Slot = 1:0-2\nrank 2=a slot=1-2, 7\n"
                   "rank 3=c slot=1:*\nrank 4=c slot=0:3;1:0\nrank 5=c slot=0:1:1\nrank 6=c\n")
        self.write("relative", "rank 0=+n2 slot=3\nrank 1=+n0 slot=0:0,1:0\n")
        self.check_hosts({"-rf ranks": "a b a c c c c", "-f three --rankfile relative": "c a",
                          "-H y,x,z -rf relative -n 1": "z", "-rf ranks -n 1 a : -n 2": "a b a"})
        self.check_cores({
            "--map-by rankfile:file=ranks": "4-6 0-1 1-2,7 4-7 3-4 t3 -",
            "-f three -rf relative": "3 0,4",
            "-f three -rf relative --use-hwthread-cpus": "t3 t0,8",
            "-f three -rf relative --mca rmaps_rank_file_physical 1": "1 0,4",
        })
        self.check_refusals({"-rf ranks -n 8": "no line for rank 7",
                             "-rf ranks -H a,b": "ranks, line 4: c is not in",
                             "-rf relative": "relative, line 1: .*there is none"})
        for line, pattern in {"rank 0=a slot=1": "on line 1 too", "rank 2=a slot=1": "no rank 1",
                              "rank 1=a slot=8": "no core 8; .* 0 to 7", "rank 1=a slot=": "0,2-3",
                              "rank 1=a slot=2:0": "no package 2", "rank 1=a slot=0 1": "'0 1'",
                              "rank 1 a": "rank N=HOST", "rank": "rank N=HOST"}.items():
            self.write("bad", f"rank 0=a slot=0\n{line}\n")
            self.check_refusals({"-rf bad": f"bad, line 2: .*{pattern}"})

    def test_app_files(self):
        self.write("apps", "-H b -np 1 first\n-np 2 'sec ond' x : -n 1 third\n")
        self.assertEqual([rank[:2] for rank in self.ranks("-f three --app apps")],
                         [("b", "first"), ("a", "sec ond"), ("a", "sec ond"), ("b", "third")])
        self.write("plain", "-n 1 x\n-n 2 y\n")
        self.check_hosts({"-H a:2,b:2 --app plain": "a a b"})
        self.write("echo", "-n 1 sh -c 'echo \"$V\" $0' a#b # not this\n")
        self.assertEqual(subprocess.check_output(["mpirun", "-x", "V=1 = 2", "--app", "echo"]),
                         b"1 = 2 a#b\n")
        for line, pattern in {"-n x a": "-n is 'x'", "-n 1": "no program", "a 'b": "not closed",
                              "--app bad": "command line", "a :": "no program"}.items():
            self.write("bad", f"-n 1 a\n{line}\n")
            self.check_refusals({"--app bad": f"bad, line 2: .*{pattern}"})
        self.check_refusals({"--app apps a": "name none beside"})

    def test_untidy_files_read_like_clean_ones(self):
        for option, text in {"-f": "a slots=2\nb:1\n", "--app": "-n 1 -H a x\n-n 2 -H b y\n",
                             "-rf": "rank 0=a slot=1\nrank 1=b slot=0:2\nrank 2=a\n"}.items():
            self.write("file", text)
            clean = self.ranks(f"{option} file")
            self.assertEqual(len(clean), 3)
            for name, spoil in UNTIDY.items():
                with self.subTest(f"{option} {name}"):
                    self.write("file", spoil(text))
                    self.assertEqual(self.ranks(f"{option} file"), clean)

    def test_reports(self):
        done = self.run_dry("-n 1 --bind-to core --display-allocation --report-bindings", **SLURM)
        self.assertEqual(done.stdout,
                         "Allocation: 3 hosts from Slurm\n  n09 slots=2\n  n10 slots=2\n"
                         "  m slots=1\n"
                         "Map: 1 rank on 1 host, if the other hosts are like this one\n"
                         "  rank 0 on n09: a, bound to core 0 (processors 0-1)\n")
        self.assertEqual(done.stderr, "mpirun: rank 0 on n09 is bound to core 0 (processors 0-1)\n")
        self.assertEqual(subprocess.check_output("mpirun -n 1 --display-map echo x".split()),
                         b"Map: 1 rank on 1 host\n  rank 0 on localhost: echo, not bound\nx\n")


if __name__ == "__main__":
    unittest.main()
