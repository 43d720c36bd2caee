/* Opens this rank's transports, publishes its card, and chooses the transport for each peer. */
#ifndef PLAIT_P2P_SELECTION_H
#define PLAIT_P2P_SELECTION_H

#include "transport/card.h"

/* The way to one peer. */
struct plait_route {
    const struct plait_transport *transport;
    struct plait_endpoint *endpoint;
    unsigned strand;
};

int plait_selection_start(const struct plait_transport_host *given);

/* Whether all the transports that this rank may use in its job have strands. */
bool plait_selection_has_strands(void);
int plait_selection_start_strand(unsigned strand);

/* Lets each open transport send what it still holds. */
int plait_selection_finish(void);

/* One round of each open transport's `pause`. */
int plait_selection_pause(bool *done);

void plait_selection_stop(void);

/* Waits for the peer's card, unless the job is on one host and shm outranks the networks. */
int plait_selection_connect(struct plait_name name, unsigned strand, struct plait_route *route);

/* Whether `btl` leaves the transport of that name. */
bool plait_selection_allows(const char *name);

/* Whether this rank would use a network even for a guest on its own host. */
bool plait_selection_needs_network(void);

/* Opens the transports that guests need, and writes this rank's card for them. */
int plait_selection_invite(bool network, unsigned char bytes[PLAIT_CARD_ROOM], size_t *size);

int plait_selection_connect_guest(const struct plait_card *card, uint64_t pairing,
                                  struct plait_route *route);

#endif
