/* Failure is a peer's state: every transfer that involves it ends with its error. If no call
 * returns that error to the program, the job ends. */
#ifndef PLAIT_P2P_FAILURE_H
#define PLAIT_P2P_FAILURE_H

#include "p2p/peer.h"

/* Keeps the fault just described. The transfers end in the next round of progress, so a transport
 * may call this from anywhere. */
void plait_peer_fail(struct plait_peer *peer, int error);

#endif
