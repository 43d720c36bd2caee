/* Turns a program as the user named it into one that can be executed. */
#ifndef PLAIT_RUNTIME_LAUNCH_APP_H
#define PLAIT_RUNTIME_LAUNCH_APP_H

#include "runtime/daemon/daemon.h"
#include "runtime/launch/options.h"

/* Fails with PLAIT_ERR_NO_SUCH_FILE or PLAIT_ERR_ACCESS if the program cannot be run. Release
 * `app`, which starts zeroed, after a failure too. */
int plait_app_prepare(const struct plait_program *program, struct plait_app *app);
void plait_app_release(struct plait_app *app);

#endif
