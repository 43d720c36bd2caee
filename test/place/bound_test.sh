#!/bin/sh
# Ranks on other hosts really run where a hostfile, a policy or a rankfile puts them.
# test: bed=hosts:3
set -eu

cat >where <<'END'
#!/bin/sh
echo "$OMPI_COMM_WORLD_RANK $(hostname) $(sed -n 's/^Cpus_allowed_list:\s*//p' /proc/self/status)"
END
chmod +x where

# The hosts share this machine's processors, so a dry run must foretell the real one.
check() {
    ranks=$1
    shift
    mpirun --dry-run "$@" ./where |
        sed -n 's/^  rank \([0-9]*\) on \([^:]*\):.*(processors* \(.*\))$/\1 \2 \3/p' >want
    test "$(wc -l <want)" -eq "$ranks"
    mpirun "$@" ./where | sort -n >got
    diff want got
}

printf 'node3 slots=1\r\nnode2:1' >hosts
printf 'rank 1=+n0 slot=0:*\nrank 0=+n1 slot=0:0:0\n' >ranks
check 2 --hostfile hosts --map-by numa --bind-to package
check 2 --hostfile hosts --rankfile ranks
check 4 --host node1,node2 -N 2 --rank-by node --bind-to hwthread:overload-allowed

# A host that gets no rank is not reached: ssh would fail for this user.
test "$(mpirun --host node2:1,absent@node3:1 -n 1 hostname)" = node2
