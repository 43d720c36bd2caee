/* Buffered sends. Each message is packed, behind its transfer, into the attached buffer. */
#include "p2p/bsend.h"

#include <inttypes.h>
#include <stdalign.h>
#include <stdlib.h>

#include "p2p/check.h"
#include "p2p/p2p.h"
#include "p2p/request.h"
#include "p2p/start.h"

#define AUTOMATIC ((char *)2)

struct block {
    struct plait_list link; /* in the order of addresses, unless the buffer is automatic */
    struct plait_transfer transfer;
    char data[];
};

_Static_assert(sizeof(struct block) + alignof(struct block) <= PLAIT_BSEND_OVERHEAD,
               "MPI_BSEND_OVERHEAD covers a block's head and alignment");

static struct {
    bool attached;
    char *start;
    int64_t size;
    struct plait_list blocks;
} pool = {.blocks = PLAIT_LIST_EMPTY(pool.blocks)};

static struct block *block_at(struct plait_list *link)
{
    return plait_container_of(link, struct block, link);
}

/* Places a block in the gap before `next`, if it fits there. */
static struct block *place_before(struct plait_list *next, int64_t bytes)
{
    char *from = pool.start;
    if (next->previous != &pool.blocks) {
        struct block *previous = block_at(next->previous);
        from = previous->data + previous->transfer.room;
    }
    char *end = next == &pool.blocks ? pool.start + pool.size : (char *)block_at(next);
    int64_t padding = (int64_t)(-(uintptr_t)from % alignof(struct block));
    if (end - from - padding - (int64_t)sizeof(struct block) < bytes)
        return NULL;
    struct block *block = (struct block *)(void *)(from + padding);
    plait_list_append(next, &block->link);
    return block;
}

static struct block *allocate(int64_t bytes)
{
    if (pool.start == AUTOMATIC) {
        struct block *block = malloc(sizeof *block + (size_t)bytes);
        if (block)
            plait_list_append(&pool.blocks, &block->link);
        return block;
    }
    /* The end comes first: with many messages waiting, that is where the room is. */
    struct block *block = pool.size ? place_before(&pool.blocks, bytes) : NULL;
    for (struct plait_list *link = pool.blocks.next; !block && link != &pool.blocks;
         link = link->next)
        block = place_before(link, bytes);
    return block;
}

static bool release(struct plait_transfer *transfer)
{
    struct block *block = plait_container_of(transfer, struct block, transfer);
    plait_list_remove(&block->link);
    if (pool.start == AUTOMATIC)
        free(block);
    return false;
}

static int refuse(int64_t bytes)
{
    if (pool.start == AUTOMATIC)
        return plait_fail(PLAIT_ERR_NO_MEM, "no memory to buffer %" PRId64 " bytes", bytes);
    if (!pool.attached)
        return plait_fail(PLAIT_ERR_BUFFER, "no buffer is attached; call MPI_Buffer_attach first");
    return plait_fail(PLAIT_ERR_BUFFER,
                      "the attached buffer of %" PRId64 " bytes has no room for %" PRId64
                      " and MPI_BSEND_OVERHEAD; attach a larger one, or MPI_BUFFER_AUTOMATIC",
                      pool.size, bytes);
}

static int buffer_and_send(const struct plait_view *view, int dest, int tag,
                           struct plait_comm *comm)
{
    if (dest == PLAIT_PROC_NULL)
        return PLAIT_OK;
    int64_t bytes = plait_view_bytes(view);
    struct block *block = allocate(bytes);
    while (!block && plait_progress_poll())
        block = allocate(bytes);
    if (!block)
        return refuse(bytes);

    plait_view_pack(view, 0, block->data, bytes);
    struct plait_view packed = plait_view_of_bytes(block->data, bytes);
    plait_transfer_init(&block->transfer, &packed);
    block->transfer.finished = release;
    int error = plait_start_send(&block->transfer, dest, tag, comm, PLAIT_CHANNEL_USER);
    if (error)
        release(&block->transfer);
    return error;
}

int plait_p2p_bsend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm)
{
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error : buffer_and_send(view, dest, tag, comm);
}

int plait_p2p_ibsend(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                     int *request)
{
    int error = plait_p2p_bsend(view, dest, tag, comm);
    if (!error)
        *request = plait_request_sent.object.index;
    return error;
}

static int start(struct plait_request *request)
{
    plait_transfer_set_empty(&request->transfer, PLAIT_ANY_SOURCE);
    return buffer_and_send(&request->transfer.view, request->rank, request->tag, request->comm);
}

int plait_p2p_bsend_init(const struct plait_view *view, int dest, int tag, struct plait_comm *comm,
                         int *request)
{
    static const struct plait_request_class persistent = {.noun = "a persistent send",
                                                          .start = start};
    int error = plait_p2p_check_send(view, dest, tag, comm, &plait_p2p_plain_names);
    return error ? error : plait_request_persist(&persistent, view, dest, tag, comm, request);
}

int plait_p2p_buffer_attach(void *buffer, int64_t size)
{
    if (pool.attached)
        return plait_fail(PLAIT_ERR_BUFFER, "a buffer is already attached; detach it first");
    if (buffer != AUTOMATIC && size < 0)
        return plait_fail(PLAIT_ERR_ARG, "size is %" PRId64 "; it must be 0 or more", size);
    if (!buffer && size > 0)
        return plait_fail(PLAIT_ERR_BUFFER, "buffer is NULL, but size is %" PRId64, size);
    pool.attached = true;
    pool.start = buffer;
    pool.size = buffer == AUTOMATIC ? 0 : size;
    return PLAIT_OK;
}

int plait_p2p_buffer_flush(void)
{
    for (struct plait_waiter waiter = {0}; !plait_list_is_empty(&pool.blocks);)
        plait_progress_wait(&waiter);
    return PLAIT_OK;
}

int plait_p2p_buffer_detach(void *buffer_addr, int64_t *size)
{
    if (!buffer_addr)
        return plait_fail(PLAIT_ERR_ARG, "buffer_addr is NULL; it must point to a pointer");
    plait_p2p_buffer_flush();
    memcpy(buffer_addr, &pool.start, sizeof pool.start);
    *size = pool.size;
    plait_bsend_stop();
    return PLAIT_OK;
}

void plait_bsend_stop(void)
{
    if (pool.start == AUTOMATIC)
        plait_list_each (link, &pool.blocks)
            free(block_at(link));
    plait_list_init(&pool.blocks);
    pool.attached = false;
    pool.start = NULL;
    pool.size = 0;
}
