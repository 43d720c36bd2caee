#include "p2p/request.h"

#include <stdlib.h>

/* Requests are made in slabs, and keep their index while they are spare. */
enum { SLAB_REQUESTS = 64 };

struct slab {
    struct slab *next;
    int count;
    struct plait_request requests[SLAB_REQUESTS];
};

struct plait_request *plait_spare_requests;
struct plait_request plait_request_sent;

static const struct plait_request_class sent_class = {.noun = "a send"};
static struct slab *slabs;

struct plait_request *plait_requests_grow(void)
{
    struct slab *slab = malloc(sizeof *slab);
    if (!slab) {
        plait_error_describe(PLAIT_ERR_NO_MEM, "no memory for another request; complete some");
        return NULL;
    }
    slab->next = slabs;
    slabs = slab;
    for (slab->count = 0; slab->count < SLAB_REQUESTS; slab->count++)
        if (plait_object_register(&slab->requests[slab->count].object, PLAIT_KIND_NONE, NULL))
            break;
    for (int i = slab->count - 1; i >= 0; i--) {
        slab->requests[i].next_spare = plait_spare_requests;
        plait_spare_requests = &slab->requests[i];
    }
    return plait_spare_requests;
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

static bool destroy_abandoned(struct plait_transfer *transfer)
{
    plait_request_destroy(plait_container_of(transfer, struct plait_request, transfer));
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

void plait_requests_stop(void)
{
    while (slabs) {
        struct slab *slab = slabs;
        slabs = slab->next;
        for (int i = 0; i < slab->count; i++)
            plait_object_unregister(&slab->requests[i].object);
        free(slab);
    }
    plait_spare_requests = NULL;
    if (plait_request_sent.object.index)
        plait_object_unregister(&plait_request_sent.object);
    plait_request_sent.object.index = 0;
}
