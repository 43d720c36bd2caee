/* The cards that ranks have published, and who waits for one that has not come yet. */
#ifndef PLAIT_RUNTIME_DAEMON_CARDS_H
#define PLAIT_RUNTIME_DAEMON_CARDS_H

#include "base/name.h"
#include "base/table.h"

struct plait_card {
    struct plait_name name;
    const void *bytes;
    size_t size;
};

struct plait_cards {
    struct plait_table table;
    void (*deliver)(void *state, int asker, const struct plait_card *card);
    void *state;
};

/* Set `deliver` and `state` first. */
void plait_cards_init(struct plait_cards *cards);
void plait_cards_release(struct plait_cards *cards);

/* Delivers the card now or when it comes. True if it is missing and nobody has asked before. */
bool plait_cards_ask(struct plait_cards *cards, struct plait_name name, int asker);

void plait_cards_put(struct plait_cards *cards, const struct plait_card *card);

#endif
