/* With no daemon on a host, its first rank leads: it hands the others the shared memory over an
 * abstract socket. The connections stay open, so that a rank's death is noticed. */
#ifndef PLAIT_RUNTIME_CLIENT_NEIGHBOURS_H
#define PLAIT_RUNTIME_CLIENT_NEIGHBOURS_H

#include "runtime/client/client.h"
#include "runtime/wire/contact.h"

/* Opens a socket in case this rank leads, and sets the address and secret in `own`. */
int plait_neighbours_listen(struct plait_contact *own);

/* Waits for the host's other ranks, and sets `job->crowded` alike in all. `ranks` lists them by
 * local rank. */
int plait_neighbours_meet(const struct plait_contact *leader, const int *ranks,
                          struct plait_job *job, int *shared_memory);

/* Tells them that this rank may exit, and stops watching them. */
void plait_neighbours_leave(void);

#endif
