#!/bin/bash
# Runs test/java/Soak.java under each collector, with the mpirun, mpijavac and java on PATH.
# Usage: java_soak.sh [ROUNDS [MIB_OF_GROWTH [JVM_OPTION...]]]
set -euo pipefail
sources=$(dirname "$0")/../java
classes=$(mktemp -d "$PWD/soak.XXXXXX")
trap 'rm -rf "$classes"' EXIT
mpijavac -J-XX:TieredStopAtLevel=1 -d "$classes" -sourcepath "$sources" "$sources/Soak.java"
for collector in G1 Parallel Z; do
    echo "$collector"
    # A heap that is all touched at the start leaves only growth outside it to be seen.
    mpirun -n 2 --oversubscribe java "-XX:+Use${collector}GC" -Xms64m -Xmx64m -XX:+AlwaysPreTouch \
        -XX:TieredStopAtLevel=1 "${@:3}" -cp "$classes" Soak "${1:-100000}" "${2:-8}"
done
