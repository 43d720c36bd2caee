/* Subnets, and the routes that are tried between hosts of given addresses.
 * test: engine */
#include "check.h"
#include "transport/tcp/address.h"

static struct plait_address parsed(const char *text)
{
    struct plait_address address;
    CHECK(plait_address_parse(text, &address));
    return address;
}

static bool within(const char *address, const char *subnet)
{
    struct plait_address a = parsed(address), b = parsed(subnet);
    return plait_address_is_within(&a, &b);
}

static void check_subnets(void)
{
    CHECK(within("10.2.0.7", "10.2.0.0/16") && !within("10.3.0.7", "10.2.0.0/16"));
    CHECK(within("10.0.31.1", "10.0.16.9/20") && !within("10.0.32.1", "10.0.16.9/20"));
    CHECK(within("10.0.0.1", "10.0.0.1") && !within("10.0.0.2", "10.0.0.1"));
    CHECK(within("10.0.0.1", "0.0.0.0/0") && !within("::1", "0.0.0.0/0"));
    CHECK(within("fd00::5", "fc00::/7") && !within("fe00::5", "fc00::/7"));
    static const char *const bad[] = {"",           "eth0",
                                      "10.2.0/16",  "10.0.0.0/33",
                                      "10.0.0.0/",  "10.0.0.0/+8",
                                      "::/129",     "10.0.0.0/8/8",
                                      "10.0.0.256", "::/18446744073709551624"};
    for (size_t i = 0; i < plait_countof(bad); i++)
        CHECK(!plait_address_parse(bad[i], &(struct plait_address){0}));
}

struct host {
    struct plait_interfaces interfaces;
    int speeds[PLAIT_INTERFACE_LIMIT];
    struct plait_tcp_address address;
};

/* From words such as eth0=10.1.0.1/24@1000, where the speed may be left out. */
static struct host host_of(const char *words)
{
    struct host host = {0};
    char copy[256], *rest = copy;
    snprintf(copy, sizeof copy, "%s", words);
    for (char *word; (word = strsep(&rest, " "));) {
        int i = host.interfaces.count++;
        snprintf(host.interfaces.members[i].name, IF_NAMESIZE, "%s", strsep(&word, "="));
        host.interfaces.members[i].address = parsed(strsep(&word, "@"));
        host.speeds[i] = word ? (int)strtol(word, NULL, 10) : 0;
        host.address.ports[host.address.count++].address = host.interfaces.members[i].address;
    }
    return host;
}

/* The peer's addresses that are called, with ? after a spare; or "none" if TCP is not chosen. */
static const char *routes(const char *own_words, const char *peer_words, bool same_host)
{
    static char text[256];
    struct host own = host_of(own_words), peer = host_of(peer_words);
    struct plait_side a = {.place = {{1, 0}, 1, 0},
                           .host_name = "a",
                           .address = &own.address,
                           .address_size = plait_tcp_address_size(&own.address)};
    struct plait_side b = {.place = {{1, 1}, same_host ? 1 : 2, 0},
                           .host_name = "b",
                           .address = &peer.address,
                           .address_size = plait_tcp_address_size(&peer.address)};
    const char *why;
    bool reaches = plait_tcp_reaches(&a, &b, &why);
    CHECK_EQUAL(plait_tcp_reaches(&b, &a, &why), reaches);
    if (!reaches)
        return "none";

    struct plait_tcp_routes found;
    plait_tcp_routes_find(&own.interfaces, own.speeds, &peer.address, same_host, &found);
    size_t used = 0;
    text[0] = '\0';
    for (int i = 0; i < found.count; i++)
        used += (size_t)snprintf(
            text + used, sizeof text - used, "%s%s%s", i ? " " : "",
            plait_address_format(&found.members[i].to.address, (char[PLAIT_ADDRESS_TEXT]){0}),
            found.members[i].spare ? "?" : "");
    return text;
}

static void check_routes(void)
{
    const char *first = "e0=10.1.0.1/24 e1=10.2.0.1/24 docker0=172.17.0.1/16 lo=127.0.0.1/8";
    const char *second = "e0=10.1.0.2/24 e1=10.2.0.2/24 docker0=172.17.0.1/16 lo=127.0.0.1/8";
    CHECK_TEXT(routes(first, second, false), "10.1.0.2 10.2.0.2");
    CHECK_TEXT(routes(first, first, true), "10.1.0.1? 10.2.0.1? 172.17.0.1? 127.0.0.1");
    CHECK_TEXT(routes("e0=10.1.0.1/24@1000 e1=10.2.0.1/24@25000", second, false),
               "10.1.0.2? 10.2.0.2 172.17.0.1?");
    CHECK_TEXT(routes("e0=10.1.0.1/24", "e0=10.9.0.2/24", false), "10.9.0.2?");
    CHECK_TEXT(routes("e0=10.1.0.1/24 e0=fd00::1/64", "e0=10.1.0.2/24 e0=fd00::2/64", false),
               "10.1.0.2 fd00::2?");
    CHECK_TEXT(routes("e0=10.1.0.1/24 e1=10.1.0.11/24", "e0=10.1.0.2/24 e1=10.1.0.12/24", false),
               "10.1.0.2 10.1.0.12?");
    CHECK_TEXT(routes("e0=10.1.0.1/24 lo=::1/128", "e0=fd00::2/64 lo=127.0.0.1/8", false), "none");
    CHECK_TEXT(routes("docker0=172.17.0.1/16", second, false), "none");
    CHECK_TEXT(routes("lo=127.0.0.1/8", "lo=127.0.0.1/8", false), "none");
}

int main(void)
{
    check_subnets();
    check_routes();
    return 0;
}
