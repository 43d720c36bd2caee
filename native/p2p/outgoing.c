/* The sender's half of the protocol. */
#include <stdlib.h>
#include <string.h>

#include "base/trace.h"
#include "comm/comm.h"
#include "p2p/meter.h"
#include "p2p/rdma.h"
#include "runtime/client/client.h"

/* A message is cut into about this many fragments, so that the receiver unpacks one while the
 * sender packs the next. */
enum { FRAGMENTS = 8, FRAGMENT_UNIT = 256 };

struct note {
    struct plait_list link;
    enum plait_protocol_id id;
    struct plait_key header;
    uint64_t word;
};

void (*plait_send_meter)(struct plait_name to, enum plait_channel channel, int64_t bytes);

const struct plait_inspector *plait_inspector;

static uint64_t word_of(const void *payload)
{
    uint64_t word;
    memcpy(&word, payload, sizeof word);
    return word;
}

static void queue_push(struct plait_peer *peer)
{
    /* A thread that went to sleep earlier has not asked to be woken when there is room. */
    plait_progress_wake();
    plait_progress_defer(&peer->push);
}

void plait_protocol_note(struct plait_peer *peer, enum plait_protocol_id id,
                         struct plait_key header, uint64_t word)
{
    if (peer->error || (plait_list_is_empty(&peer->notes) &&
                        peer->send(peer->endpoint, id, header, &word, sizeof word)))
        return;
    struct note *note = malloc(sizeof *note);
    if (!note)
        plait_client_abort(PLAIT_ERR_NO_MEM, "has no memory left to answer a message");
    *note = (struct note){.id = id, .header = header, .word = word};
    plait_list_append(&peer->notes, &note->link);
    peer->direct_limit = -1;
    queue_push(peer);
}

void plait_protocol_drop_notes(struct plait_peer *peer)
{
    plait_list_each (link, &peer->notes)
        free(plait_container_of(link, struct note, link));
    plait_list_init(&peer->notes);
}

static int64_t fragment_size(const struct plait_endpoint *endpoint, int64_t total)
{
    if (endpoint->best_fragment && (size_t)total > endpoint->least_fragment)
        return (int64_t)endpoint->best_fragment;
    size_t size = ((size_t)total / FRAGMENTS + FRAGMENT_UNIT - 1) / FRAGMENT_UNIT * FRAGMENT_UNIT;
    size = size < endpoint->least_fragment ? endpoint->least_fragment : size;
    return (int64_t)(size < endpoint->largest_fragment ? size : endpoint->largest_fragment);
}

static bool send_piece(struct plait_transfer *transfer, enum plait_protocol_id id,
                       struct plait_key header, int64_t size)
{
    struct plait_peer *peer = transfer->peer;
    if (plait_view_is_plain(&transfer->view)) {
        const char *from = size ? transfer->view.base + transfer->moved : "";
        if (!peer->send(peer->endpoint, id, header, from, (size_t)size))
            return false;
    } else {
        void *room = peer->transport->reserve(peer->endpoint, (size_t)size);
        if (!room)
            return false;
        plait_view_pack(&transfer->view, transfer->moved, room, size);
        peer->transport->commit(peer->endpoint, id, header, (size_t)size);
    }
    transfer->moved += size;
    return true;
}

/* The functions below send until they are done or out of room, and say which. */

static bool send_data(struct plait_transfer *transfer, enum plait_protocol_id id, bool *busy)
{
    int64_t fragment = fragment_size(transfer->peer->endpoint, transfer->to_move);
    struct plait_key header = {transfer->token, 0};
    while (transfer->moved < transfer->to_move) {
        int64_t left = transfer->to_move - transfer->moved;
        if (!send_piece(transfer, id, header, left < fragment ? left : fragment))
            return false;
        *busy = true;
    }
    return true;
}

static void trace_announcement(const struct plait_transfer *transfer)
{
    const struct plait_peer *peer = transfer->peer;
    plait_trace(PLAIT_TRACE_ANNOUNCED, peer->name.rank, transfer->entry.key, transfer->total);
    if (!transfer->synchronous && (size_t)transfer->total <= peer->endpoint->eager_limit)
        plait_trace(PLAIT_TRACE_STALLED, peer->name.rank, transfer->entry.key, transfer->total);
}

