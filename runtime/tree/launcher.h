/* The ways to start a daemon on another host, and their command lines. */
#ifndef PLAIT_RUNTIME_TREE_LAUNCHER_H
#define PLAIT_RUNTIME_TREE_LAUNCHER_H

#include "runtime/place/place.h"
#include "runtime/process/app.h"

/* As the only argument, it makes mpirun a daemon. */
#define PLAIT_DAEMON_FLAG "--daemon"

enum plait_launcher {
    PLAIT_LAUNCHER_RSH,
    PLAIT_LAUNCHER_SLURM,
    PLAIT_LAUNCHER_GRID_ENGINE,
    PLAIT_LAUNCHER_MACHINE, /* the standing daemons of a virtual machine */
};

/* `*why` is set to the choice and its reason, for the caller to free. */
int plait_launcher_choose(enum plait_batch batch, enum plait_launcher *out, char **why);

/* How many daemons one process starts and serves. */
int plait_launcher_radix(enum plait_launcher launcher);

/* The daemon's program as other hosts know it, for the caller to free. */
char *plait_launcher_program(void);

/* The command that starts `program` on the hosts: all at once with Slurm, else one. Release `out`,
 * which starts zeroed, after a failure too. */
int plait_launcher_command(enum plait_launcher launcher, const char *program, char *const *hosts,
                           int count, struct plait_app *out);

/* The command that runs this program here, in the role that `flag` names. `out` starts zeroed. */
void plait_launcher_self(const char *flag, struct plait_app *out);

/* Unsets the variables that start with one of `prefixes`, which ends with NULL. */
void plait_launcher_forget(const char *const *prefixes);

/* The variables that a daemon gets from mpirun, and hands on to its ranks. */
void plait_launcher_forward(enum plait_launcher launcher, struct plait_words *out);

/* In a new daemon: takes those variables, in the place of what srun set for its step, or of
 * the parameters of a virtual machine. */
void plait_launcher_adopt(enum plait_launcher launcher, const struct plait_words *variables);

#endif
