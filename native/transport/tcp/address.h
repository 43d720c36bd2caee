/* What a rank publishes so that others can call it, and which of its addresses to try. */
#ifndef PLAIT_TRANSPORT_TCP_ADDRESS_H
#define PLAIT_TRANSPORT_TCP_ADDRESS_H

#include "base/interface.h"
#include "transport/transport.h"

enum { PLAIT_TCP_SECRET = 16 };

/* Only bytes, like all that is published. */
struct plait_tcp_port {
    struct plait_address address;
    uint8_t number[2]; /* the high byte first */
};

struct plait_tcp_address {
    uint8_t secret[PLAIT_TCP_SECRET];
    uint8_t count;
    struct plait_tcp_port ports[PLAIT_INTERFACE_LIMIT];
};

struct plait_tcp_route {
    struct plait_tcp_port to;
    int from;   /* the local interface on the same subnet, or -1 */
    bool spare; /* tried only if the others are slow to answer, and never striped over */
};

struct plait_tcp_routes {
    int count;
    struct plait_tcp_route members[PLAIT_INTERFACE_LIMIT];
};

static inline int plait_tcp_port_number(const struct plait_tcp_port *port)
{
    return port->number[0] << 8 | port->number[1];
}

/* How much of it is in use. */
size_t plait_tcp_address_size(const struct plait_tcp_address *address);

/* False if what the side has published is no such address. */
bool plait_tcp_address_read(const struct plait_side *side, struct plait_tcp_address *out);

bool plait_tcp_reaches(const struct plait_side *self, const struct plait_side *peer,
                       const char **why);

/* One route for each of the fastest interfaces that share a subnet with the peer, and spares for
 * its other addresses. `speeds` are those of `own`, in any unit. */
void plait_tcp_routes_find(const struct plait_interfaces *own, const int *speeds,
                           const struct plait_tcp_address *peer, bool same_host,
                           struct plait_tcp_routes *out);

#endif
