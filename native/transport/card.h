/* A card is what a rank tells its job about its transports. The transport between two ranks is a
 * pure function of their two cards, so both choose alike. */
#ifndef PLAIT_TRANSPORT_CARD_H
#define PLAIT_TRANSPORT_CARD_H

#include "transport/registry.h"

enum { PLAIT_CARD_ROOM = 1024 };

struct plait_card_entry {
    const char *name;
    int priority;
    const void *address;
    size_t address_size;
};

/* It points into the bytes that it was read from. */
struct plait_card {
    struct plait_place place;
    const char *host_name;
    const char *absent; /* why the rank lacks the transports that it does */
    int count;
    struct plait_card_entry entries[PLAIT_TRANSPORT_LIMIT];
};

struct plait_choice {
    const struct plait_transport *transport; /* NULL if none joins the two */
    struct plait_side peer;
    char reasons[768]; /* for each transport; they name no rank or host */
};

/* Leaves the place out, which the launcher knows. Returns the size, or 0 if it does not fit. */
size_t plait_card_write(const struct plait_card *card, unsigned char bytes[PLAIT_CARD_ROOM]);

/* False if the bytes are no card. Leaves `card->place` alone. */
bool plait_card_read(const unsigned char *bytes, size_t size, struct plait_card *card);

const struct plait_card_entry *plait_card_find(const struct plait_card *card, const char *name);

/* Of the transports that both have and that join them, the one whose lower priority is highest.
 * `loaded` is where modules are found. */
void plait_card_choose(const struct plait_transport_set *loaded, const struct plait_card *self,
                       const struct plait_card *peer, struct plait_choice *out);

/* Lists why the transports that both have, other than self, do not join them. */
void plait_card_list_obstacles(const struct plait_transport_set *loaded, const struct plait_card *a,
                               const struct plait_card *b, char *text, size_t room);

/* Writes "rank 3 on host b has self, shm (tcp is left out by btl=^tcp)". */
void plait_card_describe(const struct plait_card *card, char *text, size_t room);

#endif
