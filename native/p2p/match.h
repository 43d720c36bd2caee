/* Posted receives and unexpected messages, each hashed by envelope. A wildcard is part of the key,
 * so a message looks under at most four keys, and only under those of patterns that are in use. */
#ifndef PLAIT_P2P_MATCH_H
#define PLAIT_P2P_MATCH_H

#include "p2p/transfer.h"

enum {
    PLAIT_PATTERN_EXACT,
    PLAIT_PATTERN_ANY_SOURCE,
    PLAIT_PATTERN_ANY_TAG,
    PLAIT_PATTERN_COUNT = 4,
};

/* A message that came before its receive. */
struct plait_message {
    struct plait_object object; /* registered only by a matched probe */
    struct plait_entry entries[PLAIT_PATTERN_COUNT];
    struct plait_list arrival;
    unsigned patterns; /* a bit for each entry that is in the table */
    struct plait_peer *peer;
    struct plait_comm *comm; /* after a matched probe */
    struct plait_offer offer;
    int64_t arrived; /* bytes of `data` so far */
    _Alignas(16) char data[];
};

struct plait_matching {
    struct plait_table posted, unexpected;
    size_t wildcards;                              /* posted receives that have one */
    size_t posted_by_pattern[PLAIT_PATTERN_COUNT]; /* of those */
    uint64_t next_order;
    bool some_peer_failed;
    struct plait_list arrivals;
    unsigned patterns; /* a bit for each that unexpected messages are filed under */
};

extern struct plait_matching plait_matching;

int plait_match_start(void);
void plait_match_stop(void);

/* A message with room for its eager data, filed under `envelope`. It ends the job if there is no
 * memory: there is no call to return an error from. */
struct plait_message *plait_message_file(struct plait_peer *peer, struct plait_key envelope,
                                         struct plait_offer offer);
void plait_message_unfile(struct plait_message *message);
void plait_message_free(struct plait_message *message);

/* The announced message with this token, if it is still unmatched. */
struct plait_message *plait_message_find_announced(const struct plait_peer *peer,
                                                   struct plait_key envelope, uint64_t token);

struct plait_message *plait_match_find_unexpected(struct plait_key wanted);
struct plait_transfer *plait_match_find_among_wildcards(struct plait_key envelope);

PLAIT_INLINE struct plait_key plait_message_envelope(const struct plait_message *message)
{
    return message->entries[PLAIT_PATTERN_EXACT].key;
}

PLAIT_INLINE unsigned plait_match_pattern(struct plait_key wanted)
{
    return (plait_envelope_source(wanted) < 0 ? PLAIT_PATTERN_ANY_SOURCE : 0) |
           (plait_envelope_tag(wanted) < 0 ? PLAIT_PATTERN_ANY_TAG : 0);
}

PLAIT_INLINE bool plait_match_has_wildcard(struct plait_key wanted)
{
    return wanted.low & (UINT64_C(1) << 63 | UINT64_C(1) << 31);
}

/* The oldest unexpected message that a receive would take, or NULL. */
PLAIT_INLINE struct plait_message *plait_match_message(struct plait_key wanted)
{
    return plait_matching.unexpected.count ? plait_match_find_unexpected(wanted) : NULL;
}

PLAIT_INLINE void plait_match_post(struct plait_transfer *transfer)
{
    transfer->stage = PLAIT_STAGE_POSTED;
    transfer->order = plait_matching.next_order++;
    if (plait_unlikely(plait_match_has_wildcard(transfer->entry.key))) {
        plait_matching.wildcards++;
        plait_matching.posted_by_pattern[plait_match_pattern(transfer->entry.key)]++;
    }
    plait_table_add(&plait_matching.posted, &transfer->entry);
}

PLAIT_INLINE void plait_match_unpost(struct plait_transfer *transfer)
{
    if (plait_match_has_wildcard(transfer->entry.key)) {
        plait_matching.wildcards--;
        plait_matching.posted_by_pattern[plait_match_pattern(transfer->entry.key)]--;
    }
    plait_table_remove(&plait_matching.posted, &transfer->entry);
}

/* Takes the oldest posted receive that fits a message, and gives it the message's envelope. */
PLAIT_INLINE struct plait_transfer *plait_match_take_receive(struct plait_key envelope)
{
    if (plait_unlikely(plait_matching.wildcards)) {
        struct plait_transfer *transfer = plait_match_find_among_wildcards(envelope);
        if (transfer) {
            plait_match_unpost(transfer);
            transfer->entry.key = envelope;
        }
        return transfer;
    }
    struct plait_entry *entry = plait_table_find(&plait_matching.posted, envelope);
    if (plait_unlikely(!entry))
        return NULL;
    plait_table_remove(&plait_matching.posted, entry);
    return plait_container_of(entry, struct plait_transfer, entry);
}

#endif
