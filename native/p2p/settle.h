/* Ending the traffic of one communicator. `channels` has a bit for each channel that is meant. */
#ifndef PLAIT_P2P_SETTLE_H
#define PLAIT_P2P_SETTLE_H

#include "comm/comm.h"
#include "p2p/transfer.h"

static inline bool plait_envelope_is_on(struct plait_key envelope, const struct plait_comm *comm,
                                        unsigned channels)
{
    uint64_t channel = envelope.high - comm->context;
    return channel < PLAIT_CHANNEL_COUNT && channels >> channel & 1;
}

/* Cancels the sends that have met no receive. */
void plait_settle_cancel_sends(const struct plait_comm *comm, unsigned channels);

/* Whether a send, or a receive that has its message, is unfinished. */
bool plait_settle_is_moving(const struct plait_comm *comm, unsigned channels);

/* For when nothing more will arrive: cancels the program's receives, and drops what has none. */
void plait_settle_clear(const struct plait_comm *comm);

#endif
