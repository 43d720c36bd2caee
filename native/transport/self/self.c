/* Messages from a process to itself, through a private buffer that is emptied at each poll. */
#include "transport/self/self.h"

#include <stdalign.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/lock.h"

enum { BUFFER_SIZE = 96 * 1024, FRAGMENT = 16 * 1024, EAGER_LIMIT = 1024 * 1024 };

struct frame {
    struct plait_key header;
    size_t id, size;
    char payload[];
};

static const struct plait_transport_host *engine;

static struct loop {
    alignas(2 * PLAIT_CACHE_LINE) struct plait_endpoint base;
    char *buffer;
    size_t written;
} loops[PLAIT_STRAND_LIMIT];

static size_t frame_size(size_t payload)
{
    return (sizeof(struct frame) + payload + 31) & ~(size_t)31;
}

static struct frame *frame_at(const struct loop *loop, size_t offset)
{
    return (struct frame *)(void *)(loop->buffer + offset);
}

static bool self_reaches(const struct plait_side *self, const struct plait_side *peer,
                         const char **why)
{
    bool same = plait_name_equal(self->place.name, peer->place.name);
    *why = same ? "the peer is this process" : "the peer is another process";
    return same;
}

static int self_open(const struct plait_transport_host *host)
{
    engine = host;
    return PLAIT_OK;
}

static void self_close(void)
{
    engine = NULL;
}

static int self_connect(const struct plait_side *peer, struct plait_endpoint **out)
{
    struct loop *loop = &loops[peer->strand];
    loop->buffer = malloc(BUFFER_SIZE);
    if (!loop->buffer)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory for messages from this rank to itself");
    /* Nothing overlaps within one process, so fragments are as long as the cache likes. */
    loop->base = (struct plait_endpoint){
        .eager_limit = EAGER_LIMIT, .least_fragment = FRAGMENT, .largest_fragment = FRAGMENT};
    *out = &loop->base;
    return PLAIT_OK;
}

static void self_disconnect(struct plait_endpoint *endpoint)
{
    struct loop *loop = (struct loop *)endpoint;
    free(loop->buffer);
    *loop = (struct loop){0};
}

static void *self_reserve(struct plait_endpoint *endpoint, size_t size)
{
    const struct loop *loop = (struct loop *)endpoint;
    bool fits = loop->written + frame_size(size) <= BUFFER_SIZE;
    return fits ? frame_at(loop, loop->written)->payload : NULL;
}

static void self_commit(struct plait_endpoint *endpoint, unsigned id, struct plait_key header,
                        size_t size)
{
    struct loop *loop = (struct loop *)endpoint;
    *frame_at(loop, loop->written) = (struct frame){.header = header, .id = id, .size = size};
    loop->written += frame_size(size);
    engine->wake();
}

static bool poll_strand(unsigned strand)
{
    struct loop *loop = &loops[strand];
    if (!loop->written)
        return false;
    for (size_t delivered = 0; delivered < loop->written;) {
        const struct frame *frame = frame_at(loop, delivered);
        delivered += frame_size(frame->size);
        engine->handlers[frame->id](loop->base.peer, frame->header, frame->payload, frame->size);
    }
    loop->written = 0;
    return true;
}

static bool arm_strand(unsigned strand)
{
    return !loops[strand].written;
}

static bool self_poll(void)
{
    return poll_strand(0);
}

static bool self_arm(void)
{
    return arm_strand(0);
}

static const struct plait_transport_strands strands = {.poll = poll_strand, .arm = arm_strand};

const struct plait_transport plait_transport_self = {
    .size = sizeof(struct plait_transport),
    .name = "self",
    .summary = "a rank's messages to itself",
    .sender = "self_commit",
    .reaches = self_reaches,
    .open = self_open,
    .close = self_close,
    .connect = self_connect,
    .disconnect = self_disconnect,
    .reserve = self_reserve,
    .commit = self_commit,
    .poll = self_poll,
    .arm = self_arm,
    .strands = &strands,
};
