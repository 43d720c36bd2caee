#include "p2p/enter.h"

#include "p2p/request.h"

void plait_lock_strand_of(int64_t handle, enum plait_kind kind)
{
    const struct plait_object *object = plait_object_find(handle, kind);
    if (object)
        plait_lock_acquire_strands(1U << object->strand);
    else
        plait_lock_acquire();
}

/* False if some request needs the engine's lock. */
static bool find_strands(int count, struct plait_ints requests, unsigned *strands)
{
    *strands = 0;
    for (int i = 0; i < count; i++) {
        int64_t handle = plait_ints_at(requests, i);
        const struct plait_request *request = plait_object_find(handle, PLAIT_KIND_REQUEST);
        if (handle == PLAIT_REQUEST_NULL || request == &plait_request_sent)
            continue;
        if (!request || !request->class->stays_in_strand)
            return false;
        *strands |= 1U << request->object.strand;
    }
    return true;
}

void plait_lock_requests(int count, struct plait_ints requests)
{
    unsigned strands;
    if (plait_strands_are_several() && requests.data && find_strands(count, requests, &strands))
        plait_lock_acquire_strands(strands);
    else
        plait_lock_acquire();
}
