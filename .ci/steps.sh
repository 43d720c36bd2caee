# shellcheck shell=bash
# Counts the steps of a run, so that one that fails hides none of the later ones.

passed=0 failed=0 failures=()

# step NAME COMMAND...: counts as one, or as many as its own last line "N passed, N failed" says.
step() {
    local name=$1 log status=0 start=$SECONDS good=0 bad=0
    shift
    echo "== $name"
    log=$(mktemp)
    "$@" 2>&1 | tee "$log" || status=$?
    if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]]; then
        good=${BASH_REMATCH[1]} bad=${BASH_REMATCH[2]}
    elif [ "$status" -eq 0 ]; then
        good=1
    fi
    rm -f "$log"
    if [ "$status" -ne 0 ] && [ "$bad" -eq 0 ]; then bad=1; fi
    [ "$bad" -eq 0 ] || failures+=("$name")
    passed=$((passed + good)) failed=$((failed + bad))
    echo "== $name: $([ "$bad" -eq 0 ] && echo ok || echo FAILED) after $((SECONDS - start)) s"
}

# Prints the count, and succeeds if something ran and nothing failed.
finish() {
    [ "$failed" -eq 0 ] || printf 'failed: %s\n' "${failures[@]}"
    echo "$passed passed, $failed failed"
    [ "$failed" -eq 0 ] && [ "$passed" -gt 0 ]
}
