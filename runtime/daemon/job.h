/* The ranks of one job on this host: who has started, joined, finalized and ended. It finds
 * failures and reports them; what follows from one is the daemon's policy. */
#ifndef PLAIT_RUNTIME_DAEMON_JOB_H
#define PLAIT_RUNTIME_DAEMON_JOB_H

#include "runtime/daemon/daemon.h"
#include "runtime/daemon/input.h"
#include "runtime/daemon/output.h"

/* The most descriptors that the daemon holds for a rank: two channels, two tethers, a connection
 * and a stray caller's. */
enum { PLAIT_DESCRIPTORS_PER_RANK = 8 };

struct plait_failure {
    int status;
    bool harmless; /* the rank had finalized and left by itself, so none should wait for it */
    const char *text;
};

struct plait_job_setting {
    struct event_base *loop;
    struct plait_input *input;
    struct plait_output *output;
    void (*failed)(void *state, const struct plait_failure *failure);
    void *state;
};

struct plait_local_job;

/* Returns NULL after describing a fault. */
struct plait_local_job *plait_job_create(struct plait_plan *plan,
                                         const struct plait_job_setting *setting);

/* Kills the ranks and their process groups. */
void plait_job_destroy(struct plait_local_job *job);

/* Starts one more rank. False if all have started, or one could not. */
bool plait_job_start_next(struct plait_local_job *job);

/* Tells of a child's end. One that is not a rank is ignored. */
void plait_job_reaped(struct plait_local_job *job, pid_t pid, int wait_status);

void plait_job_signal(struct plait_local_job *job, int number);

/* Of the ranks that have started. */
bool plait_job_has_ended(const struct plait_local_job *job);
bool plait_job_has_finalized(const struct plait_local_job *job);

#endif
