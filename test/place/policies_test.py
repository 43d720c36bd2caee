"""--map-by, --rank-by and --bind-to on two packages of four cores with two threads each."""

import unittest

from dry import DryTest


class Policies(DryTest):
    def test_hosts(self):
        self.check_hosts({
            "-H a:3,b:1,c:2 --map-by node": "a b c a c a",
            "-H a:3,b:1 -bynode -n 6 --oversubscribe": "a b a b a a",
            "-H a:2,b:2 --map-by node --rank-by slot -n 3": "a a b",
            "-H a:2,b:2 --rank-by node": "a b a b",
            "-H a:1,b:1 --map-by :OVERSUBSCRIBE -n 3": "a a b",
            "-H a:8,b:8 --map-by socket -n 4": "a a a a",
            "-H a:8,b:8 --map-by socket:span -n 5": "a a a b b",
            "-H a:8,b:8 --map-by slot:PE=4": "a a b b",
            "-H a,b -npernode 2": "a a b b",
            "-H a,b -ppn 2 -n 3": "a a b",
            "-H a,b -N 2 -n 1 a : -n 2": "a a b",
            "-H a,b -N 2 --map-by node": "a b a b",
            "-H a:4,b:4 -pernode": "a b",
            "-H a,b --map-by ppr:1:numa": "a a b b",
            "-H a,b --map-by ppr:2:socket --rank-by socket:span": "a a b b a a b b",
        })

    def test_parts(self):
        self.check_cores({
            "-n 2": "- -",
            "-n 2 --map-by socket": "- -",
            "-n 2 --bind-to core": "0 1",
            "-n 3 --bind-to core": "0 4 1",
            "-n 3 --map-by slot --bind-to core": "0 1 2",
            "-n 2 --bind-to socket": "0-3 0-3",
            "-n 3 --bind-to socket": "0-3 4-7 0-3",
            "-n 3 --bind-to hwthread": "t0 t8 t2",
            "-n 3 --map-by socket --bind-to hwthread": "t0 t8 t1",
            "-H a:8,b:8 -n 6 --map-by socket:span --bind-to core": "0 1 4 5 0 4",
            "-n 3 --map-by hwthread --bind-to hwthread": "t0 t1 t2",
            "-n 3 --map-by core --bind-to hwthread": "t0 t2 t4",
            "-n 3 --map-by l2cache --bind-to package": "0-3 0-3 4-7",
            "-n 3 --map-by numa --bind-to l2cache": "0-1 4-5 2-3",
            "-n 2 --map-by l3cache --bind-to l1cache": "0 4",
            "-n 4 --map-by socket --bind-to core": "0 4 1 5",
            "-n 4 --map-by socket --bind-to core --rank-by core": "0 1 4 5",
            "-n 4 --map-by socket --bind-to socket --rank-by core": "0-3 0-3 4-7 4-7",
            "-n 4 --map-by package --bind-to core --rank-by fill": "0 1 4 5",
            "--map-by ppr:2:socket --bind-to core": "0 1 4 5",
            "--map-by ppr:2:socket --bind-to core --rank-by socket": "0 4 1 5",
            "--map-by ppr:2:socket --bind-to core --rank-by span": "0 4 1 5",
            "-npersocket 1": "0-3 4-7",
            "-npersocket 1 --bind-to none": "- -",
            "-n 2 -bycore -bind-to-core": "0 1",
            "-n 9 --bind-to core:overload-allowed": "0 4 1 5 2 6 3 7 0",
            "-n 1 --bind-to core a : -n 2": "0 4 1",
        })

    def test_width(self):
        self.check_cores({
            "--map-by slot:PE=2": "0-1 2-3 4-5 6-7",
            "--map-by socket:pe=2": "0-1 4-5 2-3 6-7",
            "--map-by core:PE=3": "0-2 3-5",
            "--map-by socket:PE=3": "0-2 4-6",
            "--map-by ppr:1:socket:PE=3": "0-2 4-6",
            "-n 2 --map-by slot:PE=3 --use-hwthread-cpus": "t0-2 t3-5",
            "-n 2 -cpus-per-proc 4": "0-3 4-7",
            "-n 2 -cpus-per-proc 4 --bind-to none": "- -",
        })

    def test_cpu_lists(self):
        self.check_cores({
            "--cpu-set 1,5-6": "1,5-6 1,5-6 1,5-6",
            "--cpu-set 1,5-6 --bind-to core": "1 5 6",
            "--cpu-list 1,4-6 --map-by socket --bind-to core": "1 4 5 6",
            "--cpu-list 5,0,2 --bind-to cpu-list:ordered": "5 0 2",
            "--map-by pe-list=5,0:ordered": "5 0",
        })

    def test_parameters(self):
        self.check_cores({"-n 2": "0 4", "-n 2 --map-by core": "0 1", "-n 2 --bind-to none": "- -",
                          "-n 2 -bind-to-socket": "0-3 4-7"},
                         OMPI_MCA_rmaps_base_mapping_policy="socket",
                         OMPI_MCA_hwloc_base_binding_policy="core")
        self.check_hosts({"-H a:2,b:2": "a b a b", "-H a:2,b:2 --map-by slot": "a a b b"},
                         OMPI_MCA_rmaps_base_bynode="1")

    def test_missing_parts(self):
        self.check_cores({"--bind-to core": "0 1", "--bind-to l2cache:if-supported": "- -",
                          "-n 1 --bind-to socket": "0-1"}, topology="pu:2")
        self.check_refusals({"--bind-to l2cache": "no l2cache", "--map-by l3cache -N 1 --rank-by "
                             "fill": "no l3cache", "--rank-by l1cache": "no l1cache"},
                            topology="pu:2")

    def test_refusals(self):
        self.check_refusals({
            "-n 9 --bind-to core": "cannot bind 9 ranks.*8 cpus;.*overload-allowed",
            "-n 9 --bind-to socket": "cannot bind 9 ranks",
            "-n 9 --map-by core:nooversubscribe": "9 ranks.*8 slots",
            "-n 1 --map-by socket:PE=5": "4 cpus in one package",
            "-n 3 --map-by slot:PE=3": "to 3 cores each",
            "--map-by slot:PE=2 --bind-to socket": "PE=2",
            "--map-by slot:PE=0": "PE is '0'",
            "--map-by sockets": "sockets.*slot, node",
            "--map-by ppr:2": "ppr:COUNT:PART",
            "--map-by node:wide": "'wide' is no modifier",
            "--map-by rankfile": "file=PATH",
            "--rank-by node:span": "--rank-by takes",
            "--bind-to cpu-list:ordered": "--cpu-list",
            "--cpu-list 0,1 --bind-to cpu-list:ordered -n 3": "3 ranks.*names 2",
            "--cpu-list 8": "no core 8",
            "--cpu-list 3-1": "'3-1'",
            "-H a,b -N 2 -n 5": "5 ranks.*room for 4",
            "-H a:1 -N 2": "slots for 1.*--oversubscribe",
        })


if __name__ == "__main__":
    unittest.main()
