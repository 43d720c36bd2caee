#include "p2p/settle.h"

#include "p2p/match.h"

struct search {
    const struct plait_comm *comm;
    unsigned channels;
    bool cancels, found;
};

static void search_list(struct plait_list *transfers, struct search *search)
{
    plait_list_each (link, transfers) {
        struct plait_transfer *transfer = plait_transfer_at(link);
        if (!plait_envelope_is_on(transfer->entry.key, search->comm, search->channels))
            continue;
        search->found = true;
        if (search->cancels)
            plait_transfer_cancel_send(transfer);
    }
}

static void search_peer(struct plait_peer *peer, void *search)
{
    search_list(&peer->sends, search);
    search_list(&peer->streams, search);
    search_list(&peer->waiting, search);
}

void plait_settle_cancel_sends(const struct plait_comm *comm, unsigned channels)
{
    plait_peers_each(search_peer, &(struct search){comm, channels, .cancels = true});
}

bool plait_settle_is_moving(const struct plait_comm *comm, unsigned channels)
{
    struct search search = {comm, channels, .cancels = false};
    plait_peers_each(search_peer, &search);
    return search.found;
}

static void cancel_if_on(struct plait_entry *entry, void *comm)
{
    if (plait_envelope_is_on(entry->key, comm, 1U << PLAIT_CHANNEL_USER))
        plait_transfer_cancel_recv(plait_container_of(entry, struct plait_transfer, entry));
}

void plait_settle_clear(const struct plait_comm *comm)
{
    struct plait_matching *matching = plait_matching_of(comm->peers);
    plait_match_hash_fresh(matching);
    plait_table_each(&matching->posted, cancel_if_on, (void *)comm);
    plait_list_each (link, &matching->arrivals) {
        struct plait_message *message = plait_container_of(link, struct plait_message, arrival);
        /* One that was only announced stays for its sender to cancel. */
        if (!plait_envelope_is_on(plait_message_envelope(message), comm, ~0U) ||
            message->offer.token)
            continue;
        plait_protocol_owe(message->peer, message->offer.bytes);
        plait_message_drop(message);
    }
}
