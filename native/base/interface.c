#include "base/interface.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

#include "base/error.h"

enum { LONGEST_WORD = 63 };

static size_t length_of(const struct plait_address *address)
{
    return address->version == 4 ? 4 : 16;
}

static int family_of(const struct plait_address *address)
{
    return address->version == 4 ? AF_INET : AF_INET6;
}

bool plait_address_parse(const char *text, struct plait_address *out)
{
    char bare[PLAIT_ADDRESS_TEXT];
    size_t length = strcspn(text, "/");
    if (length >= sizeof bare)
        return false;
    snprintf(bare, sizeof bare, "%.*s", (int)length, text);
    struct plait_address address = {.version = strchr(bare, ':') ? 6 : 4};
    if (inet_pton(family_of(&address), bare, address.bytes) != 1)
        return false;

    size_t bits = 8 * length_of(&address);
    if (text[length]) {
        const char *digits = text + length + 1;
        size_t count = strspn(digits, "0123456789");
        if (count == 0 || digits[count] || strtoul(digits, NULL, 10) > bits)
            return false;
        bits = strtoul(digits, NULL, 10);
    }
    address.prefix = (uint8_t)bits;
    *out = address;
    return true;
}

const char *plait_address_format(const struct plait_address *address, char text[PLAIT_ADDRESS_TEXT])
{
    inet_ntop(family_of(address), address->bytes, text, PLAIT_ADDRESS_TEXT);
    return text;
}

bool plait_address_equal(const struct plait_address *a, const struct plait_address *b)
{
    return a->version == b->version && memcmp(a->bytes, b->bytes, length_of(a)) == 0;
}

bool plait_address_is_within(const struct plait_address *address,
                             const struct plait_address *subnet)
{
    if (address->version != subnet->version || subnet->prefix > 8 * length_of(subnet))
        return false;
    size_t whole = subnet->prefix / 8, rest = subnet->prefix % 8;
    return memcmp(address->bytes, subnet->bytes, whole) == 0 &&
           (!rest || (address->bytes[whole] ^ subnet->bytes[whole]) >> (8 - rest) == 0);
}

bool plait_address_is_loopback(const struct plait_address *address)
{
    return address->version == 4 ? address->bytes[0] == IN_LOOPBACKNET
                                 : memcmp(address->bytes, &in6addr_loopback, 16) == 0;
}

socklen_t plait_address_to_socket(const struct plait_address *address, int port,
                                  struct sockaddr_storage *out)
{
    struct sockaddr_in four = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    struct sockaddr_in6 six = {.sin6_family = AF_INET6, .sin6_port = four.sin_port};
    memcpy(&four.sin_addr, address->bytes, sizeof four.sin_addr);
    memcpy(&six.sin6_addr, address->bytes, sizeof six.sin6_addr);
    socklen_t length = address->version == 4 ? sizeof four : sizeof six;
    memcpy(out, address->version == 4 ? (void *)&four : (void *)&six, length);
    return length;
}

bool plait_address_from_socket(const struct sockaddr *socket, struct plait_address *out)
{
    if (!socket || (socket->sa_family != AF_INET && socket->sa_family != AF_INET6))
        return false;
    bool four = socket->sa_family == AF_INET;
    size_t offset =
        four ? offsetof(struct sockaddr_in, sin_addr) : offsetof(struct sockaddr_in6, sin6_addr);
    *out = (struct plait_address){.version = four ? 4 : 6, .prefix = four ? 32 : 128};
    memcpy(out->bytes, (const char *)socket + offset, length_of(out));
    return true;
}

static bool read_interface(const struct ifaddrs *entry, struct plait_interface *out)
{
    static const struct plait_address link_local = {6, 10, {0xfe, 0x80}};
    struct plait_address mask;
    if (!plait_address_from_socket(entry->ifa_addr, &out->address) ||
        !plait_address_from_socket(entry->ifa_netmask, &mask) ||
        plait_address_is_within(&out->address, &link_local))
        return false;
    int bits = 0;
    for (size_t i = 0; i < sizeof mask.bytes; i++)
        bits += __builtin_popcount(mask.bytes[i]);
    out->address.prefix = (uint8_t)bits;
    snprintf(out->name, sizeof out->name, "%s", entry->ifa_name);
    return true;
}