static bool send_envelope(struct plait_transfer *transfer)
{
    struct plait_peer *peer = transfer->peer;
    int64_t cost = transfer->total + PLAIT_ENVELOPE_COST;
    bool eager = !transfer->synchronous && cost <= peer->credit &&
                 (size_t)transfer->total <= peer->endpoint->eager_limit;
    /* Programs lean on their own short sends being buffered, but never on a collective's. */
    struct plait_lending_offer offer = {.offer.bytes = transfer->total};
    if (plait_unlikely(transfer->pin))
        offer.loan = plait_rdma_loan(transfer);
    else if (!eager || transfer->entry.key.high % PLAIT_CHANNEL_COUNT == PLAIT_CHANNEL_COLL)
        offer.loan = plait_loan_offer(peer, &transfer->view, eager);
    eager = eager && !offer.loan.where;
    offer.offer.token = eager ? 0 : (uintptr_t)transfer;
    bool sent = eager && (size_t)transfer->total <= peer->endpoint->least_fragment
                    ? send_piece(transfer, PLAIT_ID_WHOLE, transfer->entry.key, transfer->total)
                    : peer->send(peer->endpoint, PLAIT_ID_OFFER, transfer->entry.key, &offer,
                                 offer.loan.where ? sizeof offer : sizeof offer.offer);
    if (!sent)
        return false;
    transfer->stage = eager ? PLAIT_STAGE_EAGER : PLAIT_STAGE_ANNOUNCED;
    peer->credit -= eager ? cost : 0;
    if (!eager)
        trace_announcement(transfer);
    return true;
}

static bool push_notes(struct plait_peer *peer, bool *busy)
{
    plait_list_each (link, &peer->notes) {
        struct note *note = plait_container_of(link, struct note, link);
        if (!peer->send(peer->endpoint, note->id, note->header, &note->word, sizeof note->word))
            return false;
        *busy = true;
        plait_list_remove(link);
        free(note);
    }
    return true;
}

static bool push_sends(struct plait_peer *peer, bool *busy)
{
    while (!plait_list_is_empty(&peer->sends)) {
        struct plait_transfer *transfer = plait_transfer_at(peer->sends.next);
        if (transfer->stage == PLAIT_STAGE_QUEUED) {
            if (!send_envelope(transfer))
                return false;
            *busy = true;
        }
        if (transfer->stage == PLAIT_STAGE_EAGER && !send_data(transfer, PLAIT_ID_MORE, busy))
            return false;
        plait_list_remove(&transfer->entry.link);
        if (transfer->stage == PLAIT_STAGE_EAGER)
            plait_transfer_finish(transfer);
        else
            plait_list_append(&peer->waiting, &transfer->entry.link);
    }
    return true;
}

/* What to lend next, which is the same until it has been sent. NULL if the rest is to be copied. */
static const char *next_loan(struct plait_transfer *transfer, size_t *size)
{
    struct plait_peer *peer = transfer->peer;
    size_t left = (size_t)(transfer->to_move - transfer->moved), stripe = peer->endpoint->stripe;
    const char *run = plait_view_run(&transfer->view);
    if (run) {
        *size = left;
        return run + transfer->moved;
    }
    if (!peer->packed && stripe) {
        peer->packed_size = left < stripe ? left : stripe;
        peer->packed = malloc(peer->packed_size);
        if (peer->packed)
            plait_view_pack(&transfer->view, transfer->moved, peer->packed,
                            (int64_t)peer->packed_size);
    }
    *size = peer->packed_size;
    return peer->packed;
}

static bool is_shown(const struct plait_transfer *transfer)
{
    size_t least = transfer->peer->endpoint->least_shown;
    return least && (size_t)transfer->to_move >= least && plait_view_run(&transfer->view);
}

static bool lend_data(struct plait_transfer *transfer, bool *busy)
{
    struct plait_peer *peer = transfer->peer;
    const bool shows = is_shown(transfer);
    const struct plait_key header = {transfer->token, shows ? (uintptr_t)transfer : 0};
    while (transfer->moved < transfer->to_move) {
        size_t size;
        const char *loan = next_loan(transfer, &size);
        if (!loan)
            return send_data(transfer, PLAIT_ID_DATA, busy);
        size_t sent = (shows ? peer->transport->show : peer->transport->lend)(
            peer->endpoint, PLAIT_ID_DATA, header, loan, size);
        if (!sent)
            return false;
        free(peer->packed);
        peer->packed = NULL;
        transfer->moved += (int64_t)sent;
        *busy = true;
    }
    return true;
}

