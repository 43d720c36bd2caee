# shellcheck shell=bash
# Sourced by every test bed. A bed builds hosts in namespaces of its own, runs a command there in
# the current folder, and exits with its status. Everything that it started ends with it.

set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
# shellcheck disable=SC2034 # used by the beds
{
    self=$(realpath "$0")
    bed=/run/bed # on a private tmpfs, so it goes when the namespaces do
}

# A bed's own failures exit with 125, to tell them from the command's.
die() {
    echo "${0##*/}: $*" >&2
    exit 125
}

# The status by which a test is skipped.
unavailable() {
    echo "the bed ${0##*/} $*" >&2
    exit 77
}

# need PACKAGE...
need() {
    local package missing=()
    for package; do
        [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
            missing+=("$package")
    done
    ((${#missing[@]} == 0)) || unavailable "needs the Debian packages ${missing[*]}"
}

# isolate ARGUMENT...: run this script again as process 1 of new namespaces, and return only there.
isolate() {
    if (($$ != 1)) || [[ ${BED_ISOLATED-} != "$self" ]]; then
        ((EUID == 0)) || unavailable "needs root"
        unshare --net --mount true || unavailable "needs the right to make namespaces"
        # unshare does not act on SIGTERM, so it is tied to this shell, which does.
        BED_ISOLATED=$self setpriv --pdeathsig KILL \
            unshare --net --mount --uts --ipc --pid --fork --kill-child --mount-proc "$self" "$@"
        exit
    fi
    unset BED_ISOLATED
    mount -t tmpfs -o mode=755 run /run
    mkdir "$bed"
    ip link set lo up
}

# on_hosts N ARGUMENT...: run this script again on node1 of `hosts N`, and return only there.
on_hosts() {
    [[ ${BED_ON_HOSTS-} == "$self" ]] ||
        BED_ON_HOSTS=$self exec "${self%/*}/hosts" "$1" "$self" "${@:2}"
    unset BED_ON_HOSTS
}

# wait_for WHAT LOG COMMAND...: retry COMMAND for a minute, then show LOG and give up.
wait_for() {
    local what=$1 log=$2 deadline=$((SECONDS + 60))
    shift 2
    until "$@" </dev/null &>/dev/null; do
        ((SECONDS < deadline)) || { tail -n 20 "$log" >&2; die "$what did not come up"; }
        sleep 0.1
    done
}
