/* Posted receives and unexpected messages, each hashed by envelope. A wildcard is part of the key,
 * so a message looks under at most four keys, and only under those of patterns that are in use.
 * Messages mostly come in the order of their receives, so those wait in a plain queue, and are
 * hashed only when a message does not fit the first. */
#ifndef PLAIT_P2P_MATCH_H
#define PLAIT_P2P_MATCH_H

#include "base/copy.h"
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
    bool is_traced;    /* a tool heard of its arrival */
    struct plait_peer *peer;
    struct plait_comm *comm; /* after a matched probe */
    struct plait_offer offer;
    int64_t arrived;          /* bytes of `data` so far */
    _Alignas(16) char data[]; /* of an announced message: its struct plait_loan */
};

struct plait_matching {
    /* Posted receives that are not hashed; all are younger than `posted`. */
    alignas(2 * PLAIT_CACHE_LINE) struct plait_list fresh;
    struct plait_table posted, unexpected;
    size_t posted_by_pattern[PLAIT_PATTERN_COUNT];
    uint64_t next_order;
    struct plait_list arrivals;
    unsigned patterns; /* a bit for each that unexpected messages are filed under */
    struct plait_list spares;
    int spare_count;
};

extern PLAIT_PRIVATE struct plait_matching plait_matchings[PLAIT_STRAND_LIMIT];

/* That of the strand which a communicator's group is in. */
PLAIT_INLINE struct plait_matching *plait_matching_of(const struct plait_group *group)
{
    return &plait_matchings[group->object.strand];
}

int plait_match_start(unsigned strand);
void plait_match_stop(void);

/* A message with room for its eager data, filed under `envelope`. It ends the job if there is no
 * memory: there is no call to return an error from. */
struct plait_message *plait_message_file(struct plait_peer *peer, struct plait_key envelope,
                                         struct plait_offer offer);
void plait_message_unfile(struct plait_message *message);
void plait_message_free(struct plait_message *message);

/* Both, for a message that nobody will receive. What is still to come of it is ignored. */
void plait_message_drop(struct plait_message *message);

/* The announced message with this token, if it is still unmatched. */
struct plait_message *plait_message_find_announced(const struct plait_peer *peer,
                                                   struct plait_key envelope, uint64_t token);

struct plait_message *plait_match_find_unexpected(struct plait_matching *matching,
                                                  struct plait_key wanted);

/* Takes the oldest posted receive that fits a message, and gives it the message's envelope. */
struct plait_transfer *plait_match_take_receive(struct plait_matching *matching,
                                                struct plait_key envelope);

void plait_match_unpost(struct plait_transfer *transfer);

/* Moves all fresh receives into `posted`. */
void plait_match_hash_fresh(struct plait_matching *matching);

PLAIT_INLINE struct plait_key plait_message_envelope(const struct plait_message *message)
{
    return message->entries[PLAIT_PATTERN_EXACT].key;
}

/* The oldest unexpected message that a receive would take, or NULL. */
PLAIT_INLINE struct plait_message *plait_match_message(struct plait_matching *matching,
                                                       struct plait_key wanted)
{
    return matching->unexpected.count ? plait_match_find_unexpected(matching, wanted) : NULL;
}

/* `copies` says that its view is plain, and that it does not reduce. */
PLAIT_INLINE void plait_match_post(struct plait_matching *matching, struct plait_transfer *transfer,
                                   bool copies)
{
    int64_t room =
        transfer->room < PLAIT_SHORT_COPY_LIMIT ? transfer->room : PLAIT_SHORT_COPY_LIMIT;
    transfer->short_room = copies ? room : -1;
    transfer->stage = PLAIT_STAGE_POSTED;
    plait_list_append(&matching->fresh, &transfer->entry.link);
}

PLAIT_INLINE bool plait_match_has_receives(const struct plait_matching *matching)
{
    return matching->posted.count || !plait_list_is_empty(&matching->fresh);
}

#endif
