#!/bin/bash
# The choice of algorithm is explained on request, can be forced, and is silent otherwise.
# test: over=shm,tcp,hosts
set -euxo pipefail

mpicc -o program "$(dirname "$0")/small_then_large.c"

mpirun -n 2 ./program >quiet 2>&1
test ! -s quiet

mpirun -n 2 --mca coll_base_verbose 1 ./program 2>said
test "$(grep -c allreduce said)" = 2
grep 'allreduce of 8 bytes on the 2 ranks of MPI_COMM_WORLD uses recursive_doubling: two' said
grep 'allreduce of 1048576 bytes .* uses .*: the data are large' said

PLAIT_coll_allreduce_algorithm=flat mpirun -n 2 --explain ./program 2>forced
grep 'allreduce of 8 bytes .* uses flat: its parameter asks for that' forced

if mpirun -n 2 --mca coll_bcast_algorithm ring ./program 2>refused; then
    exit 1
fi
grep 'coll_bcast_algorithm.*ring.*auto, binomial, flat, leaders, scatter_allgather, shared' refused
