/* Failure is a peer's state: every transfer that involves it ends with its error. Within the job,
 * if no call returns that error to the program, the job ends.
 *
 * A guest's death ends no job. It breaks the communicators that name the guest: their wildcard
 * receives and collectives fail too, on every member, since each has a link to the guest. A guest
 * that has merely left breaks nothing, and a receive from it fails only once it is waited for. */
#ifndef PLAIT_P2P_FAILURE_H
#define PLAIT_P2P_FAILURE_H

#include "p2p/peer.h"

/* Keeps the fault just described. The transfers end in the next round of progress, so a transport
 * may call this from anywhere. */
void plait_peer_fail(struct plait_peer *peer, int error);
void plait_peer_part(struct plait_peer *peer);

/* Describes a peer's failure, and returns its error. */
int plait_peer_describe(struct plait_peer *peer) PLAIT_COLD;

/* A guest in the group that has died, or NULL. */
struct plait_peer *plait_failure_find_dead(const struct plait_group *group) PLAIT_COLD;

/* The peer whose failure ends a receive or probe, or NULL. `source` may be the wildcard. */
struct plait_peer *plait_failure_find(const struct plait_group *group, int source,
                                      bool waits) PLAIT_COLD;

/* The same for a receive that has its envelope and group. */
struct plait_peer *plait_failure_find_for(const struct plait_transfer *transfer) PLAIT_COLD;

#endif
