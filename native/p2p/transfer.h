/* One send or receive, wherever it lives: on a blocking call's stack, in a request or in a step of
 * a collective. Its owner keeps it in place, and holds its view, until it is done. */
#ifndef PLAIT_P2P_TRANSFER_H
#define PLAIT_P2P_TRANSFER_H

#include "layout/op.h"
#include "layout/status.h"
#include "layout/view.h"
#include "p2p/protocol.h"

struct plait_pin;

enum plait_stage {
    PLAIT_STAGE_DONE,
    PLAIT_STAGE_QUEUED,    /* a send of which nothing has left */
    PLAIT_STAGE_EAGER,     /* a send whose data are leaving */
    PLAIT_STAGE_ANNOUNCED, /* a send whose receive is not known yet */
    PLAIT_STAGE_STREAMING, /* the same, once it is */
    PLAIT_STAGE_POSTED,    /* a receive without a message */
    PLAIT_STAGE_RECEIVING,
    PLAIT_STAGE_ELSEWHERE, /* its owner will finish it: a collective, say */
};

/* Makes a receive store message op operand, or the other way round, instead of the message. */
struct plait_reduction {
    plait_op_kernel *kernel;
    struct plait_view operand;
    bool message_is_left;
};

struct plait_transfer {
    struct plait_entry entry; /* the key is the envelope: a receive's wanted one, then the actual */
    struct plait_view view;
    int64_t room;  /* bytes of the view */
    int64_t total; /* bytes of the message */
    /* Optional. Says, as `awaited` does, whether polling should stop. */
    bool (*finished)(struct plait_transfer *transfer);
    const struct plait_reduction *reduction;
    int error;
    uint8_t stage;
    bool awaited; /* a call will return as soon as this is done */
    bool cancelled, synchronous;

    /* Valid only in some stages. */
    int64_t short_room; /* of a posted receive: what can be stored by a short copy, or -1 */
    int64_t moved, to_move;
    union {
        uint64_t order;        /* among posted receives */
        struct plait_pin *pin; /* of a send that is queued or announced: see p2p/rdma.h */
    };
    uint64_t token;            /* the other side's */
    struct plait_group *group; /* where a posted receive's source is a rank */
    struct plait_peer *peer;
};

/* Whoever checks the program's messages. While there is one, none is eager and there is one strand.
 */
struct plait_inspector {
    void (*send)(struct plait_transfer *transfer);                  /* before anything leaves */
    void (*match)(struct plait_transfer *transfer, uint64_t token); /* the send's */
};

extern PLAIT_PRIVATE const struct plait_inspector *plait_inspector;

/* Copies by member: the caller has usually just written them so, and a wider load would stall. */
PLAIT_INLINE void plait_view_assign(struct plait_view *to, const struct plait_view *from)
{
    const volatile struct plait_view *source = from;
    to->base = source->base;
    to->count = source->count;
    to->type = source->type;
    to->memory = source->memory;
}

PLAIT_INLINE struct plait_transfer *plait_transfer_at(struct plait_list *link)
{
    return plait_container_of(link, struct plait_transfer, entry.link);
}

/* Readies a transfer, whose view and callbacks are set, to be started once more. */
PLAIT_INLINE void plait_transfer_reset(struct plait_transfer *transfer)
{
    transfer->error = PLAIT_OK;
    transfer->stage = PLAIT_STAGE_DONE;
    transfer->awaited = transfer->cancelled = transfer->synchronous = false;
}

/* Readies a new transfer, whose view is set and has `room` bytes. */
PLAIT_INLINE void plait_transfer_prepare(struct plait_transfer *transfer, int64_t room)
{
    transfer->room = room;
    transfer->finished = NULL;
    transfer->reduction = NULL;
    plait_transfer_reset(transfer);
}

PLAIT_INLINE void plait_transfer_init(struct plait_transfer *transfer,
                                      const struct plait_view *view)
{
    plait_transfer_prepare(transfer, plait_view_bytes(view));
    plait_view_assign(&transfer->view, view);
    transfer->total = 0;
}

PLAIT_INLINE bool plait_transfer_is_done(const struct plait_transfer *transfer)
{
    return transfer->stage == PLAIT_STAGE_DONE;
}

