/* Standard and synchronous sends: blocking, nonblocking and persistent. */
#include "p2p/p2p.h"

#include "p2p/check.h"
#include "p2p/request.h"
#include "p2p/start.h"

enum mode { STANDARD, SYNCHRONOUS };

int plait_start_send(struct plait_transfer *transfer, int dest, int tag, struct plait_comm *comm,
                     enum plait_channel channel)
{
    if (dest == PLAIT_PROC_NULL) {
        plait_transfer_set_empty(transfer, PLAIT_PROC_NULL);
        plait_transfer_finish(transfer);
        return PLAIT_OK;
    }
    struct plait_peer *peer = plait_peer_of(comm->peers, dest);
    if (!peer)
        return plait_error_last_class();
    /* A rank that only sends has not seen the credit that came back. */
    if (peer->credit < transfer->room + PLAIT_ENVELOPE_COST &&
        (size_t)transfer->room <= peer->endpoint->eager_limit)
        plait_progress_poll_transports(comm->object.strand);
    plait_transfer_send(transfer, peer, plait_envelope_from(comm, channel, tag));
    return PLAIT_OK;
}

static PLAIT_NOINLINE int send_and_wait(const struct plait_view *view, int dest, int tag,
                                        struct plait_comm *comm, enum plait_channel channel,
                                        enum mode mode)
{
    struct plait_transfer transfer;
    plait_transfer_init(&transfer, view);
    transfer.synchronous = mode == SYNCHRONOUS;
    int error = plait_start_send(&transfer, dest, tag, comm, channel);
    return error ? error : plait_transfer_await(&transfer, NULL);
}

/* The commonest case, set apart so that it runs straight through. */
PLAIT_INLINE bool send_plainly(const struct plait_view *view, int dest, int tag,
                               const struct plait_comm *comm)
{
    if (!plait_p2p_is_rank(dest, comm) || plait_unlikely(tag < 0) ||
        !plait_view_is_plainly_valid(view))
        return false;
    return plait_likely(plait_send_at_once(view, dest, tag, comm, PLAIT_CHANNEL_USER));
}

/* The one short message that send_plainly has not tried: an empty one without a buffer. */
PLAIT_INLINE bool send_nothing(const struct plait_view *view, int dest, int tag,
                               const struct plait_comm *comm)
{
    return !view->base && plait_send_at_once(view, dest, tag, comm, PLAIT_CHANNEL_USER);
}

static PLAIT_NOINLINE int check_and_send(const struct plait_view *view, int dest, int tag,
                                         struct plait_comm *comm)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    if (error || send_nothing(view, dest, tag, comm))
        return error;
    return send_and_wait(view, dest, tag, comm, PLAIT_CHANNEL_USER, STANDARD);
}

int plait_p2p_send(const struct plait_view *view, int dest, int tag, struct plait_comm *comm)
{
    return send_plainly(view, dest, tag, comm) ? PLAIT_OK : check_and_send(view, dest, tag, comm);
}

int plait_p2p_ssend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error : send_and_wait(view, dest, tag, comm, PLAIT_CHANNEL_USER, SYNCHRONOUS);
}

int plait_p2p_send_on(enum plait_channel channel, const struct plait_view *view, int dest, int tag,
                      struct plait_comm *comm)
{
    return send_and_wait(view, dest, tag, comm, channel, STANDARD);
}

static int start_standard(struct plait_request *request)
{
    struct plait_transfer *transfer = &request->transfer;
    if (!plait_send_at_once(&transfer->view, request->rank, request->tag, request->comm,
                            PLAIT_CHANNEL_USER))
        return plait_start_send(transfer, request->rank, request->tag, request->comm,
                                PLAIT_CHANNEL_USER);
    plait_transfer_set_empty(transfer, PLAIT_ANY_SOURCE);
    return PLAIT_OK;
}

static int start_synchronous(struct plait_request *request)
{
    request->transfer.synchronous = true;
    return plait_start_send(&request->transfer, request->rank, request->tag, request->comm,
                            PLAIT_CHANNEL_USER);
}

static int cancel(struct plait_request *request)
{
    plait_transfer_cancel_send(&request->transfer);
    return PLAIT_OK;
}

static const struct plait_request_class nonblocking = {
    .noun = "a send", .cancel = cancel, .is_plain = true, .stays_in_strand = true};
static const struct plait_request_class persistent[] = {
    [STANDARD] = {.noun = "a persistent send",
                  .start = start_standard,
                  .cancel = cancel,
                  .stays_in_strand = true},
    [SYNCHRONOUS] = {.noun = "a persistent send",
                     .start = start_synchronous,
                     .cancel = cancel,
                     .stays_in_strand = true},
};

static PLAIT_NOINLINE int start_request(const struct plait_view *view, int dest, int tag,
                                        struct plait_comm *comm, enum mode mode, int *handle)
{
    struct plait_request *request = plait_request_create(&nonblocking, comm, view);
    if (!request)
        return PLAIT_ERR_NO_MEM;
    request->transfer.synchronous = mode == SYNCHRONOUS;
    int error = plait_start_send(&request->transfer, dest, tag, comm, PLAIT_CHANNEL_USER);
    if (error) {
        plait_request_destroy(request);
        return error;
    }
    *handle = request->object.index;
    return PLAIT_OK;
}

static PLAIT_NOINLINE int check_and_start(const struct plait_view *view, int dest, int tag,
                                          struct plait_comm *comm, int *request)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    if (error)
        return error;
    if (!send_nothing(view, dest, tag, comm))
        return start_request(view, dest, tag, comm, STANDARD, request);
    *request = plait_request_sent.object.index;
    return PLAIT_OK;
}

int plait_p2p_isend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                    int *request)
{
    if (!send_plainly(view, dest, tag, comm))
        return check_and_start(view, dest, tag, comm, request);
    *request = plait_request_sent.object.index;
    return PLAIT_OK;
}

int plait_p2p_issend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                     int *request)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error : start_request(view, dest, tag, comm, SYNCHRONOUS, request);
}

int plait_p2p_send_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                        int *request)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error
                 : plait_request_persist(&persistent[STANDARD], view, dest, tag, comm, request);
}

int plait_p2p_ssend_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                         int *request)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error
                 : plait_request_persist(&persistent[SYNCHRONOUS], view, dest, tag, comm, request);
}
