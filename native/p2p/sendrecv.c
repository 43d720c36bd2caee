/* A send and a receive as one operation. */
#include "p2p/p2p.h"

#include <inttypes.h>
#include <stdlib.h>

#include "p2p/check.h"
#include "p2p/complete.h"
#include "p2p/request.h"
#include "p2p/start.h"

static const struct plait_p2p_names send_names = {{"sendbuf", "sendcount", "sendtype"}, "sendtag"};
static const struct plait_p2p_names recv_names = {{"recvbuf", "recvcount", "recvtype"}, "recvtag"};
static const struct plait_p2p_names replace_send = {{"buf", "count", "datatype"}, "sendtag"};
static const struct plait_p2p_names replace_recv = {{"buf", "count", "datatype"}, "recvtag"};

struct route {
    int dest, sendtag, source, recvtag;
};

int plait_p2p_sendrecv(const struct plait_view *send, int dest, int sendtag,
                       const struct plait_view *recv, int source, int recvtag,
                       struct plait_comm *comm, struct plait_status *status)
{
    int error = plait_p2p_check_send(send, dest, sendtag, comm, &send_names);
    if (!error)
        error = plait_p2p_check_recv(recv, source, recvtag, comm, &recv_names);
    if (error)
        return error;

    struct plait_transfer out, in;
    bool sent = plait_send_at_once(send, dest, sendtag, comm, PLAIT_CHANNEL_USER);
    if (sent && plait_recv_view_at_once(recv, source, recvtag, comm, status))
        return PLAIT_OK;
    if (!sent) {
        plait_transfer_init(&out, send);
        error = plait_start_send(&out, dest, sendtag, comm, PLAIT_CHANNEL_USER);
        if (error)
            return error;
    }
    plait_transfer_init(&in, recv);
    plait_start_recv(&in, source, recvtag, comm, PLAIT_CHANNEL_USER);
    if (sent)
        return plait_transfer_await(&in, status);

    plait_view_retain(send);
    error = plait_transfer_await(&in, status);
    plait_transfer_wait(&out);
    plait_view_release(send);
    return error ? error : plait_transfer_report(&out, NULL);
}

struct exchange {
    struct plait_transfer out, in;
    struct plait_request *request;
    int unfinished;
    char outgoing[]; /* a copy of the data, where the receive replaces them */
};

static bool half_finished(struct exchange *exchange)
{
    return --exchange->unfinished == 0 && plait_transfer_finish(&exchange->request->transfer);
}

static bool send_finished(struct plait_transfer *transfer)
{
    return half_finished(plait_container_of(transfer, struct exchange, out));
}

static bool recv_finished(struct plait_transfer *transfer)
{
    return half_finished(plait_container_of(transfer, struct exchange, in));
}

static int report(struct plait_request *request, struct plait_status *status)
{
    const struct exchange *exchange = request->state;
    int error = plait_transfer_report(&exchange->in, status);
    return error ? error : plait_transfer_report(&exchange->out, NULL);
}

static int release(struct plait_request *request)
{
    struct exchange *exchange = request->state;
    plait_view_release(&exchange->out.view);
    plait_view_release(&exchange->in.view);
    free(exchange);
    return PLAIT_OK;
}

static const struct plait_request_class exchange_class = {
    .noun = "a send-receive", .report = report, .release = release, .stays_in_strand = true};

/* `send` is NULL where the receive replaces the data. */
static int start_exchange(const struct plait_view *send, const struct plait_view *recv,
                          struct route route, struct plait_comm *comm, int *handle)
{
    int64_t copied = send || route.dest == PLAIT_PROC_NULL ? 0 : plait_view_bytes(recv);
    struct exchange *exchange = malloc(sizeof *exchange + (size_t)copied);
    if (!exchange)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory to send %" PRId64 " bytes from", copied);
    struct plait_request *request = plait_request_create(&exchange_class, comm, NULL);
    if (!request) {
        free(exchange);
        return PLAIT_ERR_NO_MEM;
    }
    struct plait_view copy = plait_view_of_bytes(exchange->outgoing, copied);
    if (copied)
        plait_view_pack(recv, 0, exchange->outgoing, copied);
    plait_transfer_init(&exchange->out, send ? send : &copy);
    plait_transfer_init(&exchange->in, recv);
    plait_view_retain(&exchange->out.view);
    plait_view_retain(&exchange->in.view);
    exchange->out.finished = send_finished;
    exchange->in.finished = recv_finished;
    exchange->request = request;
    exchange->unfinished = 2;
    request->state = exchange;
    request->transfer.stage = PLAIT_STAGE_ELSEWHERE;

    int error =
        plait_start_send(&exchange->out, route.dest, route.sendtag, comm, PLAIT_CHANNEL_USER);
    if (error) {
        plait_request_destroy(request);
        return error;
    }
    plait_start_recv(&exchange->in, route.source, route.recvtag, comm, PLAIT_CHANNEL_USER);
    *handle = request->object.index;
    return PLAIT_OK;
}

int plait_p2p_isendrecv(const struct plait_view *send, int dest, int sendtag,
                        const struct plait_view *recv, int source, int recvtag,
                        struct plait_comm *comm, int *request)
{
    int error = plait_p2p_check_send(send, dest, sendtag, comm, &send_names);
    if (!error)
        error = plait_p2p_check_recv(recv, source, recvtag, comm, &recv_names);
    struct route route = {dest, sendtag, source, recvtag};
    return error ? error : start_exchange(send, recv, route, comm, request);
}

int plait_p2p_isendrecv_replace(const struct plait_view *view, int dest, int sendtag, int source,
                                int recvtag, struct plait_comm *comm, int *request)
{
    int error = plait_p2p_check_send(view, dest, sendtag, comm, &replace_send);
    if (!error)
        error = plait_p2p_check_recv(view, source, recvtag, comm, &replace_recv);
    struct route route = {dest, sendtag, source, recvtag};
    return error ? error : start_exchange(NULL, view, route, comm, request);
}

int plait_p2p_sendrecv_replace(const struct plait_view *view, int dest, int sendtag, int source,
                               int recvtag, struct plait_comm *comm, struct plait_status *status)
{
    int request = PLAIT_REQUEST_NULL;
    int error = plait_p2p_isendrecv_replace(view, dest, sendtag, source, recvtag, comm, &request);
    return error ? error : plait_request_wait(&request, status);
}
