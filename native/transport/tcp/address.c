#include "transport/tcp/address.h"

#include <string.h>

size_t plait_tcp_address_size(const struct plait_tcp_address *address)
{
    return offsetof(struct plait_tcp_address, ports) + address->count * sizeof *address->ports;
}

bool plait_tcp_address_read(const struct plait_side *side, struct plait_tcp_address *out)
{
    struct plait_tcp_address address = {0};
    if (!side->address_size || side->address_size > sizeof address)
        return false;
    memcpy(&address, side->address, side->address_size);
    if (plait_tcp_address_size(&address) != side->address_size)
        return false;
    *out = address;
    return true;
}

/* Between hosts, loopback leads nowhere, nor does an address that both have: a container bridge. */
static bool leads_to_peer(const struct plait_address *own, const struct plait_address *peer,
                          bool same_host)
{
    return own->version == peer->version &&
           (same_host || !(plait_address_is_loopback(own) || plait_address_is_loopback(peer) ||
                           plait_address_equal(own, peer)));
}

/* Whether `to` has an address that is not also `from`'s, and that `from` can call. */
static bool can_call(const struct plait_tcp_address *from, const struct plait_tcp_address *to,
                     bool same_host)
{
    for (int j = 0; j < to->count; j++) {
        bool leads = false, shared = false;
        for (int i = 0; i < from->count; i++) {
            leads |= leads_to_peer(&from->ports[i].address, &to->ports[j].address, same_host);
            shared |= plait_address_equal(&from->ports[i].address, &to->ports[j].address);
        }
        if (leads && (same_host || !shared))
            return true;
    }
    return false;
}

bool plait_tcp_reaches(const struct plait_side *self, const struct plait_side *peer,
                       const char **why)
{
    struct plait_tcp_address a, b;
    bool same_host = self->place.host == peer->place.host;
    if (plait_name_equal(self->place.name, peer->place.name))
        *why = "the peer is this process";
    else if (!plait_tcp_address_read(self, &a) || !plait_tcp_address_read(peer, &b))
        *why = "a rank has published no address";
    else if (!can_call(&a, &b, same_host) || !can_call(&b, &a, same_host))
        *why = "they have no IP version in common, leaving aside loopback and addresses that two "
               "hosts share; see btl_tcp_if_include";
    else {
        *why = "both have an address of one IP version";
        return true;
    }
    return false;
}

static bool add_route(const struct plait_interfaces *own, const struct plait_tcp_port *to,
                      bool same_host, struct plait_tcp_routes *routes)
{
    struct plait_tcp_route route = {.to = *to, .from = -1, .spare = true};
    bool leads = false;
    for (int i = own->count - 1; i >= 0; i--) {
        const struct plait_address *from = &own->members[i].address;
        if (!same_host && plait_address_equal(from, &to->address))
            return false;
        if (!leads_to_peer(from, &to->address, same_host))
            continue;
        leads = true;
        if (plait_address_is_within(&to->address, from))
            route.from = i;
    }
    if (leads)
        routes->members[routes->count++] = route;
    return leads;
}

static bool is_taken(const struct plait_interfaces *own, const struct plait_tcp_routes *routes,
                     int from)
{
    for (int i = 0; i < routes->count; i++)
        if (!routes->members[i].spare &&
            strcmp(own->members[routes->members[i].from].name, own->members[from].name) == 0)
            return true;
    return false;
}

void plait_tcp_routes_find(const struct plait_interfaces *own, const int *speeds,
                           const struct plait_tcp_address *peer, bool same_host,
                           struct plait_tcp_routes *out)
{
    out->count = 0;
    int fastest = 0, best = 0;
    for (int i = 0; i < peer->count; i++) {
        if (!add_route(own, &peer->ports[i], same_host, out))
            continue;
        const struct plait_tcp_route *route = &out->members[out->count - 1];
        if (route->from >= 0 && speeds[route->from] > fastest)
            fastest = speeds[route->from];
        if (plait_address_is_loopback(&route->to.address) &&
            !plait_address_is_loopback(&out->members[best].to.address))
            best = out->count - 1;
    }
    /* Within a host every address leads through loopback, so that there is nothing to stripe. */
    for (int i = 0; i < out->count; i++) {
        int from = out->members[i].from;
        if (from >= 0 && (same_host ? i == best : speeds[from] == fastest) &&
            !is_taken(own, out, from))
            out->members[i].spare = false;
    }
}
