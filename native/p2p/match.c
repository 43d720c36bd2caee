#include "p2p/match.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/trace.h"
#include "comm/comm.h"
#include "runtime/client/client.h"

/* Messages with up to this much data share one size, and some are kept for reuse. */
enum { SHORT_MESSAGE = 64, SPARE_LIMIT = 1024 };

struct plait_matching plait_matchings[PLAIT_STRAND_LIMIT];

static struct plait_key key_for(struct plait_key envelope, unsigned pattern)
{
    int source = plait_envelope_source(envelope), tag = plait_envelope_tag(envelope);
    return plait_envelope(envelope.high,
                          pattern & PLAIT_PATTERN_ANY_SOURCE ? PLAIT_ANY_SOURCE : source,
                          pattern & PLAIT_PATTERN_ANY_TAG ? PLAIT_ANY_TAG : tag);
}

static unsigned pattern_of(struct plait_key wanted)
{
    return (plait_envelope_source(wanted) < 0 ? PLAIT_PATTERN_ANY_SOURCE : 0) |
           (plait_envelope_tag(wanted) < 0 ? PLAIT_PATTERN_ANY_TAG : 0);
}

void plait_match_hash_fresh(struct plait_matching *matching)
{
    plait_list_each (link, &matching->fresh) {
        struct plait_transfer *transfer = plait_transfer_at(link);
        transfer->order = matching->next_order++;
        matching->posted_by_pattern[pattern_of(transfer->entry.key)]++;
        plait_table_add(&matching->posted, &transfer->entry);
    }
    plait_list_init(&matching->fresh);
}

void plait_match_unpost(struct plait_transfer *transfer)
{
    struct plait_matching *matching = plait_matching_of(transfer->group);
    if (!plait_list_is_empty(&matching->fresh))
        plait_match_hash_fresh(matching);
    matching->posted_by_pattern[pattern_of(transfer->entry.key)]--;
    plait_table_remove(&matching->posted, &transfer->entry);
}

static struct plait_transfer *find_hashed(struct plait_matching *matching,
                                          struct plait_key envelope)
{
    struct plait_transfer *oldest = NULL;
    for (unsigned pattern = 0; pattern < PLAIT_PATTERN_COUNT; pattern++) {
        if (!matching->posted_by_pattern[pattern])
            continue;
        struct plait_entry *entry = plait_table_find(&matching->posted, key_for(envelope, pattern));
        if (!entry)
            continue;
        struct plait_transfer *found = plait_container_of(entry, struct plait_transfer, entry);
        if (!oldest || found->order < oldest->order)
            oldest = found;
    }
    return oldest;
}

static struct plait_transfer *take_first_fresh(struct plait_matching *matching,
                                               struct plait_key envelope)
{
    if (matching->posted.count || plait_list_is_empty(&matching->fresh))
        return NULL;
    struct plait_transfer *first = plait_transfer_at(matching->fresh.next);
    if (!plait_key_equal(first->entry.key, key_for(envelope, pattern_of(first->entry.key))))
        return NULL;
    plait_list_remove(&first->entry.link);
    return first;
}

struct plait_transfer *plait_match_take_receive(struct plait_matching *matching,
                                                struct plait_key envelope)
{
    struct plait_transfer *transfer = take_first_fresh(matching, envelope);
    if (!transfer) {
        plait_match_hash_fresh(matching);
        transfer = find_hashed(matching, envelope);
        if (!transfer)
            return NULL;
        plait_match_unpost(transfer);
    }
    transfer->entry.key = envelope;
    return transfer;
}

static void file_under(struct plait_message *message, unsigned pattern)
{
    struct plait_matching *matching = message->peer->matching;
    /* Only the program's own receives have wildcards. */
    struct plait_key envelope = plait_message_envelope(message);
    if (envelope.high % PLAIT_CHANNEL_COUNT != PLAIT_CHANNEL_USER)
        return;
    message->patterns |= 1U << pattern;
    message->entries[pattern].key = key_for(envelope, pattern);
    plait_table_add(&matching->unexpected, &message->entries[pattern]);
}

static struct plait_message *message_of(struct plait_entry *entry, unsigned pattern)
{
    return plait_container_of(entry - pattern, struct plait_message, entries);
}

struct plait_message *plait_match_find_unexpected(struct plait_matching *matching,
                                                  struct plait_key wanted)
{
    unsigned pattern = pattern_of(wanted);
    if (plait_unlikely(!(matching->patterns & 1U << pattern))) {
        matching->patterns |= 1U << pattern;
        plait_list_each (link, &matching->arrivals)
            file_under(plait_container_of(link, struct plait_message, arrival), pattern);
    }
    struct plait_entry *entry = plait_table_find(&matching->unexpected, wanted);
    return entry ? message_of(entry, pattern) : NULL;
}

