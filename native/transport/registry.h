/* Which transports there are, and which one carries the traffic to a peer. */
#ifndef PLAIT_TRANSPORT_REGISTRY_H
#define PLAIT_TRANSPORT_REGISTRY_H

#include "transport/transport.h"

#define PLAIT_TRANSPORT_LIMIT 16

/* The transports that the `btl` parameter leaves, and why it does not leave the others. */
struct plait_transport_set {
    int count;
    const struct plait_transport *members[PLAIT_TRANSPORT_LIMIT];
    char absent[256];
};

struct plait_transport_choice {
    int index; /* in the set, or -1 if none reaches the peer */
    char reasons[512];
};

/* The transports that are linked in, by index from 0; NULL after the last. */
const struct plait_transport *plait_transport_builtin(int index);

/* Reads a list as the `btl` parameter takes it, and opens the modules that it names. */
int plait_transport_select(const char *list, struct plait_transport_set *out);

/* A pure function of the two places, so both sides choose alike. */
void plait_transport_choose(const struct plait_transport_set *set, const struct plait_place *self,
                            const struct plait_place *peer, struct plait_transport_choice *out);

#endif
