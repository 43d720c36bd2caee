/* A request is a handle on a transfer. Kinds that are not one send or receive finish the transfer
 * themselves, so that completion looks at one field for all. */
#ifndef PLAIT_P2P_REQUEST_H
#define PLAIT_P2P_REQUEST_H

#include "comm/comm.h"
#include "p2p/transfer.h"

struct plait_request;

/* Each entry is optional. */
struct plait_request_class {
    const char *noun;
    int (*start)(struct plait_request *request);  /* only persistent requests have it */
    int (*cancel)(struct plait_request *request); /* of an active request */
    int (*report)(struct plait_request *request, struct plait_status *status);
    int (*release)(struct plait_request *request); /* frees `state` */
    bool is_plain; /* one transfer on a communicator, with no `start`, `report` or `release` */
    bool stays_in_strand; /* its entries need only the lock of its communicator's strand */
    bool must_complete;   /* it may not be freed while active */
};

struct plait_request {
    struct plait_object object;
    const struct plait_request_class *class;
    struct plait_comm *comm; /* held, as the transfer's view is; either may be absent */
    bool active;
    int rank, tag; /* for starting it */
    union {
        void *state;
        struct plait_request *next_spare;
    };
    struct plait_transfer transfer;
    struct plait_chore chore;
};

/* A request belongs to one strand for good. */
extern PLAIT_PRIVATE struct plait_request_pool {
    alignas(2 * PLAIT_CACHE_LINE) struct plait_request *spare;
    struct plait_request_slab *slabs;
} plait_request_pools[PLAIT_STRAND_LIMIT];

/* All sends that are complete as they start share this request. */
extern PLAIT_PRIVATE struct plait_request plait_request_sent;

int plait_requests_start(void);
void plait_requests_stop(void);
struct plait_request *plait_requests_grow(unsigned strand) PLAIT_COLD;

/* Makes an inactive persistent request. */
int plait_request_persist(const struct plait_request_class *class, const struct plait_view *view,
                          int rank, int tag, struct plait_comm *comm, int *handle);

/* Destroys a request as soon as its transfer is done. */
int plait_request_abandon(struct plait_request *request);

/* Takes the first spare request into use. Its transfer is left to the caller. */
PLAIT_INLINE void plait_request_claim(struct plait_request *request,
                                      const struct plait_request_class *class,
                                      struct plait_comm *comm)
{
    plait_request_pools[comm ? comm->object.strand : 0].spare = request->next_spare;
    if (comm)
        plait_object_retain(&comm->object);
    request->object.kind = PLAIT_KIND_REQUEST;
    request->class = class;
    request->comm = comm;
    request->active = !class->start;
}

/* NULL, with the fault described, if there is no memory. `view` and `comm` may be NULL. */
PLAIT_INLINE struct plait_request *plait_request_create(const struct plait_request_class *class,
                                                        struct plait_comm *comm,
                                                        const struct plait_view *view)
{
    unsigned strand = comm ? comm->object.strand : 0;
    struct plait_request *request = plait_request_pools[strand].spare;
    if (plait_unlikely(!request))
        request = plait_requests_grow(strand);
    if (plait_unlikely(!request))
        return NULL;
    plait_request_claim(request, class, comm);
    if (view) {
        plait_transfer_init(&request->transfer, view);
        plait_view_retain(view);
        return request;
    }
    request->transfer.view.type = NULL;
    plait_transfer_prepare(&request->transfer, 0);
    plait_transfer_set_empty(&request->transfer, PLAIT_ANY_SOURCE);
    return request;
}

PLAIT_INLINE void plait_request_make_spare(struct plait_request *request)
{
    request->object.kind = PLAIT_KIND_NONE;
    struct plait_request_pool *pool = &plait_request_pools[request->object.strand];
    request->next_spare = pool->spare;
    pool->spare = request;
}

PLAIT_INLINE void plait_request_destroy_plain(struct plait_request *request)
{
    plait_view_release(&request->transfer.view);
    plait_object_release(&request->comm->object);
    plait_request_make_spare(request);
}

/* Returns what the class's `release` does. */
PLAIT_INLINE int plait_request_destroy(struct plait_request *request)
{
    int error = request->class->release ? request->class->release(request) : PLAIT_OK;
    if (request->transfer.view.type)
        plait_view_release(&request->transfer.view);
    if (request->comm)
        plait_object_release(&request->comm->object);
    plait_request_make_spare(request);
    return error;
}

#endif
