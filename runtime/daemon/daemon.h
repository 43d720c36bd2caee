/* Runs the ranks of a job on this host, and sees the job to its end. */
#ifndef PLAIT_RUNTIME_DAEMON_DAEMON_H
#define PLAIT_RUNTIME_DAEMON_DAEMON_H

#include "runtime/daemon/words.h"
#include "runtime/place/place.h"

/* One program of a job, ready to be executed. */
struct plait_app {
    char *path;
    char *directory; /* NULL to stay where the daemon is */
    struct plait_words arguments, environment;
};

struct plait_plan {
    struct plait_app *apps;
    struct plait_map map;
    int input_rank; /* the rank that reads standard input, or -1 */
    int timeout;    /* seconds; 0 for none */
    int kill_delay; /* seconds that ranks get to end after a signal from the user */
    bool tag_output, quiet;
};

/* Returns the job's exit status, once no process of it is left and its output is written. */
int plait_daemon_run(struct plait_plan *plan);

#endif
