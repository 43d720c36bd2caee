/* Starting processes so that none outlives the daemon, however the daemon ends. */
#ifndef PLAIT_RUNTIME_PROCESS_PROCESS_H
#define PLAIT_RUNTIME_PROCESS_PROCESS_H

#include <hwloc.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#include "runtime/process/app.h"

/* A pipe of which the daemon holds both ends. When either closes, even by kill -9 of the daemon,
 * the kernel sends SIGKILL to the target. It never hits another process that got the same id. */
struct plait_tether {
    pid_t target; /* as for kill(): a process, or minus a process group; 0 for none */
    int ends[2];
};

/* Without free descriptors the tether stays empty. */
void plait_tether_tie(struct plait_tether *tether, pid_t target);
void plait_tether_cut(struct plait_tether *tether);

/* Readies the daemon to be a parent: it adopts orphans, gets all the descriptors that it may, and
 * blocks `signals`. Its children get the limit and the mask as they were. */
void plait_process_prepare(const sigset_t *signals);

/* Counts on that many more descriptors for `whom`. Fails if the limit does not allow them. */
int plait_process_reserve(long count, const char *whom);

/* Starts a program as the leader of a new process group, on the three standard `streams`.
 * `processors` may be NULL. Returns 0, or a shell's status for the fault that it has described. */
int plait_process_start(const struct plait_app *app, const int streams[3],
                        hwloc_const_cpuset_t processors, pid_t *out);

/* Keeps a child out of the sweep, or no longer. */
void plait_process_spare(pid_t pid, bool spare);

/* Kills and reaps what was started here, and all that descends from it. */
void plait_process_sweep(void);

#endif
