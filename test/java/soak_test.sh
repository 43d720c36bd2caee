#!/bin/bash
# A short soak under forced collections with G1, Parallel and ZGC.
# test: needs=java timeout=240
set -euo pipefail
PATH=$(dirname "$(mpijavac --showme:command)"):$PATH
bash "$(dirname "$0")/../bench/java_soak.sh" 105 24 -Xcheck:jni | tee output
[ "$(grep -c '105 rounds' output)" = 6 ]
if grep -i warning output; then
    exit 1
fi
