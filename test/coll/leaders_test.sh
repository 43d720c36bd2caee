#!/bin/bash
# Every leader-per-host algorithm, forced, on three hosts; and what is said where it cannot be used.
# test: bed=hosts:3 timeout=120
set -euxo pipefail

here=$(dirname "$0")
mpicc -o tiers "$here/tiers.c" "$here/model.c"

names=(barrier bcast gather scatter allgather allgatherv reduce allreduce)
forced=()
for name in "${names[@]}"; do
    forced+=(--mca "coll_${name}_algorithm" leaders)
done
mpirun -n 7 --host node1:3,node2:3,node3:3 --map-by node --mca mpi_yield_when_idle true \
    --explain "${forced[@]}" ./tiers 2>said || { cat said && exit 1; }

for name in "${names[@]}"; do
    grep -q "] $name of .* uses leaders: its parameter asks for that" said
done
grep -q 'allreduce of .* of MPI_COMM_WORLD uses .* (leaders does not suit' said
if grep 'of by_host uses .* does not suit' said; then
    exit 1
fi