static bool has_link(const struct ifaddrs *entry)
{
    return (entry->ifa_flags & IFF_UP) && (entry->ifa_flags & IFF_RUNNING);
}

/* Copies the next word of a list, cut short if need be. False at the end. */
static bool next_word(const char **list, char word[LONGEST_WORD + 1])
{
    static const char separators[] = ", \t";
    *list += strspn(*list, separators);
    size_t length = strcspn(*list, separators);
    snprintf(word, LONGEST_WORD + 1, "%.*s", (int)(length < LONGEST_WORD ? length : LONGEST_WORD),
             *list);
    *list += length;
    return length > 0;
}

/* A name never has a slash, and one that starts as 10.2 does is a mistyped subnet. */
static int check_list(enum plait_param param)
{
    char word[LONGEST_WORD + 1];
    struct plait_address subnet;
    for (const char *list = plait_param_text(param); next_word(&list, word);) {
        bool is_name = strlen(word) < IF_NAMESIZE && !strchr(word, '/') &&
                       word[strspn(word, "0123456789")] != '.';
        if (!is_name && !plait_address_parse(word, &subnet))
            return plait_param_reject(
                param, "\"%s\" is neither an interface, as eth0, nor a subnet, as 10.2.0.0/16",
                word);
    }
    return PLAIT_OK;
}

static bool is_listed(const char *list, const struct plait_interface *interface)
{
    char word[LONGEST_WORD + 1];
    while (next_word(&list, word)) {
        struct plait_address subnet;
        size_t length = strlen(word);
        /* eth0 takes in its aliases, such as eth0:1. */
        if (plait_address_parse(word, &subnet)
                ? plait_address_is_within(&interface->address, &subnet)
                : strncmp(word, interface->name, length) == 0 &&
                      (!interface->name[length] || interface->name[length] == ':'))
            return true;
    }
    return false;
}

static int refuse_empty(const struct ifaddrs *all, enum plait_param param)
{
    char had[400] = "", text[PLAIT_ADDRESS_TEXT];
    struct plait_interface interface;
    for (size_t used = 0; all && used < sizeof had; all = all->ifa_next)
        if (read_interface(all, &interface))
            used +=
                (size_t)snprintf(had + used, sizeof had - used, "%s%s %s/%d%s", used ? ", " : "",
                                 interface.name, plait_address_format(&interface.address, text),
                                 interface.address.prefix, has_link(all) ? "" : " (down)");
    struct utsname host;
    uname(&host);
    if (!*plait_param_text(param))
        return plait_fail(PLAIT_ERR_OTHER, "host %s has no network interface that is up; it has %s",
                          host.nodename, *had ? had : "no address");
    return plait_param_reject(param, "that leaves no working interface on host %s, which has %s",
                              host.nodename, *had ? had : "no address");
}

static int rank_of(const struct plait_address *address)
{
    return 2 * plait_address_is_loopback(address) + (address->version == 6);
}

int plait_interfaces_list(enum plait_param include, enum plait_param exclude,
                          struct plait_interfaces *out)
{
    bool including = *plait_param_text(include);
    if (including && *plait_param_text(exclude)) {
        /* A site's exclusions must not stop a user from naming an interface, nor the reverse. */
        if (plait_param_source(include) == plait_param_source(exclude))
            return plait_param_reject(exclude, "%s is set too; set only one of them",
                                      plait_param_row(include)->name);
        including = plait_param_source(include) > plait_param_source(exclude);
    }
    enum plait_param param = including ? include : exclude;
    int error = check_list(param);
    if (error)
        return error;
    struct ifaddrs *all;
    if (getifaddrs(&all) != 0)
        return plait_fail(PLAIT_ERR_OTHER, "cannot list the network interfaces: %s",
                          strerror(errno));

    struct plait_interfaces kept = {0};
    struct plait_interface interface;
    for (int rank = 0; rank < 4; rank++)
        for (const struct ifaddrs *entry = all; entry; entry = entry->ifa_next)
            if (kept.count < PLAIT_INTERFACE_LIMIT && has_link(entry) &&
                read_interface(entry, &interface) && rank_of(&interface.address) == rank &&
                is_listed(plait_param_text(param), &interface) == including)
                kept.members[kept.count++] = interface;
    if (kept.count)
        *out = kept;
    else
        error = refuse_empty(all, param);
    freeifaddrs(all);
    return error;
}
