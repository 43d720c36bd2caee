#include "p2p/request.h"

#include <stdlib.h>

/* Requests are made in slabs, and keep their index while they are spare. */
enum { SLAB_REQUESTS = 64 };

struct plait_request_slab {
    struct plait_request_slab *next;
    int count;
    struct plait_request requests[SLAB_REQUESTS];
};

struct plait_request_pool plait_request_pools[PLAIT_STRAND_LIMIT];
struct plait_request plait_request_sent;

static const struct plait_request_class sent_class = {.noun = "a send"};

struct plait_request *plait_requests_grow(unsigned strand)
{
    struct plait_request_pool *pool = &plait_request_pools[strand];
    struct plait_request_slab *slab = malloc(sizeof *slab);
    if (!slab) {
        plait_error_describe(PLAIT_ERR_NO_MEM, "no memory for another request; complete some");
        return NULL;
    }
    slab->next = pool->slabs;
    pool->slabs = slab;
    for (slab->count = 0; slab->count < SLAB_REQUESTS; slab->count++)
        if (plait_object_register(&slab->requests[slab->count].object, PLAIT_KIND_NONE, NULL))
            break;
    for (int i = slab->count - 1; i >= 0; i--) {
        slab->requests[i].object.strand = (uint8_t)strand;
        slab->requests[i].next_spare = pool->spare;
        pool->spare = &slab->requests[i];
    }
    return pool->spare;
}

int plait_request_persist(const struct plait_request_class *class, const struct plait_view *view,
                          int rank, int tag, struct plait_comm *comm, int *handle)
{
    struct plait_request *request = plait_request_create(class, comm, view);
    if (!request)
        return PLAIT_ERR_NO_MEM;
    request->rank = rank;
    request->tag = tag;
    *handle = request->object.index;
    return PLAIT_OK;
}

static void destroy_later(struct plait_chore *chore)
{
    plait_request_destroy(plait_container_of(chore, struct plait_request, chore));
}

static bool destroy_abandoned(struct plait_transfer *transfer)
{
    struct plait_request *request = plait_container_of(transfer, struct plait_request, transfer);
    if (request->class->stays_in_strand || plait_lock_is_whole()) {
        plait_request_destroy(request);
    } else {
        request->chore.run = destroy_later;
        plait_lock_leave_chore(&request->chore);
    }
    return false;
}

int plait_request_abandon(struct plait_request *request)
{
    if (request == &plait_request_sent)
        return PLAIT_OK;
    if (plait_transfer_is_done(&request->transfer))
        return plait_request_destroy(request);
    request->transfer.finished = destroy_abandoned;
    return PLAIT_OK;
}

int plait_requests_start(void)
{
    plait_request_sent = (struct plait_request){.class = &sent_class, .active = true};
    plait_transfer_set_empty(&plait_request_sent.transfer, PLAIT_ANY_SOURCE);
    return plait_object_register(&plait_request_sent.object, PLAIT_KIND_REQUEST, NULL);
}

static void empty_pool(struct plait_request_pool *pool)
{
    while (pool->slabs) {
        struct plait_request_slab *slab = pool->slabs;
        pool->slabs = slab->next;
        for (int i = 0; i < slab->count; i++)
            plait_object_unregister(&slab->requests[i].object);
        free(slab);
    }
    pool->spare = NULL;
}

void plait_requests_stop(void)
{
    for (unsigned strand = 0; strand < PLAIT_STRAND_LIMIT; strand++)
        empty_pool(&plait_request_pools[strand]);
    if (plait_request_sent.object.index)
        plait_object_unregister(&plait_request_sent.object);
    plait_request_sent.object.index = 0;
}
