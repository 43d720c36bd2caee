/* Buffered sends. */
#include "p2p/p2p.h"

#include "p2p/check.h"
#include "p2p/pool.h"
#include "p2p/request.h"
#include "p2p/start.h"

static int buffer_and_send(const struct plait_view *view, int dest, int tag,
                           struct plait_comm *comm)
{
    if (dest == PLAIT_PROC_NULL)
        return PLAIT_OK;
    int64_t bytes = plait_view_bytes(view);
    struct plait_transfer *transfer = plait_pool_take(comm, bytes);
    if (!transfer)
        return plait_error_last_class();
    plait_view_pack(view, 0, transfer->view.base, bytes);
    int error = plait_start_send(transfer, dest, tag, comm, PLAIT_CHANNEL_USER);
    if (error)
        plait_transfer_finish(transfer);
    return error;
}

int plait_p2p_bsend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error : buffer_and_send(view, dest, tag, comm);
}

int plait_p2p_ibsend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                     int *request)
{
    int error = plait_p2p_bsend(view, dest, tag, comm);
    if (!error)
        *request = plait_request_sent.object.index;
    return error;
}

static int start(struct plait_request *request)
{
    plait_transfer_set_empty(&request->transfer, PLAIT_ANY_SOURCE);
    return buffer_and_send(&request->transfer.view, request->rank, request->tag, request->comm);
}

int plait_p2p_bsend_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                         int *request)
{
    static const struct plait_request_class persistent = {.noun = "a persistent send",
                                                          .start = start};
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error : plait_request_persist(&persistent, view, dest, tag, comm, request);
}
