/* Guests: the processes of other jobs that this one is connected to. One is kept for as long as a
 * communicator names it, or an introduction holds it.
 *
 * Freeing a communicator tells nobody, so two processes may meet again when only one has let go of
 * the other. Each therefore numbers its hold on the other with an epoch, and they keep their link
 * only if both epochs are what they were. */
#ifndef PLAIT_P2P_GUEST_H
#define PLAIT_P2P_GUEST_H

#include "comm/comm.h"
#include "p2p/peer.h"
#include "transport/card.h"

int plait_guests_start(void);
/* Disconnects them all, whatever holds them. */
void plait_guests_dismiss(void);

void plait_guests_stop(void);

/* Holds all the guests in a group, or none. Those that are new share a new epoch. */
int plait_guests_hold(const struct plait_group *group);
void plait_guests_release(const struct plait_group *group);

/* Forgets the guests that nothing holds. The next round of progress would do that too. */
void plait_guests_sweep(void);

/* Whether a communicator or an introduction still holds some process of that job. */
bool plait_job_is_connected(uint64_t job);

/* The rest are for a guest that is held. */
uint64_t plait_guest_epoch(struct plait_name name);

/* `epoch` is the guest's for this process, and `window` the credit that it gives. */
int plait_guest_connect(const struct plait_card *card, uint64_t epoch, int64_t window);

/* Once both sides have connected, this is repeated until `*met`. */
int plait_guest_meet(struct plait_name name, bool *met);

/* Describes why a communicator is broken, and returns MPI_ERR_PROC_ABORTED. */
int plait_guests_describe_loss(const struct plait_comm *comm) PLAIT_COLD;

#endif
