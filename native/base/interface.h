/* This host's network addresses, chosen by interface name or subnet. */
#ifndef PLAIT_BASE_INTERFACE_H
#define PLAIT_BASE_INTERFACE_H

#include <net/if.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/socket.h>

#include "base/param.h"

enum {
    PLAIT_INTERFACE_LIMIT = 16, /* addresses in a list; those past it are left out */
    PLAIT_ADDRESS_TEXT = 46,    /* room for an address as text */
};

/* Only bytes, so it can be sent as it is. */
struct plait_address {
    uint8_t version;   /* 4 or 6 */
    uint8_t prefix;    /* bits that name the subnet */
    uint8_t bytes[16]; /* in network order; for version 4 the first four, then zeros */
};

/* One address of an interface, which may have several. */
struct plait_interface {
    char name[IF_NAMESIZE];
    struct plait_address address;
};

struct plait_interfaces {
    int count;
    struct plait_interface members[PLAIT_INTERFACE_LIMIT];
};

/* The addresses of the interfaces that are up and have a link, as two parameters leave them. Each
 * is a list of names and subnets, such as "eth0,10.2.0.0/16,fd00::/8"; if both are set,
 * the one from the higher source counts.
 * Version 4 comes before 6, and loopback last. Link-local IPv6 addresses are left out. Fails,
 * saying what the host has, if nothing is left. */
int plait_interfaces_list(enum plait_param include, enum plait_param exclude,
                          struct plait_interfaces *out);

/* Reads "ADDRESS" or "ADDRESS/BITS". */
bool plait_address_parse(const char *text, struct plait_address *out);

/* Writes it without its prefix, and returns `text`. */
const char *plait_address_format(const struct plait_address *address,
                                 char text[PLAIT_ADDRESS_TEXT]);

bool plait_address_equal(const struct plait_address *a, const struct plait_address *b);
bool plait_address_is_within(const struct plait_address *address,
                             const struct plait_address *subnet);
bool plait_address_is_loopback(const struct plait_address *address);

/* For bind and connect. Returns the length. */
socklen_t plait_address_to_socket(const struct plait_address *address, int port,
                                  struct sockaddr_storage *out);

/* False if it is of neither version. The prefix is the whole address. */
bool plait_address_from_socket(const struct sockaddr *socket, struct plait_address *out);

#endif
