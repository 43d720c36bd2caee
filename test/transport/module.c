/* The smallest transport module: one short message at a time, from a rank to itself. Like some
 * network libraries, it seizes signals as it loads. */
#include <signal.h>
#include <stdio.h>

#include "transport/transport.h"

#ifndef MISSING_BYTES
#define MISSING_BYTES 0
#endif

enum { ROOM = 64 };

static const struct plait_transport_host *engine;
static struct plait_endpoint endpoint = {
    .eager_limit = ROOM, .least_fragment = ROOM, .largest_fragment = ROOM};
static struct {
    bool full;
    unsigned id;
    struct plait_key header;
    size_t size;
    uint64_t payload[ROOM / sizeof(uint64_t)];
} slot;
static int carried;

static void on_signal(int number)
{
    (void)number;
}

__attribute__((constructor)) static void seize_signals(void)
{
    if (signal(SIGUSR1, on_signal) != SIG_ERR && signal(SIGUSR2, on_signal) != SIG_ERR &&
        signal(SIGTERM, SIG_IGN) != SIG_ERR)
        puts("tiny has seized the signals");
}

static bool tiny_reaches(const struct plait_side *self, const struct plait_side *peer,
                         const char **why)
{
    *why = "it is for one process";
    return plait_name_equal(self->place.name, peer->place.name);
}

static int tiny_open(const struct plait_transport_host *host)
{
    engine = host;
    return 0;
}

static void tiny_close(void)
{
    printf("tiny carried %d message\n", carried);
}

static int tiny_connect(const struct plait_side *peer, struct plait_endpoint **out)
{
    (void)peer;
    *out = &endpoint;
    return 0;
}

static void tiny_disconnect(struct plait_endpoint *unused)
{
    (void)unused;
}

static void *tiny_reserve(struct plait_endpoint *unused, size_t size)
{
    (void)unused, (void)size;
    return slot.full ? NULL : slot.payload;
}

static void tiny_commit(struct plait_endpoint *unused, unsigned id, struct plait_key header,
                        size_t size)
{
    (void)unused;
    slot.full = true;
    slot.id = id;
    slot.header = header;
    slot.size = size;
}

static bool tiny_poll(void)
{
    if (!slot.full)
        return false;
    engine->handlers[slot.id](endpoint.peer, slot.header, slot.payload, slot.size);
    slot.full = false;
    carried++;
    return true;
}

static bool tiny_arm(void)
{
    return !slot.full;
}

const struct plait_transport plait_transport_tiny = {
    .size = sizeof(struct plait_transport) - MISSING_BYTES,
    .name = "tiny",
    .summary = "a test's module",
    .priority = 2000,
    .reaches = tiny_reaches,
    .open = tiny_open,
    .close = tiny_close,
    .connect = tiny_connect,
    .disconnect = tiny_disconnect,
    .reserve = tiny_reserve,
    .commit = tiny_commit,
    .poll = tiny_poll,
    .arm = tiny_arm,
};
