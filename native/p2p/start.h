/* Starting a transfer to or from a checked rank of a communicator, MPI_PROC_NULL included. */
#ifndef PLAIT_P2P_START_H
#define PLAIT_P2P_START_H

#include "comm/comm.h"
#include "p2p/match.h"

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

/* Receives a short message straight from its transport, if this receive is the only one, the
 * message is the peer's next and it comes at once. Gives its size, or -1; `peer` may be NULL. */
PLAIT_INLINE int64_t plait_recv_at_once(struct plait_peer *peer, unsigned strand,
                                        struct plait_key wanted, void *buffer, int64_t room)
{
    /* Now and then it declines, so that a loop of such receives serves the other peers too. */
    if (plait_unlikely(!peer || !peer->transport->take || !plait_progress.spins ||
                       ++plait_progress.strands[strand].shortcuts % 64 == 0 ||
                       plait_match_has_receives(peer->matching) ||
                       plait_progress_has_tasks(strand) ||
                       plait_match_message(peer->matching, wanted)))
        return -1;
    int64_t bytes =
        peer->transport->take(peer->endpoint, PLAIT_ID_WHOLE, wanted, buffer, (size_t)room);
    if (plait_likely(bytes >= 0))
        plait_protocol_owe(peer, bytes);
    return bytes;
}

/* The same for a program's blocking receive. Says whether it is done. */
PLAIT_INLINE bool plait_recv_view_at_once(const struct plait_view *view, int source, int tag,
                                          const struct plait_comm *comm,
                                          struct plait_status *status)
{
    if ((source | tag) < 0 || !plait_view_is_plain(view))
        return false;
    struct plait_key wanted = plait_envelope(comm->context + PLAIT_CHANNEL_USER, source, tag);
    int64_t bytes =
        plait_recv_at_once(plait_peer_known(comm->peers, source), comm->peers->object.strand,
                           wanted, view->base, plait_view_bytes(view));
    if (bytes >= 0)
        plait_status_fill(status, wanted, bytes, false);
    return bytes >= 0;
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
