/* How a face takes the locks for a call that stays within its strands. Each returns what
 * plait_leave needs. A wrong handle gets the engine's lock, under which it is then refused. */
#ifndef PLAIT_P2P_ENTER_H
#define PLAIT_P2P_ENTER_H

#include "base/ints.h"
#include "base/object.h"

void plait_lock_strand_of(int64_t handle, enum plait_kind kind);
void plait_lock_requests(int count, struct plait_ints requests);

/* For a communicator or a matched message. */
PLAIT_INLINE bool plait_enter_strand_of(int64_t handle, enum plait_kind kind)
{
    if (!plait_lock_is_needed())
        return false;
    plait_lock_strand_of(handle, kind);
    return true;
}

PLAIT_INLINE bool plait_enter_requests(int count, struct plait_ints requests)
{
    if (!plait_lock_is_needed())
        return false;
    plait_lock_requests(count, requests);
    return true;
}

#endif