struct plait_message *plait_message_find_announced(const struct plait_peer *peer,
                                                   struct plait_key envelope, uint64_t token)
{
    struct plait_matching *matching = peer->matching;
    plait_list_each (link, plait_table_bucket(&matching->unexpected, envelope)) {
        struct plait_entry *entry = plait_container_of(link, struct plait_entry, link);
        if (!plait_key_equal(entry->key, envelope))
            continue;
        struct plait_message *message = message_of(entry, PLAIT_PATTERN_EXACT);
        if (message->peer == peer && message->offer.token == token)
            return message;
    }
    return NULL;
}

static size_t data_size(struct plait_offer offer)
{
    return offer.token || offer.bytes < SHORT_MESSAGE ? SHORT_MESSAGE : (size_t)offer.bytes;
}

static struct plait_message *allocate(const struct plait_peer *peer, struct plait_offer offer)
{
    struct plait_matching *matching = peer->matching;
    if (data_size(offer) == SHORT_MESSAGE && matching->spare_count) {
        struct plait_list *link = matching->spares.previous;
        plait_list_remove(link);
        matching->spare_count--;
        return plait_container_of(link, struct plait_message, arrival);
    }
    struct plait_message *message = malloc(sizeof *message + data_size(offer));
    if (!message) {
        plait_error_describe(PLAIT_ERR_NO_MEM,
                             "has no memory for a message of %" PRId64 " bytes from rank %d; post "
                             "receives sooner or lower btl_eager_window",
                             offer.bytes, (int)peer->name.rank);
        plait_client_abort(PLAIT_ERR_NO_MEM, plait_error_text());
    }
    return message;
}

struct plait_message *plait_message_file(struct plait_peer *peer, struct plait_key envelope,
                                         struct plait_offer offer)
{
    struct plait_matching *matching = peer->matching;
    struct plait_message *message = allocate(peer, offer);
    message->peer = peer;
    message->offer = offer;
    message->arrived = 0;
    message->patterns = 1U << PLAIT_PATTERN_EXACT;
    message->entries[PLAIT_PATTERN_EXACT].key = envelope;
    plait_table_add(&matching->unexpected, &message->entries[PLAIT_PATTERN_EXACT]);
    for (unsigned pattern = 1; matching->patterns >> pattern; pattern++)
        if (matching->patterns & 1U << pattern)
            file_under(message, pattern);
    plait_list_append(&matching->arrivals, &message->arrival);
    message->is_traced =
        plait_trace(PLAIT_TRACE_UNEXPECTED, peer->name.rank, envelope, offer.bytes);
    plait_progress_wake(); /* for a probe */
    return message;
}

void plait_message_unfile(struct plait_message *message)
{
    struct plait_matching *matching = message->peer->matching;
    for (unsigned bits = message->patterns; bits; bits &= bits - 1)
        plait_table_remove(&matching->unexpected, &message->entries[__builtin_ctz(bits)]);
    plait_list_remove(&message->arrival);
    if (plait_unlikely(message->is_traced))
        plait_trace(PLAIT_TRACE_CLAIMED, message->peer->name.rank, plait_message_envelope(message),
                    message->offer.bytes);
}

void plait_message_free(struct plait_message *message)
{
    struct plait_matching *matching = message->peer->matching;
    if (data_size(message->offer) != SHORT_MESSAGE || matching->spare_count == SPARE_LIMIT) {
        free(message);
        return;
    }
    plait_list_append(&matching->spares, &message->arrival);
    matching->spare_count++;
}

void plait_message_drop(struct plait_message *message)
{
    if (message->peer->filling_message == message)
        message->peer->filling_message = NULL;
    plait_message_unfile(message);
    plait_message_free(message);
}

int plait_match_start(unsigned strand)
{
    struct plait_matching *matching = &plait_matchings[strand];
    *matching = (struct plait_matching){.patterns = 1U << PLAIT_PATTERN_EXACT};
    plait_list_init(&matching->fresh);
    plait_list_init(&matching->arrivals);
    plait_list_init(&matching->spares);
    int error = plait_table_create(&matching->posted);
    return error ? error : plait_table_create(&matching->unexpected);
}

static void free_all(struct plait_list *messages)
{
    plait_list_each (link, messages)
        free(plait_container_of(link, struct plait_message, arrival));
    plait_list_init(messages);
}

void plait_match_stop(void)
{
    for (unsigned strand = 0; strand < PLAIT_STRAND_LIMIT; strand++) {
        struct plait_matching *matching = &plait_matchings[strand];
        if (!matching->patterns)
            continue; /* never started */
        free_all(&matching->arrivals);
        free_all(&matching->spares);
        matching->spare_count = 0;
        plait_table_destroy(&matching->posted);
        plait_table_destroy(&matching->unexpected);
    }
}