/* The transfer may be gone when this returns. */
PLAIT_INLINE bool plait_transfer_finish(struct plait_transfer *transfer)
{
    transfer->stage = PLAIT_STAGE_DONE;
    plait_progress_wake();
    return transfer->finished ? transfer->finished(transfer) : transfer->awaited;
}

/* Gives a transfer the outcome of one that moved nothing. */
PLAIT_INLINE void plait_transfer_set_empty(struct plait_transfer *transfer, int source)
{
    transfer->entry.key = plait_envelope(0, source, PLAIT_ANY_TAG);
    transfer->total = 0;
}

/* The whole of a short send, if nothing is in its way. It needs no transfer. */
PLAIT_INLINE bool plait_transfer_send_at_once(struct plait_peer *peer, struct plait_key envelope,
                                              const struct plait_view *view)
{
    int64_t bytes = plait_view_bytes(view), credit = peer->credit - bytes - PLAIT_ENVELOPE_COST;
    if (plait_unlikely(bytes > peer->direct_limit) || plait_unlikely(credit < 0) ||
        !plait_view_is_plain(view))
        return false;
    if (plait_unlikely(
            !peer->send(peer->endpoint, PLAIT_ID_WHOLE, envelope, view->base, (size_t)bytes)))
        return false;
    peer->credit = credit;
    return true;
}

/* Either may finish the transfer before it returns. */
void plait_transfer_send(struct plait_transfer *transfer, struct plait_peer *peer,
                         struct plait_key envelope);
void plait_transfer_recv(struct plait_transfer *transfer, struct plait_group *group,
                         struct plait_key wanted);

/* Receives a message that has been taken out of matching, and frees it. */
void plait_transfer_recv_message(struct plait_transfer *transfer, struct plait_message *message);

/* Each does nothing if it is too late. */
void plait_transfer_cancel_send(struct plait_transfer *transfer);
void plait_transfer_cancel_recv(struct plait_transfer *transfer);

/* Finishes a transfer, which is in no list, with its peer's failure. */
void plait_transfer_fail(struct plait_transfer *transfer, struct plait_peer *peer) PLAIT_COLD;

/* Fails a receive that is now waited for, if nobody is left who could send its message. */
void plait_transfer_check_source(struct plait_transfer *transfer) PLAIT_COLD;

/* Whether it is such a receive, so that a wait for it would fail at once. */
bool plait_transfer_is_in_vain(const struct plait_transfer *transfer) PLAIT_COLD;

/* Describes the error of a finished transfer, and returns it. */
int plait_transfer_describe(const struct plait_transfer *transfer) PLAIT_COLD;

void plait_transfer_warm_column(struct plait_transfer *transfer);

/* Before a wait: a receive uses the time until its message starts. */
PLAIT_INLINE void plait_transfer_warm(struct plait_transfer *transfer)
{
    if (transfer->stage == PLAIT_STAGE_POSTED && plait_unlikely(transfer->short_room < 0))
        plait_transfer_warm_column(transfer);
}

PLAIT_INLINE void plait_transfer_wait(struct plait_transfer *transfer)
{
    if (plait_transfer_is_done(transfer))
        return; /* threads share the one of all finished sends */
    transfer->awaited = true;
    if (plait_unlikely(plait_failed_peers))
        plait_transfer_check_source(transfer);
    plait_transfer_warm(transfer);
    for (struct plait_waiter waiter = {0}; !plait_transfer_is_done(transfer);)
        plait_progress_wait_for(&waiter, .kind = PLAIT_WAIT_TRANSFER, .transfer = transfer);
}

/* Leaves the error field alone, as the standard asks. */
PLAIT_INLINE void plait_status_fill(struct plait_status *status, struct plait_key envelope,
                                    int64_t bytes, bool cancelled)
{
    if (!status)
        return;
    status->source = plait_envelope_source(envelope);
    status->tag = plait_envelope_tag(envelope);
    status->cancelled = cancelled;
    plait_status_set_bytes(status, bytes);
}

/* The status and error of a finished transfer. */
PLAIT_INLINE int plait_transfer_report(const struct plait_transfer *transfer,
                                       struct plait_status *status)
{
    plait_status_fill(status, transfer->entry.key,
                      transfer->total < transfer->room ? transfer->total : transfer->room,
                      transfer->cancelled);
    return plait_unlikely(transfer->error) ? plait_transfer_describe(transfer) : PLAIT_OK;
}

#endif