static bool push_streams(struct plait_peer *peer, bool *busy)
{
    while (!plait_list_is_empty(&peer->streams)) {
        struct plait_transfer *transfer = plait_transfer_at(peer->streams.next);
        if (!(peer->transport->lend ? lend_data(transfer, busy)
                                    : send_data(transfer, PLAIT_ID_DATA, busy)))
            return false;
        plait_list_remove(&transfer->entry.link);
        if (is_shown(transfer) && transfer->token)
            plait_list_append(&peer->waiting, &transfer->entry.link);
        else
            plait_transfer_finish(transfer);
    }
    return true;
}

bool plait_protocol_push(struct plait_task *task)
{
    struct plait_peer *peer = plait_container_of(task, struct plait_peer, push);
    bool busy = false;
    bool in_order = push_notes(peer, &busy) && push_sends(peer, &busy);
    peer->direct_limit = in_order && !plait_send_meter ? peer->short_limit : -1;
    if (!in_order || !push_streams(peer, &busy))
        plait_progress_defer(task);
    return busy;
}

void plait_transfer_send(struct plait_transfer *transfer, struct plait_peer *peer,
                         struct plait_key envelope)
{
    transfer->entry.key = envelope;
    transfer->total = transfer->to_move = transfer->room;
    transfer->moved = 0;
    transfer->token = 0;
    transfer->peer = peer;
    transfer->pin = NULL;
    if (plait_unlikely(peer->error)) {
        plait_transfer_fail(transfer, peer);
        return;
    }
    if (plait_unlikely(plait_send_meter))
        plait_send_meter(peer->name, envelope.high % PLAIT_CHANNEL_COUNT, transfer->total);
    if (plait_unlikely(plait_inspector))
        plait_inspector->send(transfer);
    transfer->stage = PLAIT_STAGE_QUEUED;
    plait_list_append(&peer->sends, &transfer->entry.link);
    if (plait_unlikely(peer->rdma))
        plait_rdma_expose(transfer);
    plait_protocol_push(&peer->push);
    if (peer->push.queued)
        queue_push(peer);
}

static void finish_cancelled(struct plait_transfer *transfer)
{
    plait_list_remove(&transfer->entry.link);
    plait_rdma_withdraw(transfer);
    transfer->cancelled = true;
    plait_transfer_finish(transfer);
}

void plait_transfer_cancel_send(struct plait_transfer *transfer)
{
    if (transfer->stage == PLAIT_STAGE_QUEUED)
        finish_cancelled(transfer);
    else if (transfer->stage == PLAIT_STAGE_ANNOUNCED)
        plait_protocol_note(transfer->peer, PLAIT_ID_CANCEL, transfer->entry.key,
                            (uintptr_t)transfer);
}

/* A failed peer's transfers have ended, so the tokens in its late messages name nothing. */

bool plait_on_clear(struct plait_peer *peer, struct plait_key header, const void *payload,
                    size_t size)
{
    (void)size;
    if (peer->error)
        return false;
    struct plait_transfer *transfer = (struct plait_transfer *)(uintptr_t)header.high;
    transfer->token = header.low;
    /* The receiver has all that was shown, but the transport must still be asked until it says so.
     * With no token left, the send ends then. */
    if (transfer->stage == PLAIT_STAGE_STREAMING && transfer->moved < transfer->to_move) {
        queue_push(peer);
        return false;
    }
    transfer->to_move = (int64_t)word_of(payload);
    plait_list_remove(&transfer->entry.link);
    plait_rdma_withdraw(transfer);
    if (transfer->to_move == 0) {
        plait_loan_was_taken(peer);
        return plait_transfer_finish(transfer);
    }
    transfer->stage = PLAIT_STAGE_STREAMING;
    plait_list_append(&peer->streams, &transfer->entry.link);
    queue_push(peer);
    return false;
}

bool plait_on_cancelled(struct plait_peer *peer, struct plait_key header, const void *payload,
                        size_t size)
{
    (void)header, (void)size;
    if (!peer->error)
        finish_cancelled((struct plait_transfer *)(uintptr_t)word_of(payload));
    return false;
}

bool plait_on_credit(struct plait_peer *peer, struct plait_key header, const void *payload,
                     size_t size)
{
    (void)header, (void)size;
    peer->credit += (int64_t)word_of(payload);
    return false;
}
