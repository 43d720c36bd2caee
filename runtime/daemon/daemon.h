/* The two roles of the program: mpirun, the head of a job, and its daemon on another host. Each
 * runs the ranks of its own host. */
#ifndef PLAIT_RUNTIME_DAEMON_DAEMON_H
#define PLAIT_RUNTIME_DAEMON_DAEMON_H

#include "runtime/daemon/output.h"
#include "runtime/place/place.h"
#include "runtime/process/app.h"

struct plait_plan {
    const struct plait_options *options; /* for placement */
    struct plait_hosts hosts;
    struct plait_map map; /* made once every host has told what it has */
    struct plait_app *apps;
    int app_count;
    struct plait_output_style style;
    int input_rank; /* the rank that reads standard input, or -1 */
    int timeout;    /* seconds; 0 for none */
    int kill_delay; /* seconds that ranks get to end after a signal from the user */
    bool quiet;
};

/* Returns the job's exit status, once no process of it is left and its output is written. */
int plait_daemon_lead(struct plait_plan *plan);

/* Serves the parent that the ticket on standard input names, until the job or that parent ends. */
int plait_daemon_serve(void);

#endif
