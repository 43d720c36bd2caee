/* Finds out what this host offers a job. */
#ifndef PLAIT_RUNTIME_LAUNCH_HOST_H
#define PLAIT_RUNTIME_LAUNCH_HOST_H

#include "runtime/daemon/words.h"
#include "runtime/place/place.h"

/* Adds up the slots in `lists`, each "NAME[:SLOTS],...". Every name must be this host's. */
int plait_host_count_slots(const struct plait_words *lists, int *out);

/* Fills in the processors that this process may use, and if asked their topology. */
int plait_host_discover(struct plait_host *host, bool with_topology);

#endif
