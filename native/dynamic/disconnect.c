/* MPI_Comm_disconnect. Once all members are in it, no more receives will be posted, so a send that
 * has met none is cancelled. When all sends have ended too, nothing more can arrive. */
#include "coll/coll.h"
#include "comm/argument.h"
#include "comm/attribute.h"
#include "dynamic/connect.h"
#include "dynamic/spawn.h"
#include "p2p/guest.h"
#include "p2p/settle.h"
#include "p2p/start.h"

enum { USER_CHANNEL = 1 << PLAIT_CHANNEL_USER };

/* Trades an empty message with each peer, which comes after all that the peer has sent. */
static int hear_from_all(struct plait_comm *comm)
{
    if (comm->is_broken)
        return PLAIT_OK;
    int64_t count = 2 * (int64_t)comm->peer_count;
    struct plait_transfer *transfers = plait_allocate(count, sizeof *transfers, "disconnecting");
    if (!transfers)
        return PLAIT_ERR_NO_MEM;
    struct plait_view nothing = plait_view_of_bytes(NULL, 0);
    int error = PLAIT_OK;
    for (int rank = 0; rank < comm->peer_count; rank++) {
        struct plait_transfer *out = &transfers[rank], *in = out + comm->peer_count;
        plait_transfer_init(out, &nothing);
        plait_transfer_init(in, &nothing);
        int fault = plait_start_send(out, rank, 0, comm, PLAIT_CHANNEL_PARTING);
        if (fault)
            error = fault;
        else
            plait_start_recv(in, rank, 0, comm, PLAIT_CHANNEL_PARTING);
    }
    /* One that fails has left already, or has broken the communicator. */
    for (int64_t i = 0; i < count; i++)
        plait_transfer_wait(&transfers[i]);
    free(transfers);
    return error;
}

static int meet(struct plait_comm *comm)
{
    return comm->spans_jobs ? hear_from_all(comm)
                            : plait_coll_barrier(comm, PLAIT_FORM_BLOCKING, NULL);
}

static int settle(struct plait_comm *comm)
{
    int error = meet(comm);
    if (error)
        return error;
    plait_settle_cancel_sends(comm, USER_CHANNEL);
    for (struct plait_waiter waiter = {0}; plait_settle_is_moving(comm, USER_CHANNEL);)
        plait_progress_wait(&waiter);
    error = meet(comm);
    if (comm->spans_jobs)
        plait_settle_clear(comm);
    return comm->is_broken ? plait_guests_describe_loss(comm) : error;
}

int plait_comm_disconnect(struct plait_comm **comm)
{
    struct plait_comm *leaving = *comm;
    if (plait_object_is_predefined(&leaving->object))
        return plait_fail(PLAIT_ERR_COMM, "comm is %s; disconnect only what you created",
                          plait_comm_label(leaving));
    int error = plait_object_check_freeable(&leaving->object, "comm");
    if (!error)
        error = plait_attribute_delete_all(&leaving->object, &leaving->attributes);
    if (error)
        return error;
    error = settle(leaving);
    if (error)
        plait_object_blame(&leaving->object);
    bool spans_jobs = leaving->spans_jobs;
    plait_comm_free(comm);
    if (spans_jobs) {
        plait_guests_sweep();
        plait_spawn_check_ties();
    }
    return error;
}
