#include "p2p/failure.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "comm/comm.h"
#include "p2p/match.h"
#include "p2p/service.h"

enum { REPORT_NS = 1000000000 };

static void (*service_hears)(struct plait_peer *peer);

void plait_service_on_failure(void (*hear)(struct plait_peer *peer))
{
    service_hears = hear;
}

void plait_transfer_fail(struct plait_transfer *transfer, struct plait_peer *peer)
{
    transfer->peer = peer;
    transfer->error = peer->error;
    transfer->total = 0;
    plait_transfer_finish(transfer);
}

int plait_transfer_describe(const struct plait_transfer *transfer)
{
    struct plait_key envelope = transfer->entry.key;
    if (transfer->error != PLAIT_ERR_TRUNCATE) {
        struct plait_peer *peer = transfer->peer;
        peer->reported = true;
        return plait_fail(transfer->error, "rank %d of the job cannot be reached: %s",
                          (int)peer->name.rank, peer->fault ? peer->fault : "no memory");
    }
    if (envelope.high % PLAIT_CHANNEL_COUNT != PLAIT_CHANNEL_USER)
        return plait_fail(PLAIT_ERR_TRUNCATE,
                          "rank %d sent %" PRId64 " bytes where this rank expects %" PRId64
                          "; all ranks must give counts and datatypes that agree",
                          plait_envelope_source(envelope), transfer->total, transfer->room);
    return plait_fail(PLAIT_ERR_TRUNCATE,
                      "the message from rank %d with tag %d has %" PRId64
                      " bytes, but count is %" PRId64 ", which is room for %" PRId64,
                      plait_envelope_source(envelope), plait_envelope_tag(envelope),
                      transfer->total, transfer->view.count, transfer->room);
}

static void fail_list(struct plait_list *transfers, struct plait_peer *peer)
{
    while (!plait_list_is_empty(transfers)) {
        struct plait_list *link = transfers->next;
        plait_list_remove(link);
        plait_transfer_fail(plait_transfer_at(link), peer);
    }
}

static void fail_if_from(struct plait_entry *entry, void *state)
{
    struct plait_peer *peer = state;
    struct plait_transfer *transfer = plait_container_of(entry, struct plait_transfer, entry);
    int source = plait_envelope_source(entry->key);
    if (source < 0 || !plait_name_equal(plait_group_name(transfer->group, source), peer->name))
        return;
    plait_match_unpost(transfer);
    plait_transfer_fail(transfer, peer);
}

/* A send that counts as done may have been lost, so that ranks wait for ever on its receiver. Only
 * a program that has been told can be left to deal with that. */
static bool await_report(struct plait_task *task)
{
    struct plait_peer *peer = plait_container_of(task, struct plait_peer, push);
    if (peer->reported)
        return false;
    if (plait_clock_now() >= peer->report_by) {
        plait_error_describe(peer->error, "%s", peer->fault ? peer->fault : "no memory");
        plait_peer_end_job("lost a peer");
    }
    plait_progress_defer(task);
    return false;
}

static bool end_transfers(struct plait_task *task)
{
    struct plait_peer *peer = plait_container_of(task, struct plait_peer, push);
    plait_protocol_drop_notes(peer);
    fail_list(&peer->sends, peer);
    fail_list(&peer->streams, peer);
    fail_list(&peer->waiting, peer);
    if (service_hears)
        service_hears(peer);
    plait_match_hash_fresh();
    plait_table_each(&plait_matching.posted, fail_if_from, peer);
    peer->report_by = plait_clock_now() + REPORT_NS;
    task->run = await_report;
    plait_progress_defer(task);
    return true;
}

void plait_peer_fail(struct plait_peer *peer, int error)
{
    if (peer->error)
        return;
    peer->error = error;
    peer->fault = strdup(plait_error_text());
    peer->direct_limit = -1;
    peer->filling_transfer = NULL;
    peer->filling_message = NULL;
    plait_matching.some_peer_failed = true;
    peer->push.run = end_transfers;
    plait_progress_defer(&peer->push);
    plait_progress_wake();
}
