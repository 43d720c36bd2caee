/* Opens this rank's transports, publishes its card, and chooses the transport for each peer. */
#ifndef PLAIT_P2P_SELECTION_H
#define PLAIT_P2P_SELECTION_H

#include "transport/transport.h"

int plait_selection_start(const struct plait_transport_host *given);

/* Lets each open transport send what it still holds. */
int plait_selection_finish(void);

void plait_selection_stop(void);

/* Waits for the peer's card, unless the job is on one host and shm outranks the networks. */
int plait_selection_connect(struct plait_name name, const struct plait_transport **transport,
                            struct plait_endpoint **endpoint);

#endif
