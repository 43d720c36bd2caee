#include "p2p/watch.h"

#include "base/lock.h"
#include "p2p/progress.h"
#include "p2p/request.h"

static bool nudged;

static bool strike_ready(int *handles, int count)
{
    bool any = false;
    for (int i = 0; i < count; i++) {
        const struct plait_request *request = plait_object_find(handles[i], PLAIT_KIND_REQUEST);
        if (!request || (request->active && plait_transfer_is_done(&request->transfer))) {
            handles[i] = PLAIT_REQUEST_NULL;
            any = true;
        }
    }
    return any;
}

void plait_requests_watch(int *handles, int count)
{
    for (struct plait_waiter waiter = {0}; !nudged && !strike_ready(handles, count);) {
        plait_progress_wait(&waiter);
        /* A round over thousands of requests is too long to make others sit out a whole spin. */
        if (plait_lock_is_wanted())
            plait_progress_give_way();
    }
    nudged = false;
}

void plait_requests_nudge(void)
{
    nudged = true;
    plait_progress_wake();
}

bool plait_request_is_over(int handle)
{
    const struct plait_request *request = plait_object_find(handle, PLAIT_KIND_REQUEST);
    return !request || !request->active || plait_transfer_is_done(&request->transfer);
}
