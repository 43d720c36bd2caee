/* Starting a transfer to or from a checked rank of a communicator, MPI_PROC_NULL included. */
#ifndef PLAIT_P2P_START_H
#define PLAIT_P2P_START_H

#include "comm/comm.h"
#include "p2p/transfer.h"

PLAIT_INLINE struct plait_key plait_envelope_from(const struct plait_comm *comm,
                                                  enum plait_channel channel, int tag)
{
    return plait_envelope(comm->context + channel, comm->rank, tag);
}

/* The whole of a short send to a known peer, if nothing is in its way. */
PLAIT_INLINE bool plait_send_at_once(const struct plait_view *view, int dest, int tag,
                                     const struct plait_comm *comm, enum plait_channel channel)
{
    struct plait_peer *peer = plait_likely(dest >= 0) ? plait_peer_known(comm->peers, dest) : NULL;
    return plait_likely(peer) &&
           plait_transfer_send_at_once(peer, plait_envelope_from(comm, channel, tag), view);
}

/* On an error the transfer has not started. */
int plait_start_send(struct plait_transfer *transfer, int dest, int tag, struct plait_comm *comm,
                     enum plait_channel channel);

PLAIT_INLINE void plait_start_recv(struct plait_transfer *transfer, int source, int tag,
                                   struct plait_comm *comm, enum plait_channel channel)
{
    if (plait_unlikely(source == PLAIT_PROC_NULL)) {
        plait_transfer_set_empty(transfer, PLAIT_PROC_NULL);
        plait_transfer_finish(transfer);
        return;
    }
    plait_transfer_recv(transfer, comm->peers,
                        plait_envelope(comm->context + channel, source, tag));
}

/* Waits for a transfer on the caller's stack. Another thread may free its datatype meanwhile. */
PLAIT_INLINE int plait_transfer_await(struct plait_transfer *transfer, struct plait_status *status)
{
    plait_object_retain(&transfer->view.type->object);
    plait_transfer_wait(transfer);
    plait_object_release(&transfer->view.type->object);
    return plait_transfer_report(transfer, status);
}

#endif
